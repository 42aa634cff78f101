// What the pages of all records share: the heading, the corrections, and where a record came from.
import { html, nothing } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { forgetAction, promoteAction, retractAction } from "../../parts/corrections.js";
import { badge, count, moment, outsideLink, recordLink, scopeBadge, trustBadge, words } from "../../parts/text.js";

const STATES = { ended: "ended", future: "not yet true", withdrawn: "withdrawn", superseded: "superseded" };

export function heading(record, title, { lead, tags, actions } = {}) {
  return html`<header class="record-heading">
    <div>
      <h1>${title}</h1>
      <div class="row">
        ${tags ?? badge(record.type, "accent")} ${(record.scopes ?? [record.scope]).map(scopeBadge)}
        ${trustBadge(record.trust)} ${cautions(record)}
      </div>
      ${lead ? html`<p class="lead as-written">${lead}</p>` : nothing}
    </div>
    <div class="row">${actions}</div>
  </header>`;
}

export function cautions({ state, contested }) {
  return [
    STATES[state] && badge(STATES[state], "warn"),
    contested && badge("contested", "bad", "Another fact says otherwise"),
  ].filter(Boolean);
}

/** Only a fact or a note has a state, and so can be retracted. */
export function corrections({ ref, trust, state }, label) {
  return [
    trust === "proposed" && promoteAction(ref, label),
    state && state !== "withdrawn" && retractAction(ref, label),
    forgetAndLeave(ref, label),
  ].filter(Boolean);
}

export function forgetAndLeave(ref, label) {
  return forgetAction(ref, label, () => location.replace(href("search")));
}

export function columns(wide, narrow) {
  return html`<div class="columns"><div class="stack">${wide}</div><div class="stack">${narrow}</div></div>`;
}

export function lines(items = []) {
  return items.map((item) => html`<div>${item}</div>`);
}

export function confidence({ confidence }) {
  return ["Confidence", confidence < 1 ? `${Math.round(confidence * 100)}%` : null];
}

/** The last of a record's fields. */
export function origin({ provenance, iri }) {
  const { commit, actor, operation, recorded_at, sources = [], more_sources, shared_from: shared } = provenance ?? {};
  const copied = shared?.ref ? recordLink(shared.ref) : "another scope";
  return [
    ["Sources", lines([...sources.map(source), ...(more_sources ? [`and ${count(more_sources)} more`] : [])])],
    ["Shared from", shared && html`${copied}, ${moment(shared.recorded_at)}`],
    ["Recorded", commit && html`${moment(recorded_at)}${actor ? ` by ${actor}` : ""}`],
    ["Commit", commit && html`${recordLink(commit)} <span class="muted">${words(operation ?? "")}</span>`],
    ["IRI", html`<code class="iri">${iri}</code>`],
  ];
}

function source({ ref, label, source, verification }) {
  return html`${recordLink(ref, label)}
    ${source && source !== label ? html`<span class="muted">from ${outsideLink(source)}</span>` : nothing}
    ${verification ? badge(verification, "warn", "kg has not checked what the source says") : nothing}`;
}
