// Ways into the memory for someone who has no question yet.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { href, hrefWith } from "../../shell/place.js";
import { paged } from "../../parts/paged.js";
import { empty, later } from "../../parts/states.js";
import { count, moment, recordLink, scopeBadge, trustBadge } from "../../parts/text.js";

const KINDS_SHOWN = 30;
const NOTES_IN_A_PAGE = 6;

export function glance(within, signal) {
  const load = (cursor) => read("find", { type: "note", order_by: "recency", limit: NOTES_IN_A_PAGE, cursor, ...within }, signal);
  const none = html`No notes yet. Connect an agent with <code>kg install</code>, or try <code>kg remember "Ada joined Acme."</code>`;
  return html`<div class="columns">
    <section class="card">
      <h2>Latest notes</h2>
      ${paged({ load, field: "items", none, show: (notes) => html`<ul class="list hits">${notes.map(note)}</ul>` })}
    </section>
    <section class="card">
      <h2>Entities by kind</h2>
      ${later(() => kinds(within, signal))}
    </section>
  </div>`;
}

function note(one) {
  return html`<li>
    <a class="excerpt" href=${href(one.ref)}>${one.text}</a>
    <div class="row small muted">
      ${scopeBadge(one.scope)} ${trustBadge(one.trust)} ${moment(one.observed_at ?? one.recorded_at)}
      ${one.author ? html`<span>by ${one.author}</span>` : nothing}
    </div>
  </li>`;
}

async function kinds(within, signal) {
  const reply = await read("count", { group_by: "kind", limit: KINDS_SHOWN, ...within }, signal);
  if (!reply.count) return empty("No entities yet.");
  return html`<div class="row">
      ${reply.groups.map(
        (group) => html`<a class="button" href=${hrefWith({ kind: group.value })}>${group.value} <span class="muted">${count(group.count)}</span></a>`,
      )}
    </div>
    ${reply.groups.length < KINDS_SHOWN ? nothing : html`<p class="more">Showing the ${KINDS_SHOWN} commonest kinds.</p>`}`;
}

export function browse(kind, within, signal) {
  const load = (cursor) => read("find", { kind, cursor, ...within }, signal);
  const entity = (one) => html`<li>
    ${recordLink(one.ref, one.name)} <span class="muted">${one.kind === kind ? "" : one.kind} ${one.description}</span>
  </li>`;
  return html`<section class="card">
    <h2>Entities of the kind ${kind}</h2>
    ${paged({ load, field: "items", none: "There are none.", show: (items) => html`<ul class="list">${items.map(entity)}</ul>` })}
  </section>`;
}
