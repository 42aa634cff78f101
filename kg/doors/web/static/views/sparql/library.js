// The saved and the example queries. Choosing one opens and runs it.
import { call } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { go, href } from "../../shell/place.js";
import { paged } from "../../parts/paged.js";
import { capitalized, scopeBadge, words } from "../../parts/text.js";
import { runOnArrival } from "./draft.js";

const PAGE_QUERIES = 20;
const TOPICS = {
  now: "What is true now",
  changed: "What changed",
  said: "Who said so",
  contested: "What is contested",
  sessions: "What agents learned",
};

export function library(examples, draft, signal) {
  const topics = Map.groupBy(examples, ({ name }) => name.split("_")[0]);
  const saved = paged({
    load: (cursor) => call("list_queries", { limit: PAGE_QUERIES, cursor }, signal),
    field: "queries",
    show: (queries) => html`<ul>${queries.map((query) => savedItem(query, draft))}</ul>`,
    none: "None yet. Save keeps a query for later, and for your agents.",
  });
  return html`<aside class="stack">
    <nav class="card" aria-label="Saved queries"><h2>Saved</h2>${saved}</nav>
    <nav class="card" aria-label="Example queries">
      <h2>Examples</h2>
      ${[...new Set([...Object.keys(TOPICS), ...topics.keys()])].map(
        (topic) => html`<h3 class="muted">${TOPICS[topic] ?? topic}</h3>
          <ul>${topics.get(topic)?.map((example) => exampleItem(example, draft))}</ul>`,
      )}
    </nav>
  </aside>`;
}

function savedItem({ ref, name, description, query, scope }, draft) {
  return html`<li class="row apart">
    ${link(name, { saved: ref }, description, query, ref === draft.saved?.ref)} ${scopeBadge(scope)}
  </li>`;
}

function exampleItem({ name, description, query }, draft) {
  const label = capitalized(words(name.slice(name.indexOf("_") + 1)));
  return html`<li>${link(label, { query }, description, query, query === draft.text)}</li>`;
}

function link(label, parameters, description, query, isOpen) {
  function choose(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault(); // A plain link to the query that is open would do nothing.
    runOnArrival(query);
    go(href("sparql", parameters));
    scrollTo(0, 0);
  }
  return html`<a href=${href("sparql", parameters)} title=${description ?? nothing}
    aria-current=${isOpen ? "true" : nothing} @click=${choose}>${label}</a>`;
}
