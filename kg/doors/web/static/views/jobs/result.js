// A job's result, whatever its kind: fields by name, and records as links.
import { html, nothing } from "../../shell/html.js";
import { fields } from "../../parts/layout.js";
import { count, isRef, recordLink, value, words } from "../../parts/text.js";

const ITEMS_SHOWN = 20;

export function result(job) {
  return job.result ? shown(job.result) : html`<p class="muted">It has nothing to report.</p>`;
}

function shown(content) {
  if (Array.isArray(content)) return items(content);
  if (typeof content === "boolean") return content ? "yes" : "no";
  if (typeof content === "number") return count(content);
  if (typeof content === "string") return isRef(content) ? recordLink(content) : content;
  if (content.ref) return recordLink(content.ref, label(content));
  if (content.message) return finding(content);
  const given = Object.entries(content).filter(([, one]) => one !== null && one.length !== 0);
  return fields(given.map(([name, one]) => [words(name), shown(one)]));
}

function finding({ message, refs = [], names = [] }) {
  return html`${message} ${refs.map((ref, index) => [recordLink(ref, names[index]), " "])}`;
}

function label(record) {
  if (!record.predicate) return record.name ?? record.ref;
  const end = (one) => one?.name ?? value(one);
  return `${end(record.subject)} ${words(record.predicate)} ${end(record.object ?? record.value)}`;
}

function items(all) {
  const more = all.length - ITEMS_SHOWN;
  return html`${all.slice(0, ITEMS_SHOWN).map((one) => html`<div>${shown(one ?? "")}</div>`)}
    ${more > 0 ? html`<div class="muted">and ${count(more)} more</div>` : nothing}`;
}
