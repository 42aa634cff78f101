// Facts and notes as the rows of a list.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { paged } from "../../parts/paged.js";
import {
  badge, clipped, endLink, moment, objectText, outsideLink, period, recordLink, term, trustBadge,
} from "../../parts/text.js";
import { cautions } from "./frame.js";

const FACTS_IN_A_PAGE = 12;
const RECORDS_IN_A_PAGE = 5;
const EXCERPT = 280;

export function objectOf(fact, most = EXCERPT) {
  return fact.object ? endLink(fact.object) : html`<span class="as-written">${clipped(objectText(fact), most)}</span>`;
}

/** A fact, an imported triple or an inference. The end that is `own`, the page's record, is played down. */
export function factRow(fact, own) {
  const isInward = own && fact.object?.ref === own;
  return html`<li class="fact">
    <span>
      ${fact.subject.ref === own ? nothing : endLink(fact.subject)}
      <span class="muted">${term(fact.predicate)}</span>
      ${isInward ? html`<span class="muted">${clipped(fact.object.name, 30)}</span>` : objectOf(fact)}
      ${fact.trust === "proposed" ? trustBadge(fact.trust) : nothing} ${cautions(fact)}
    </span>
    ${grounds(fact)}
  </li>`;
}

function grounds(fact) {
  if (fact.rule) return badge("inferred", "", `By the rule ${fact.rule}`);
  if (!fact.ref) return badge("imported", "", `From the graph ${fact.graph}`);
  const label = html`<span title="This fact, and why it is believed">${period(fact)} ›</span>`;
  return html`<span class="small when">${recordLink(fact.ref, label)}</span>`;
}

export function factList(facts, own) {
  return html`<ul class="list">${facts.map((fact) => factRow(fact, own))}</ul>`;
}

/** `pattern` is that of `list_facts`. */
export function matchingFacts(pattern, own, none, signal) {
  const load = (cursor) => read("list_facts", { ...pattern, limit: FACTS_IN_A_PAGE, cursor }, signal);
  return paged({ load, field: "facts", none, show: (facts) => factList(facts, own) });
}

export function entityRow(entity) {
  return html`<li>${endLink(entity)} <span class="muted">${entity.kind}</span></li>`;
}

export function noteRow(note) {
  return html`<li class="note">
    ${recordLink(note.ref, html`<span class="as-written">${clipped(note.text, EXCERPT)}</span>`)}
    <div class="row small muted">
      ${moment(note.observed_at ?? note.provenance?.recorded_at)}
      ${note.author ? html`<span>by ${note.author}</span>` : nothing}
      ${note.source ? html`<span>from ${outsideLink(note.source)}</span>` : nothing}
      ${note.trust === "proposed" ? trustBadge(note.trust) : nothing} ${cautions(note)}
    </div>
  </li>`;
}

/** Records of which only the refs are known. Each is read when its page is shown. */
export function recordList(refs, none, signal) {
  async function load(first = 0) {
    const next = first + RECORDS_IN_A_PAGE;
    const records = await Promise.all(refs.slice(first, next).map(get));
    return { records, next_cursor: next < refs.length ? next : null };
  }
  function get(ref) {
    return read("get", { ref, limit: 1 }, signal).catch((error) => {
      if (error.code === "E_NOT_FOUND") return { ref };
      throw error;
    });
  }
  return paged({ load, field: "records", none, show: (records) => html`<ul class="list">${records.map(anyRow)}</ul>` });
}

function anyRow(record) {
  if (record.type === "fact") return factRow(record);
  if (record.type === "note") return noteRow(record);
  return html`<li>${recordLink(record.ref, clipped(record.name ?? record.text ?? record.ref, EXCERPT))}</li>`;
}
