// How the store and the server are doing, as far as this user may know. What is wrong comes first.
import { call } from "../shell/api.js";
import { html, nothing, styleSheet } from "../shell/html.js";
import { href, refresh } from "../shell/place.js";
import { card, fields } from "../parts/layout.js";
import { badge, count, recordLink } from "../parts/text.js";
import { queues } from "./jobs/progress.js";
import { disk, speed, usage } from "./status/figures.js";

const MEMBERS_SHOWN = 20;
const COUNTS = {
  entities: "Entities",
  facts: "Facts",
  notes: "Notes",
  user_graphs: "Imported graphs",
  scopes: "Scopes",
};

export default async function status({ parameters, signal }) {
  const sheets = ["styles/status.css", "styles/jobs.css"].map(styleSheet);
  const days = Number(parameters.days) || undefined;
  const [reply] = await Promise.all([call("status", { days }, signal), ...sheets]);
  return html`<div class="row apart"><h1>Status</h1><button @click=${refresh}>Refresh</button></div>
    <p class="lead">What you can reach in this memory, and how its server is doing.</p>
    <div class="stack">
      ${health(reply)} ${counts(reply.counts)}
      <div class="columns">
        <div class="stack">
          ${card("You", caller(reply.caller))} ${card("Scopes", scopes(reply.scopes, reply.counts.scopes))}
          ${card("Your calls", usage(reply.usage))}
        </div>
        <div class="stack">
          ${card("Server", server(reply))}
          ${card("Queues", html`${queues(reply.queues)}<a class="small" href=${href("jobs")}>All your jobs</a>`)}
          ${card("Speed", speed(reply))} ${card("Disk", disk(reply.disk_bytes))}
        </div>
      </div>
    </div>`;
}

function health({ degraded }) {
  if (!degraded.length) return html`<p class="notice good health">Nothing is degraded.</p>`;
  return html`<section class="notice bad health" role="alert">
    <h2>Not everything is working</h2>
    <ul>${degraded.map((text) => html`<li>${text}</li>`)}</ul>
  </section>`;
}

function counts(numbers) {
  const tile = ([name, label]) => html`<div class="card"><dt>${label}</dt><dd>${count(numbers[name])}</dd></div>`;
  return html`<div>
    <dl class="tiles">${Object.entries(COUNTS).map(tile)}</dl>
    <p class="more small">All that you may read, including what no longer holds.</p>
  </div>`;
}

function caller({ user, project, curator }) {
  return fields([
    ["User", user],
    ["Project", project],
    ["Curator", curator ? "Yes: your ontologies join the shared vocabulary" : "No"],
  ]);
}

function scopes(listed, total) {
  const capped = html`<p class="more">Showing the first ${count(listed.length)} of ${count(total)}.</p>`;
  return html`<table class="rows scopes">
      <thead><tr><th>Scope</th><th>Your role</th><th>Members</th></tr></thead>
      <tbody>${listed.map(scope)}</tbody>
    </table>
    ${total > listed.length ? capped : nothing}`;
}

function scope({ name, role, members, description, public: isPublic }) {
  const more = members.length - MEMBERS_SHOWN;
  return html`<tr>
    <td>
      <a href=${href("search", { scope: name })}>${name}</a>
      ${isPublic ? badge("public", "accent", "Every user may read it") : nothing}
      <div class="small muted">${description}</div>
    </td>
    <td>${role}</td>
    <td>
      ${members.slice(0, MEMBERS_SHOWN).join(", ") || html`<span class="muted">Shown to members only</span>`}
      ${more > 0 ? `and ${count(more)} more` : nothing}
    </td>
  </tr>`;
}

function server({ version, last_commit: commit, models }) {
  return fields([
    ["Version", `kg ${version}`],
    ["Latest change", commit ? recordLink(commit) : "None yet"],
    ["Embedding model", models.embedder ?? "None, so nothing is found by meaning"],
    ["Reranking model", models.reranker ?? "None"],
  ]);
}
