// The commits that touched a record, and the page of one commit.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { href, hrefWith } from "../../shell/place.js";
import { card } from "../../parts/layout.js";
import { paged } from "../../parts/paged.js";
import { empty, later } from "../../parts/states.js";
import { badge, clipped, count, moment, recordLink, words } from "../../parts/text.js";
import { heading } from "./frame.js";

const COMMITS_IN_A_PAGE = 4;
const CHANGES_IN_A_ROW = 3;
const CHANGES_ON_A_PAGE = 200;
const TONES = { created: "good", proposed: "warn", ended: "warn", withdrawn: "bad", forgotten: "bad" };

export function history(ref, signal) {
  const load = (cursor) =>
    read("history", { ref, limit: COMMITS_IN_A_PAGE, changes: CHANGES_IN_A_ROW, cursor }, signal);
  const show = (commits) => html`<ol class="list">${commits.map(commitRow)}</ol>`;
  return paged({ load, field: "commits", none: "No commit has touched it.", show });
}

function commitRow({ ref, time, actor, operation, changes, more }) {
  return html`<li>
    <div class="row apart small">
      <span>${recordLink(ref)} <span class="muted">${moment(time)}, ${words(operation)} by ${actor}</span></span>
      <a href=${hrefWith({ as_of: ref, at: null })} aria-label="As known then, at ${ref}">As known then</a>
    </div>
    <ul class="changes small">${changes.map((one) => change(one, 90))}</ul>
    ${more ? html`<span class="small muted">and ${count(total(more))} more</span>` : nothing}
  </li>`;
}

function change(one, most) {
  const remarks = [one.type, one.fields?.map(words).join(", "), one.reason].filter(Boolean).join(" · ");
  return html`<li>
    ${badge(one.action, TONES[one.action])}
    <span>${changed(one, clipped(one.text, most))} <span class="muted">${remarks}</span></span>
  </li>`;
}

function changed({ type, ref }, text) {
  if (type === "graph") return `${ref}: ${text}`;
  return type === "term" ? html`<a href=${href("ontology", { term: ref })}>${text}</a>` : recordLink(ref, text);
}

function total(counts) {
  return Object.values(counts).reduce((sum, number) => sum + number, 0);
}

export function commit(record, signal) {
  const { ref, time, actor, operation } = record;
  const lead = html`${moment(time)}, ${words(operation)} by ${actor}`;
  const actions = html`<a class="button" href=${href("search", { as_of: ref, at: null })}>The memory as known then</a>`;
  return html`${heading(record, ref.replace("commits/", "Commit "), { lead, actions })}
    ${card("What it changed", later(() => changesOf(ref, signal)))}`;
}

async function changesOf(ref, signal) {
  const { commits } = await read("history", { ref, changes: CHANGES_ON_A_PAGE }, signal);
  const { changes = [], more } = commits[0] ?? {};
  if (!changes.length && !more) return empty("Nothing that it changed is left to show.");
  const capped = more && `Showing the first ${count(changes.length)}. It touched ${count(total(more))} more.`;
  return html`<ul class="changes">${changes.map((one) => change(one, 300))}</ul>
    ${capped ? html`<p class="more">${capped}</p>` : nothing}`;
}
