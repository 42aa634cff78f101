// An entity: its facts in both directions, its surroundings, its values over time, and where it comes from.
import { html, nothing } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { card, fields } from "../../parts/layout.js";
import { count, endLink, outsideLink, recordLink, term, value, words } from "../../parts/text.js";
import { columns, confidence, corrections, heading, lines, origin } from "./frame.js";
import { graph } from "./graph.js";
import { history } from "./history.js";
import { factList, matchingFacts, recordList } from "./rows.js";
import { timeline } from "./timeline.js";

export function entity(record, signal) {
  const { ref, name, kind } = record;
  const tags = kind && html`<a class="badge accent" href=${href("ontology", { term: kind })}>${term(kind)}</a>`;
  const actions = [
    record.body == null ? nothing : html`<a class="button" href=${href("documents", { ref })}>Read the document</a>`,
    record.provenance ? corrections(record, name) : nothing,
  ];
  return html`${heading(record, name, { lead: record.description, tags, actions })}
    <div class="stack entity">
      <div class="columns overview">${card("Facts", facts(record, signal))}${card("Graph", graph(record, signal))}</div>
      ${card("Timeline", timeline(ref, signal))}
      ${columns(
        [properties(record), card("Notes that mention it", notes(record, signal))],
        [card("Details", details(record)), card("History", history(ref, signal))],
      )}
    </div>`;
}

function facts({ ref, triples, more_triples, inferred, more_inferred }, signal) {
  return html`${further("From imported graphs", triples, more_triples, ref)}
    <h3>About it</h3>
    ${matchingFacts({ subject: ref }, ref, "No fact about it holds at this time.", signal)}
    <h3>Pointing to it</h3>
    ${matchingFacts({ object: ref }, ref, "No fact points to it at this time.", signal)}
    ${further("Inferred", inferred, more_inferred, ref)}`;
}

function further(title, rows, hasMore, own) {
  if (!rows) return nothing;
  const capped = html`<p class="more">
    Showing ${count(rows.length)}. <a href=${href("sparql")}>SPARQL</a> finds the rest.
  </p>`;
  return html`<h3>${title}</h3>${factList(rows, own)}${hasMore ? capped : nothing}`;
}

function notes({ name, notes, more_notes: hasMore }, signal) {
  const capped = html`<p class="more">
    Only the latest ${notes.length} are listed. <a href=${href("search", { q: name })}>Search</a> finds the others.
  </p>`;
  return html`${recordList(notes.map((note) => note.ref), "None at this time.", signal)}
    ${hasMore ? capped : nothing}`;
}

function properties(record) {
  const pair = ([name, content]) => [term(name), lines([content].flat().map(value))];
  const pairs = Object.entries(record.properties).map(pair);
  return pairs.length ? card("Properties", fields(pairs)) : nothing;
}

function details(record) {
  return fields([
    ["Also called", record.aliases.join(", ")],
    ...record.identifiers.map((identifier) => [words(identifier.type), outsideLink(identifier.value)]),
    ["Path", record.path],
    ["Merged with", record.merged?.map((one) => one.name).join(", ")],
    ["Superseded by", lines(record.superseded_by?.map((ref) => recordLink(ref)))],
    ["Namesakes", lines(record.shadowed?.map(endLink))],
    confidence(record),
    ...origin(record),
  ]);
}
