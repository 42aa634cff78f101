// Cards, labelled fields and tabs.
import { html, nothing } from "../shell/html.js";

export function card(title, content) {
  return html`<section class="card" aria-label=${title}>
    <h2>${title}</h2>
    ${content}
  </section>`;
}

/** Of `[label, content]` pairs, those that have content. */
export function fields(pairs) {
  const given = pairs.filter(([, content]) => content != null && content !== nothing && content.length !== 0);
  if (!given.length) return nothing;
  return html`<dl class="fields">${given.map(([label, content]) => html`<dt>${label}</dt><dd>${content}</dd>`)}</dl>`;
}

/** Each of `links` is `[label, address, isCurrent]`. */
export function tabs(name, links) {
  const tab = ([label, address, isCurrent]) =>
    html`<a href=${address} aria-current=${isCurrent ? "page" : nothing}>${label}</a>`;
  return html`<nav class="tabs" aria-label=${name}>${links.map(tab)}</nav>`;
}
