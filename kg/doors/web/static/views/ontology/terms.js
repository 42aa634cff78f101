// The vocabulary's terms: reading them, naming them and listing many.
import { read } from "../../shell/api.js";
import { html, nothing, render } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { badge, count, outsideLink } from "../../parts/text.js";

// About 2,000 to 3,000 terms. More would keep the server busy for many seconds.
const BUDGET = 250_000;
const TERMS_IN_A_PAGE = 100;
const ORIGINS = {
  core: ["built in", "", "It comes with kg"],
  defined: ["defined here", "accent", "A user or an agent defined it"],
  preset: ["preset", "accent", "It comes from a preset"],
  import: ["imported", "good", "It comes from an imported ontology"],
  used: ["not defined", "warn", "Facts use it, but nobody has said what it means"],
};

export function readOntology(signal, query) {
  return read("describe_ontology", { budget: BUDGET, query }, signal);
}

export function termLink(name) {
  return html`<a href=${href("ontology", { term: name })}>${name}</a>`;
}

/** A term that the vocabulary only mentions has no name but its IRI, and no page. */
export function termLinks(names) {
  const link = (name) => (/^([a-z]+:\/\/|urn:)/i.test(name) ? outsideLink(name) : termLink(name));
  return names.map((name, index) => html`${index ? ", " : ""}${link(name)}`);
}

export function originBadge(origin) {
  return badge(...(ORIGINS[origin] ?? [origin]));
}

/** In a listing, the built-in terms go unmarked. */
export function originMark({ origin }) {
  return origin === "core" ? nothing : originBadge(origin);
}

/** An element that has `show` draw the first of the terms, and more on request. */
export function inPages(terms, show) {
  const element = document.createElement("div");
  function draw(shown) {
    const more = html`<p class="more">
      Showing the first ${count(shown)} of ${count(terms.length)}.
      <button @click=${() => draw(shown + TERMS_IN_A_PAGE)}>Show more</button>
    </p>`;
    render(html`${show(terms.slice(0, shown))}${shown < terms.length ? more : nothing}`, element);
  }
  draw(TERMS_IN_A_PAGE);
  return element;
}
