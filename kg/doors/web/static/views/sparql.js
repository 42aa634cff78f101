// A SPARQL editor with its results, beside the saved and the example queries.
import { call } from "../shell/api.js";
import { html, nothing, styleSheet } from "../shell/html.js";
import { action } from "../parts/actions.js";
import { later, warnings } from "../parts/states.js";
import { openDraft } from "./sparql/draft.js";
import { createEditor } from "./sparql/editor.js";
import { library } from "./sparql/library.js";
import { createOutcome } from "./sparql/outcome.js";
import { parameterFields, saveQuery } from "./sparql/saved.js";
import { DECLARED, loadVocabulary } from "./sparql/vocabulary.js";

export default async function sparql({ parameters, signal }) {
  const vocabulary = loadVocabulary(signal);
  const [{ examples }, saved] = await Promise.all([
    call("list_queries", { examples: true, limit: 1 }, signal),
    parameters.saved ? call("get", { ref: parameters.saved }, signal) : null,
    styleSheet("vendor/yasgui/yasgui.min.css"),
    styleSheet("styles/sparql.css"),
  ]);
  const draft = openDraft(parameters, saved?.type === "query" ? saved : null, signal);
  const editor = createEditor({ draft, vocabulary, examples, run, signal });
  const outcome = createOutcome({ draft, editor, vocabulary, signal });

  function run() {
    if (document.getElementById("query").reportValidity()) outcome.run();
  }

  function submit(event) {
    event.preventDefault();
    outcome.run();
  }

  const lacksValue = draft.saved?.parameters.some(({ name, required }) => required && !draft.values[name]);
  if (draft.wasRun && !lacksValue && !editor.isUpdate()) outcome.run();
  return html`<h1>SPARQL</h1>
    <p class="lead">Ask exact questions of the graph. Start from an example, or write your own.</p>
    <div class="sparql">
      <div class="stack">
        <section class="card" aria-label="Query">
          ${draft.saved ? heading(draft.saved) : nothing} ${editor.element}
          <form id="query" @submit=${submit}>${parameterFields(draft)}</form>
          <div class="row">
            <button class="primary" form="query">Run</button>
            ${action("Save…", () => saveQuery(draft, editor.parameters()))}
            <span class="small muted"><kbd>Ctrl+Enter</kbd> runs, <kbd>Ctrl+Space</kbd> completes</span>
          </div>
          ${later(() => vocabulary.then(prefixes))}
        </section>
        ${outcome.element}
      </div>
      ${library(examples, draft, signal)}
    </div>`;
}

function heading({ name, description }) {
  return html`<h2>${name} <span class="muted small">${description}</span></h2>`;
}

function prefixes({ prefixes, isWhole, error }) {
  if (error) return warnings([`Terms are not completed, because the vocabulary did not load. ${error.message}`]);
  return html`<details class="small muted">
    <summary>${DECLARED.join(", ")} need no PREFIX line</summary>
    <dl class="fields">${Object.entries(prefixes).map(([prefix, iri]) => html`<dt>${prefix}:</dt><dd>${iri}</dd>`)}</dl>
    ${isWhole ? nothing : html`<p>The vocabulary is large, so only its most used terms are completed.</p>`}
  </details>`;
}
