// Why an address shows no record, and where to go from there.
import { call, read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { clocks, href, hrefWith } from "../../shell/place.js";
import { moment, recordLink } from "../../parts/text.js";
import { entityRow } from "./rows.js";

const IRI = /^[a-z][a-z0-9+.-]*:[^\s<>"{}|^`\\]+$/i;

/** `error` is how `get` refused. One that is not about the record is thrown on. */
export async function missing(path, error, signal) {
  if (error.details?.candidates) return ambiguous(error.details.candidates);
  if (error.code !== "E_NOT_FOUND") throw error;
  const lookUp = (operation, args) => call(operation, { ref: path, limit: 1, ...args }, signal).catch(() => null);
  const { as_of } = clocks();
  // This refuses a commit that does not exist, which is then the fault to report.
  if (as_of) await call("history", { as_of, limit: 1, changes: 1 }, signal);
  const today = as_of && (await lookUp("get"));
  if (today) return notYet(today);
  const term = IRI.test(path) && (await read("describe_term", { name: path }, signal).catch(() => null));
  if (term) return location.replace(href("ontology", { term: path }));
  const commit = (await lookUp("history", { changes: 1 }))?.commits[0];
  if (commit?.changes[0]?.action === "forgotten") return forgotten(commit);
  // By its ref, since a name such as "status" is also the address of a view.
  const suggestion = async (name) => ({ name, ref: (await lookUp("get", { ref: name }))?.ref ?? name });
  return unknown(path, await Promise.all((error.details.near ?? []).map(suggestion)));
}

function ambiguous(candidates) {
  return html`<h1>Which one?</h1>
    <p class="lead">Several entities have this name.</p>
    <ul class="list card">${candidates.map(entityRow)}</ul>`;
}

function notYet({ type, ref, name, time, provenance }) {
  const { commit, recorded_at } = provenance ?? (type === "commit" ? { commit: ref, recorded_at: time } : {});
  return html`<h1>Not known yet</h1>
    <p class="lead">
      ${name ?? `This ${type}`} was not in the memory at the time that you chose.
      ${commit ? html`It was recorded on ${moment(recorded_at)}.` : nothing}
    </p>
    <div class="row">
      ${commit ? html`<a class="button" href=${hrefWith({ as_of: commit })}>Show it as first known</a>` : nothing}
      <a class="button" href=${hrefWith({ as_of: null })}>Show it as known now</a>
    </div>`;
}

function forgotten({ ref, time, actor, changes: [{ type, reason }] }) {
  return html`<h1>Forgotten</h1>
    <p class="lead">
      This ${type} was erased by ${actor} on ${moment(time)}, in ${recordLink(ref)}. No earlier time shows it.
    </p>
    ${reason ? html`<p class="as-written">The reason given: ${reason}</p>` : nothing}`;
}

function unknown(path, near) {
  const query = `SELECT * {\n  { <${path}> ?predicate ?object } UNION { ?subject ?predicate <${path}> }\n}\nLIMIT 100`;
  const ways = IRI.test(path)
    ? html`<a class="button" href=${href("sparql", { query })}>Query its triples</a>`
    : html`<a class="button" href=${href("search", { q: path })}>Search for it</a>`;
  return html`<h1>No such record</h1>
    <p class="lead">Nothing that you may read is called <code>${path}</code>.</p>
    <div class="row">
      ${near.map(({ name, ref }) => html`<a class="button" href=${href(ref)}>Did you mean ${name}?</a>`)} ${ways}
    </div>`;
}
