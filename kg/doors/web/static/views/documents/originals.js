// The files that are kept byte for byte. They are saved, never shown: one could hold a script.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { originalDownload } from "../../parts/files.js";
import { paged } from "../../parts/paged.js";
import { badge, bytes, recordLink, scopeBadge, trustBadge } from "../../parts/text.js";

const PAGE = 10;
const CONVERSIONS = {
  pending: ["waiting to be read", "warn"],
  converted: ["text is searchable", "good"],
  no_text: ["no text in it", ""],
  unsupported: ["found by name only", ""],
  failed: ["text could not be read", "bad"],
  skipped: ["replaced", ""],
};

export function conversionBadge(conversion) {
  return badge(...(CONVERSIONS[conversion] ?? [conversion]));
}

export function originalList({ scope }, signal) {
  return paged({
    load: (cursor) => read("list_originals", { scopes: [scope || "*"], limit: PAGE, cursor }, signal),
    field: "originals",
    show: (rows) => html`<ul class="list" aria-label="Originals">${rows.map(item)}</ul>`,
    none: "No originals yet. Any file that is not Markdown is kept here.",
  });
}

function item(original) {
  return html`<li class="original">
    <div>
      ${recordLink(original.ref, original.filename)}
      <div class="row small muted">
        <span title=${original.media_type}>${bytes(original.size)}</span>
        ${scopeBadge(original.scope)} ${original.trust === "proposed" ? trustBadge(original.trust) : nothing}
        ${conversionBadge(original.conversion)}
      </div>
    </div>
    ${originalDownload(original)}
  </li>`;
}
