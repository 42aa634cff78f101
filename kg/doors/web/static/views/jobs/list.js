// The user's jobs. Each keeps its element between updates, so that focus and an open result stay with it.
import { call } from "../../shell/api.js";
import { html, nothing, render } from "../../shell/html.js";
import { whileBusy } from "../../parts/actions.js";
import { later } from "../../parts/states.js";
import { moment } from "../../parts/text.js";
import { heading, isUnfinished, progress } from "./progress.js";
import { result } from "./result.js";

/** `show(jobs)` brings `element` up to date. `changed` is called after a job is cancelled or retried. */
export function jobList(changed, signal) {
  const element = Object.assign(document.createElement("ul"), { className: "list", ariaLabel: "Jobs" });
  const items = new Map();

  function show(jobs) {
    for (const [ref, item] of items) {
      if (jobs.some((job) => job.ref === ref)) continue;
      item.remove();
      items.delete(ref);
    }
    jobs.forEach((job, index) => {
      if (!items.has(job.ref)) {
        items.set(job.ref, element.insertBefore(document.createElement("li"), element.children[index] ?? null));
      }
      render(row(job, changed, signal), items.get(job.ref));
    });
  }

  return { element, show };
}

function row(job, changed, signal) {
  return html`<div class="row apart">${heading(job)} ${job.state === "done" ? nothing : control(job, changed)}</div>
    <div class="small muted">${moment(job.created_at)} · ${job.ref}</div>
    ${progress(job, job.progress)} ${job.state === "done" ? foldedResult(job.ref, signal) : nothing}`;
}

// Jobs lie outside the memory's time, so this works whatever the time control says.
function control(job, changed) {
  const [label, operation] = isUnfinished(job) ? ["Cancel", "cancel_job"] : ["Retry", "retry_job"];
  const click = whileBusy(() => call(operation, { ref: job.ref }).finally(changed));
  return html`<button @click=${click}>${label}</button>`;
}

function foldedResult(ref, signal) {
  function toggle({ target: details }) {
    if (details.open) render(later(async () => result(await call("get", { ref }, signal))), details.lastElementChild);
  }
  return html`<details class="small" @toggle=${toggle}><summary>Result</summary><div class="result"></div></details>`;
}
