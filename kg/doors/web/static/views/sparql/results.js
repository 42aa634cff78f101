// A query's results as a table. YASGUI's own makes markup of strings, and links to any IRI.
import { html, nothing } from "../../shell/html.js";
import { paged } from "../../parts/paged.js";
import { warnings } from "../../parts/states.js";
import { count } from "../../parts/text.js";

export const MOST_ROWS = 1000;
const PAGE_ROWS = 100;
const MOST_CHARACTERS = 1000;

export function results(reply, milliseconds, downloads, vocabulary) {
  const isAnswer = typeof reply.boolean === "boolean";
  const size = `${reply.truncated ? "More than " : ""}${count(reply.rows.length, "row")}`;
  const capped = `Only the first ${count(MOST_ROWS)} rows can be shown here. A download has them all.`;
  return html`<div class="row apart">
      <h2 role="status">
        ${isAnswer ? "Answer" : size} <span class="muted small">in ${count(Math.round(milliseconds))} ms</span>
      </h2>
      <div class="row small" role="group" aria-label="Download"><span class="muted">Download</span>${downloads}</div>
    </div>
    ${warnings(reply.warnings)} ${reply.truncated ? warnings([capped]) : nothing}
    ${isAnswer ? html`<p class="answer">${reply.boolean ? "Yes" : "No"}</p>` : table(reply, vocabulary)}`;
}

function table({ columns, rows }, vocabulary) {
  function load(start = 0) {
    const end = start + PAGE_ROWS;
    return { rows: rows.slice(start, end), next_cursor: end < rows.length ? end : null };
  }
  const line = (row) => html`<tr>${row.map((term) => html`<td>${term ? cell(term, vocabulary) : nothing}</td>`)}</tr>`;
  const show = (shown) => html`<div class="scrolls" tabindex="0" role="group" aria-label="Rows">
    <table class="rows">
      <thead><tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>${shown.map(line)}</tbody>
    </table>
  </div>`;
  return paged({ load, field: "rows", show, none: "Nothing matches, at this time and in what you may read." });
}

function cell({ type, value, datatype, "xml:lang": language }, { shortened, pageOf }) {
  if (type === "uri") {
    const [page, name] = [pageOf(value), abridged(shortened(value))];
    return html`<span class="iri" title=${value}>${page ? html`<a href=${page}>${name}</a>` : name}</span>`;
  }
  if (type !== "literal") return html`<span class="iri muted">${type === "bnode" ? "_:" : ""}${abridged(value)}</span>`;
  const tag = language ? html` <span class="muted small">@${language}</span>` : nothing;
  return html`<span class="literal" title=${datatype ? shortened(datatype) : nothing}>${abridged(value)}</span>${tag}`;
}

function abridged(text) {
  if (text.length <= MOST_CHARACTERS) return text;
  const rest = count(text.length - MOST_CHARACTERS, "more character");
  return html`${text.slice(0, MOST_CHARACTERS)}<span class="muted">… (${rest} in a download)</span>`;
}
