// One document, with its links, its backlinks and its revisions.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { go, href } from "../../shell/place.js";
import { forgetAction } from "../../parts/corrections.js";
import { save } from "../../parts/files.js";
import { markdown } from "../../parts/markdown.js";
import { linkAddress } from "../../parts/markdown/elements.js";
import { paged } from "../../parts/paged.js";
import { badge, recordLink, words } from "../../parts/text.js";
import { particulars } from "./list.js";

const PAGE = 20;
const PLAIN_PREDICATES = ["links_to", "mentions"];

export async function documentPage({ ref, revision, heading }, signal) {
  const page = await read("read_document", { ref, revision: Number(revision) || undefined, scopes: ["*"] }, signal);
  const { content, headingElement } = markdown(page, heading);
  requestAnimationFrame(() => signal.aborted || arrive(headingElement));
  return html`<p class="small"><a href=${href("documents")}>All documents</a></p>
    <header class="row apart document-head">
      <div><h1>${page.title}</h1>${particulars(page)}</div>
      <div class="row">
        ${recordLink(page.ref, "Entity page")}
        <button @click=${() => save(page.body, page.path.split("/").at(-1))}>Download</button>
        ${forgetAction(page.ref, page.title, () => go(href("documents")))}
      </div>
    </header>
    ${page.revision === page.latest_revision ? nothing : earlier(page)}
    <div class="columns document">
      <article class="card">${content}</article>
      <div class="stack">
        ${side("Links", page.links, link, "It links to nothing.")}
        ${side("Backlinks", page.backlinks, link, "No document links here.")}
        ${side("Revisions", newestFirst(page.latest_revision), (number) => revisionLink(page, number))}
      </div>
    </div>`;
}

function arrive(heading) {
  if (!heading) return scrollTo(0, 0);
  heading.focus({ preventScroll: true });
  heading.scrollIntoView();
}

function earlier({ ref, revision, latest_revision: latest }) {
  return html`<div class="notice warn">
    <p>This is revision ${revision} of ${latest}. <a href=${href("documents", { ref })}>Read the latest</a></p>
  </div>`;
}

function side(title, items, show, none) {
  const load = (start = 0) => ({
    items: items.slice(start, start + PAGE),
    next_cursor: start + PAGE < items.length ? start + PAGE : null,
  });
  const list = (shown) => html`<ul class="list">${shown.map((item) => html`<li>${show(item)}</li>`)}</ul>`;
  return html`<section class="card" aria-label=${title}>
    <h2>${title} ${items.length ? badge(items.length.toLocaleString("en")) : nothing}</h2>
    ${paged({ load, field: "items", show: list, none })}
  </section>`;
}

function link(row) {
  if (!row.ref) {
    return html`<span class="unresolved">${row.target}</span> <span class="small muted">leads nowhere yet</span>`;
  }
  const relations = (row.predicates ?? []).filter((name) => !PLAIN_PREDICATES.includes(name));
  return html`<a href=${linkAddress(row)}>${row.title}</a>
    <span class="small muted">${row.path ?? "entity"}</span>
    ${relations.map((name) => badge(words(name), "accent"))}`;
}

function newestFirst(latest) {
  return Array.from({ length: latest }, (_, index) => latest - index);
}

function revisionLink({ ref, revision, latest_revision: latest }, number) {
  const label = `Revision ${number}${number === latest ? " (latest)" : ""}`;
  if (number === revision) return html`<strong aria-current="true">${label}</strong>`;
  return html`<a href=${href("documents", { ref, revision: number === latest ? null : number })}>${label}</a>`;
}
