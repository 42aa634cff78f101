// A fact: when it held, and why it is believed.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { card, fields } from "../../parts/layout.js";
import { empty, later, warnings } from "../../parts/states.js";
import { clipped, endLink, outsideLink, period, recordLink, sentence, value, words } from "../../parts/text.js";
import { columns, confidence, corrections, heading, lines, origin } from "./frame.js";
import { history } from "./history.js";
import { entityRow, factRow, noteRow, objectOf, recordList } from "./rows.js";

export function fact(record, signal) {
  const title = clipped(sentence(record), 120);
  return html`${heading(record, title, { lead: record.description, actions: corrections(record, title) })}
    ${columns(
      [
        card("Why it is believed", later(() => why(record, signal))),
        record.contested_by ? card("Contested by", recordList(record.contested_by, "", signal)) : nothing,
        record.replaced_by ? card("Replaced by", recordList([record.replaced_by], "", signal)) : nothing,
        card("History", history(record.ref, signal)),
      ],
      card("Details", details(record)),
    )}`;
}

async function why({ ref, evidence }, signal) {
  const reply = await read("why", { ref }, signal);
  const rows = [
    ...reply.notes.map(noteRow),
    ...reply.facts.map((one) => factRow(one)),
    ...reply.entities.map(entityRow),
    ...reply.sources.map((one) => html`<li><span class="muted">From</span> ${recordLink(one.ref, one.label)}</li>`),
  ];
  if (!rows.length && !evidence) return empty("It was stated by itself, with no note or source behind it.");
  return html`${warnings(reply.warnings)}
    ${evidence ? html`<blockquote class="evidence as-written" aria-label="Evidence">${evidence}</blockquote>` : nothing}
    <ul class="list">${rows}</ul>
    ${reply.truncated ? html`<p class="more">Showing the nearest ${rows.length} records behind it.</p>` : nothing}`;
}

function details(record) {
  return fields([
    ["Subject", endLink(record.subject)],
    ["Predicate", html`<a href=${href("ontology", { term: record.predicate })}>${words(record.predicate)}</a>`],
    [record.object ? "Object" : "Value", objectOf(record, Infinity)],
    ["True", record.state === "withdrawn" ? "never" : lines(record.periods.map(period))],
    ["Reason", record.reason],
    ...Object.entries(record.attributes ?? {}).map(([name, content]) => [name, value(content)]),
    ["From", record.source && outsideLink(record.source)],
    confidence(record),
    ...origin(record),
  ]);
}
