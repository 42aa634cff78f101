// The queues of `review`: what the memory cannot settle by itself, a tab for each.
import { read } from "../shell/api.js";
import { html, styleSheet } from "../shell/html.js";
import { href } from "../shell/place.js";
import { tabs } from "../parts/layout.js";
import { paged } from "../parts/paged.js";
import { contradiction, duplicate, proposal, staleSummary, unconnected } from "./review/items.js";

const PAGE_ITEMS = 10;
const QUEUES = {
  duplicates: {
    label: "Duplicates",
    lead: "Two entities that may be the same thing. Keep one, and the other is merged into it.",
    none: "No entities look like duplicates.",
    show: duplicate,
  },
  contradictions: {
    label: "Contradictions",
    lead: "Records that cannot both be true. Retract the one that is wrong or has ended.",
    none: "Nothing contradicts anything else.",
    show: contradiction,
  },
  proposed: {
    label: "Proposed",
    lead: "What a connector or a model brought, and nobody has confirmed. Promote what is true.",
    none: "No proposals are waiting.",
    show: proposal,
  },
  unconnected: {
    label: "Unconnected",
    lead: "Entities that notes mention together, though no fact joins them.",
    none: "No entities are waiting to be connected.",
    show: unconnected,
  },
  stale_summaries: {
    label: "Stale summaries",
    lead: "Summaries whose subjects have changed since they were written.",
    none: "No summary is out of date.",
    show: staleSummary,
  },
};

export default async function review({ parameters, signal }) {
  const type = Object.hasOwn(QUEUES, parameters.queue) ? parameters.queue : "duplicates";
  const { label, lead, none, show } = QUEUES[type];
  const fetchPage = (cursor) => read("review", { type, cursor, limit: PAGE_ITEMS }, signal);
  // With the first page at hand the list never collapses, so settling an item keeps the scroll position.
  const ready = [fetchPage()];
  await Promise.allSettled([...ready, styleSheet("styles/review.css")]);
  const list = (items) => html`<ol class="stack queue" aria-label=${label}>
    ${items.map((item) => html`<li class="card">${show(item)}</li>`)}
  </ol>`;
  const tab = ([queue, { label }]) => [label, href("review", { queue }), queue === type];
  return html`<h1>Review</h1>
    <p class="lead">What the memory cannot settle without you.</p>
    ${tabs("Queues", Object.entries(QUEUES).map(tab))}
    <p>${lead}</p>
    ${paged({ load: (cursor) => ready.pop() ?? fetchPage(cursor), field: "items", show: list, none })}`;
}
