// The documents, the latest written first, narrowed by folder, tag, scope or pin.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { go, href } from "../../shell/place.js";
import { paged } from "../../parts/paged.js";
import { badge, moment, scopeBadge, trustBadge } from "../../parts/text.js";

const PAGE = 25;
const TAGS_SHOWN = 12;

export function filters({ prefix, tag, scope, pinned }, scopes) {
  function submit(event) {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)].map(([name, text]) => [name, text.trim()]);
    go(href("documents", Object.fromEntries(fields)));
  }
  const apply = (event) => event.target.form.requestSubmit();
  const choice = html`<select name="scope" aria-label="Scope" @change=${apply}>
    <option value="">All scopes</option>
    ${scopes.map(({ name }) => html`<option value=${name} ?selected=${name === scope}>${name}</option>`)}
  </select>`;
  return html`<form class="row document-filters" @submit=${submit}>
    <input name="prefix" aria-label="Path starts with" placeholder="Folder, such as notes/" .value=${prefix ?? ""} />
    <input name="tag" aria-label="Tag" placeholder="Tag" .value=${tag ?? ""} />
    ${scopes.length > 1 || scope ? choice : nothing}
    <label><input type="checkbox" name="pinned" value="yes" ?checked=${pinned} @change=${apply} /> Pinned</label>
    <button>Filter</button>
    ${prefix || tag || scope || pinned ? html`<a href=${href("documents")}>Clear</a>` : nothing}
  </form>`;
}

export function documentList({ prefix, tag, scope, pinned }, signal) {
  const wanted = { prefix, tag: tag || undefined, pinned: pinned ? true : undefined, scopes: [scope || "*"] };
  return paged({
    load: (cursor) => read("list_documents", { ...wanted, limit: PAGE, cursor }, signal),
    field: "documents",
    show: (rows) => html`<ul class="list" aria-label="Documents">${rows.map(item)}</ul>`,
    none:
      prefix || tag || scope || pinned
        ? "No document matches this filter."
        : html`No documents yet. Add a Markdown file here, or a whole folder with <code>kg import</code>.`,
  });
}

function item(row) {
  return html`<li>
    <a class="document-title" href=${href("documents", { ref: row.ref })}>${row.title}</a>
    ${particulars(row)}
  </li>`;
}

/** Each folder and each tag leads to the documents that share it. */
export function particulars({ path, pinned, scope, trust, tags, updated_at: updated }) {
  const parts = path.split("/");
  const folder = (name, index) =>
    html`<a href=${href("documents", { prefix: `${parts.slice(0, index + 1).join("/")}/` })}>${name}</a>/`;
  return html`<div class="row small muted particulars">
    <span>${parts.slice(0, -1).map(folder)}${parts.at(-1)}</span>
    ${moment(updated)} ${scopeBadge(scope)} ${trust === "proposed" ? trustBadge(trust) : nothing}
    ${pinned ? badge("pinned", "accent", "Agents get it in their brief") : nothing}
    ${tags.slice(0, TAGS_SHOWN).map((tag) => html`<a href=${href("documents", { tag })}>#${tag}</a>`)}
    ${tags.length > TAGS_SHOWN ? `and ${tags.length - TAGS_SHOWN} more tags` : nothing}
  </div>`;
}
