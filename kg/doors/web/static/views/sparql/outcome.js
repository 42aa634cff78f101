// Runs what is in the editor, and shows how that went.
import { call, read } from "../../shell/api.js";
import { html, render } from "../../shell/html.js";
import { isInThePast } from "../../shell/place.js";
import { ask } from "../../parts/actions.js";
import { empty, failure, loading, warnings } from "../../parts/states.js";
import { count } from "../../parts/text.js";
import { queryDownloads, savedDownloads } from "./downloads.js";
import { runOnArrival } from "./draft.js";
import { MOST_ROWS, results } from "./results.js";
import { parameterValues } from "./saved.js";

const UNBOUND = "This edit ran without the parameters' values. Save it to use them.";

export function createOutcome({ draft, editor, vocabulary, signal }) {
  const element = Object.assign(document.createElement("section"), { className: "card results", ariaLabel: "Results" });
  let running = new AbortController();
  signal.addEventListener("abort", () => running.abort());

  async function run() {
    running.abort();
    const { signal: stopped } = (running = new AbortController());
    draft.keep();
    render(html`${loading("Running…")}<p class="row stop"><button @click=${stop}>Stop</button></p>`, element);
    const content = await (editor.isUpdate() ? update(draft.text, stopped) : query(stopped)).catch(refusal);
    if (!stopped.aborted) render(content, element);
  }

  function stop() {
    running.abort();
    render(empty("Stopped."), element);
  }

  async function query(stopped) {
    const { text, saved } = draft;
    const hasParameters = saved?.parameters.length > 0;
    const isBound = hasParameters && !draft.isEdited();
    const downloads = isBound ? savedDownloads(saved, { ...draft.values }) : queryDownloads(text, editor.givesGraph());
    const shape = { limit: MOST_ROWS, exact_terms: true };
    const start = performance.now();
    runOnArrival(text);
    const reply = isBound
      ? await read("run_query", { name: saved.ref, parameters: parameterValues(draft), ...shape }, stopped)
      : await read("sparql", { query: text, ...shape }, stopped);
    const cautions = hasParameters && !isBound ? [UNBOUND] : [];
    return html`${warnings(cautions)}${results(reply, performance.now() - start, downloads, await vocabulary)}`;
  }

  /** Once it is confirmed it cannot be stopped, so Stop goes away. */
  async function update(text, stopped) {
    if (isInThePast()) return warnings(["An update changes the present. Go back to now to run it."]);
    const trial = await call("sparql_update", { update: text, dry_run: true }, stopped);
    render(empty("Nothing has changed yet."), element);
    if (!(await confirmed(trial))) return empty("The update was not run.");
    render(loading("Updating…"), element);
    const { added, removed } = await call("sparql_update", { update: text });
    const done = `Added ${count(added, "triple")} and removed ${count(removed)}.`;
    return html`<p class="notice good" role="status">${done}</p>`;
  }

  function refusal(error) {
    if (error.details?.line) editor.pointAt(error.details.line, error.details.column);
    return failure(error);
  }

  render(empty("Run the query to see its results here."), element);
  return { element, run };
}

function confirmed({ added, removed, graphs }) {
  const body = html`<p>It adds ${count(added, "triple")} and removes ${count(removed)}.</p>
    <ul class="list small">${graphs.map((graph) => html`<li>In ${graph}</li>`)}</ul>`;
  return ask({ title: "Run this update?", body, confirm: "Update", tone: removed ? "danger" : "primary" });
}
