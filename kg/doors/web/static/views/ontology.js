// The vocabulary: its kinds and predicates, and the ways to bring it in, take it out and check data against it.
import { html, styleSheet } from "../shell/html.js";
import { href } from "../shell/place.js";
import { tabs } from "../parts/layout.js";
import { later } from "../parts/states.js";
import { exporting } from "./ontology/exporting.js";
import { importing } from "./ontology/importing.js";
import { kinds, predicates } from "./ontology/listings.js";
import { termPage } from "./ontology/term.js";
import { validation } from "./ontology/validation.js";

const TABS = {
  kinds: { label: "Kinds", show: kinds },
  predicates: { label: "Predicates", show: predicates },
  import: { label: "Import", show: importing },
  export: { label: "Export", show: exporting },
  validation: { label: "Validation", show: validation },
};

export default async function ontology({ parameters, signal }) {
  await styleSheet("styles/ontology.css");
  if (parameters.term) return termPage(parameters.term, signal);
  const shown = Object.hasOwn(TABS, parameters.tab) ? parameters.tab : "kinds";
  const link = ([tab, { label }]) => [label, href("ontology", { tab }), tab === shown];
  return html`<h1>Ontology</h1>
    <p class="lead">The kinds of thing that the memory knows, and the predicates that link and describe them.</p>
    ${tabs("Ontology", Object.entries(TABS).map(link))}
    ${later(() => TABS[shown].show(parameters, signal))}`;
}
