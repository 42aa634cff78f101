// Slow work in the background. The page follows it for as long as any is unfinished.
import { call } from "../shell/api.js";
import { html, nothing, render, styleSheet } from "../shell/html.js";
import { href, hrefWith } from "../shell/place.js";
import { tabs } from "../parts/layout.js";
import { empty, failure } from "../parts/states.js";
import { count } from "../parts/text.js";
import { jobList } from "./jobs/list.js";
import { isUnfinished, queues } from "./jobs/progress.js";

const STATES = {
  All: undefined,
  Running: "running",
  Queued: "queued",
  Failed: "failed",
  Done: "done",
  Cancelled: "cancelled",
};
const JOBS_IN_A_PAGE = 25;
const PAUSE_MS = 1500;

export default async function jobs({ parameters, signal }) {
  const { state, cursor } = parameters;
  const [content] = await Promise.all([following(state, cursor, signal), styleSheet("styles/jobs.css")]);
  const tab = ([label, one]) => [label, href("jobs", { state: one }), one === state];
  return html`<h1>Jobs</h1>
    <p class="lead">Slow work that goes on in the background, such as reading a file or syncing a source.</p>
    ${tabs("State", Object.entries(STATES).map(tab))}
    ${content}`;
}

async function following(state, cursor, signal) {
  const element = document.createElement("div");
  const list = jobList(update, signal);
  let latest, timer;
  let asked = 0;

  async function load() {
    const turn = ++asked;
    const [page, status] = await Promise.all([
      call("list_jobs", { state, cursor, limit: JOBS_IN_A_PAGE }, signal),
      call("status", {}, signal),
    ]);
    if (turn !== asked) return; // A later request is on its way.
    latest = { ...page, queues: status.queues };
    list.show(page.jobs);
    draw();
    if ([...page.jobs, ...status.queues.jobs].some(isUnfinished)) timer = setTimeout(whenInSight, PAUSE_MS);
  }

  function whenInSight() {
    if (document.hidden) document.addEventListener("visibilitychange", update, { once: true, signal });
    else update();
  }

  function update() {
    clearTimeout(timer);
    return load().catch(draw);
  }

  function draw(error) {
    const { passages_to_embed, jobs } = latest.queues;
    const ofServer = { passages_to_embed, jobs: jobs.filter((job) => job.by_server) };
    render(
      html`${error ? failure(error, update) : nothing}
        <div class="columns">
          <section class="card">
            <h2>Your jobs</h2>
            ${list.element} ${latest.jobs.length ? nothing : none(state)} ${pages(latest, cursor)}
          </section>
          <section class="card"><h2>The server's own work</h2>${queues(ofServer)}</section>
        </div>`,
      element,
    );
  }

  signal.addEventListener("abort", () => clearTimeout(timer));
  await load();
  return element;
}

function none(state) {
  if (state) return empty(`You have no ${state} jobs.`);
  return empty("You have no jobs. Uploading a file or syncing a source starts one.");
}

function pages({ jobs, next_cursor: next }, cursor) {
  if (!next && !cursor) return nothing;
  return html`<p class="more row">
    Showing ${cursor ? count(jobs.length, "older job") : `the newest ${count(jobs.length)}`}.
    ${cursor ? html`<a href=${hrefWith({ cursor: null })}>Newest</a>` : nothing}
    ${next ? html`<a href=${hrefWith({ cursor: next })}>Older</a>` : nothing}
  </p>`;
}
