// A record with enough around it to judge it.
import { html, nothing } from "../../shell/html.js";
import { badge, day, endLink, period, recordLink, scopeBadge, term, trustBadge, value } from "../../parts/text.js";

function panel(content, actions) {
  return html`<article><div>${content}</div>${actions ? html`<div class="row">${actions}</div>` : nothing}</article>`;
}

export function entityPanel({ ref, name, kind, description, aliases = [], identifiers = [], facts = [] }, actions) {
  const others = [...aliases, ...identifiers];
  return panel(
    html`<strong>${recordLink(ref, name)}</strong> ${kind ? badge(kind) : nothing}
      ${description ? html`<p>${description}</p>` : nothing}
      ${others.length ? html`<p class="small muted">Also known as ${others.join(", ")}</p>` : nothing}
      ${facts.length
        ? html`<ul class="small" aria-label="Some of its facts">${facts.map((text) => html`<li>${text}</li>`)}</ul>`
        : html`<p class="small muted">No current facts.</p>`}`,
    actions,
  );
}

export function factPanel(fact, actions) {
  return panel(
    html`${endLink(fact.subject)} ${term(fact.predicate)}
      <strong>${fact.object ? endLink(fact.object) : value(fact.value)}</strong>
      <p class="row small muted">
        ${trustBadge(fact.trust)} ${scopeBadge(fact.scope)} <span>${period(fact)}</span>
        <span>confidence ${Math.round(100 * fact.confidence)}%</span>
        ${recordLink(fact.ref, html`recorded ${day(fact.recorded_at)}`)}
      </p>`,
    actions,
  );
}

export function notePanel({ ref, text }, actions) {
  const link = html`<p class="small">${recordLink(ref, "Open the note")}</p>`;
  return panel(html`<div class="as-written">${text}</div>${link}`, actions);
}

export function quotations(heading, notes = []) {
  if (!notes.length) return nothing;
  const quotation = ({ ref, text }) => html`<blockquote class="small">
    <span class="as-written">${text}</span> ${recordLink(ref, "Open the note")}
  </blockquote>`;
  return html`<h3 class="muted">${heading}</h3>${notes.map(quotation)}`;
}
