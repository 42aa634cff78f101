// What a job is and how far it has got, and the queues that `status` reports.
import { html, nothing } from "../../shell/html.js";
import { badge, count, words } from "../../parts/text.js";

const TONES = { running: "accent", done: "good", failed: "bad" };
const TITLES = {
  convert: "Read a file's text",
  embed: "Index text by meaning",
  extract: "Extract facts from a note",
  index: "Index imported data",
  queue_extractions: "Find notes to extract from",
  reason: "Reason over the ontology",
  sync: "Sync a source",
};

export function isUnfinished({ state }) {
  return state === "queued" || state === "running";
}

export function heading({ kind, state }) {
  return html`<span><strong>${TITLES[kind] ?? words(kind)}</strong> ${badge(state, TONES[state])}</span>`;
}

export function progress({ state, eta_seconds: seconds, error }, { done, total }) {
  if (error) return html`<p class="notice bad as-written">${error}</p>`;
  if (state !== "running") return nothing;
  const eta = seconds ? `, about ${duration(seconds)} left` : "";
  return html`<div class="row small muted headway">
    <progress aria-label="Progress" max=${total || nothing} value=${total ? done : nothing}></progress>
    <span>${total ? `${count(done)} of ${count(total)}` : "Under way"}${eta}</span>
  </div>`;
}

function duration(seconds) {
  if (seconds < 90) return count(Math.ceil(seconds), "second");
  return seconds < 90 * 60 ? count(Math.round(seconds / 60), "minute") : count(Math.round(seconds / 3600), "hour");
}

export function queues({ passages_to_embed: passages, jobs, more_jobs: more }) {
  if (!passages && !jobs.length) return html`<p class="muted">Nothing is waiting.</p>`;
  return html`<ul class="list" aria-label="Queues">
    ${passages ? html`<li>${count(passages, "passage")} cannot yet be found by meaning, only by words.</li>` : nothing}
    ${jobs.map((job) => html`<li>${heading(job)} ${progress(job, job)}</li>`)}
  </ul>
  ${more ? html`<p class="more">Showing the first ${jobs.length} of ${count(jobs.length + more)}.</p>` : nothing}`;
}
