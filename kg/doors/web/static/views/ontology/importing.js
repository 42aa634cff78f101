// RDF and OWL files, into the vocabulary or a scope.
import { call, Refusal } from "../../shell/api.js";
import { html, nothing, render } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { settings } from "../../shell/settings.js";
import { base64Of, dropZone } from "../../parts/files.js";
import { empty, failure, later, loading, warnings } from "../../parts/states.js";
import { badge, bytes, count, recordLink, scopeBadge } from "../../parts/text.js";
import { inPages, readOntology } from "./terms.js";

// A browser that is refused in the middle of an upload may report only a lost connection.
const SENDABLE_BYTES = (settings.limits.request_bytes / 4) * 3 - 16 * 1024;
const GZIP_MAGIC = "31,139";

export async function importing(parameters, signal) {
  const { scopes } = await call("list_scopes", {}, signal);
  const [form, outcomes, loaded] = ["form", "div", "div"].map((tag) => document.createElement(tag));
  const listLoaded = () => render(later(() => graphs(signal)), loaded);
  outcomes.ariaLive = "polite";

  async function take(files) {
    const fields = new FormData(form);
    const options = { scope: fields.get("scope") || undefined, dry_run: fields.has("dry_run") };
    for (const file of files) {
      const outcome = Object.assign(document.createElement("article"), { className: "outcome", ariaLabel: file.name });
      const show = (content) => render(html`<h3>${file.name}</h3>${content}`, outcome);
      outcomes.prepend(outcome);
      show(loading(`Reading ${bytes(file.size)}…`));
      show(await send(file, options).then((reply) => report(reply, options.dry_run), failure));
    }
    listLoaded();
  }

  render(choices(scopes, take), form);
  listLoaded();
  return html`<div class="columns">
    <section class="card"><h2>Import a file</h2>${form}${outcomes}</section>
    <section class="card"><h2>Imported so far</h2>${loaded}</section>
  </div>`;
}

function choices(scopes, take) {
  return html`<label class="field destination">
      Where it goes
      <select name="scope">
        <option value="">The vocabulary, for every user</option>
        ${scopes.map(({ name }) => html`<option value=${name}>The scope ${name}, as data</option>`)}
      </select>
    </label>
    <p class="small muted">
      In the vocabulary, classes become kinds and properties become predicates, and the same ontology again replaces the
      earlier one. A file that declares neither goes into your own scope.
    </p>
    <p><label><input type="checkbox" name="dry_run" /> Only check it, and change nothing</label></p>
    ${dropZone("Drop an RDF or OWL file here, or choose one", take, { multiple: true })}
    <p class="small muted">
      Turtle, RDF/XML, JSON-LD, N-Triples, N-Quads, TriG, OWL/XML, functional or Manchester syntax, gzipped or not.
    </p>`;
}

async function send(file, options) {
  let content;
  try {
    const packed = await asSmallAsNeeded(file);
    content = packed.size > SENDABLE_BYTES ? null : await base64Of(packed);
  } catch {
    throw new Refusal({ code: "E_VALIDATION", message: "It cannot be read. Choose a file, not a folder." });
  }
  if (content === null) {
    const message = `It is too large: one import takes ${bytes(SENDABLE_BYTES)}, once gzipped. Split it up.`;
    throw new Refusal({ code: "E_TOO_LARGE", message });
  }
  return call("import_rdf", { content_base64: content, filename: file.name, ...options });
}

async function asSmallAsNeeded(file) {
  const isGzipped = String(new Uint8Array(await file.slice(0, 2).arrayBuffer())) === GZIP_MAGIC;
  if (isGzipped || file.size <= SENDABLE_BYTES) return file;
  return new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

function report(reply, isCheck) {
  const where = reply.vocabulary ? "the vocabulary" : `the scope ${[reply.scope].flat().join(" + ")}`;
  const verdict = () => {
    if (isCheck) return `Nothing was changed. It would go into ${where}.`;
    return reply.commit ? html`Imported into ${where}, as ${recordLink(reply.commit)}.` : "Nothing was new in it.";
  };
  return html`<div class="notice good">
      <div>
        ${verdict()}<br />
        ${count(reply.triples, "triple")}: ${count(reply.added)} added, ${count(reply.removed)} removed.
      </div>
      ${reply.vocabulary && !isCheck ? html`<a class="button" href=${href("ontology")}>See the kinds</a>` : nothing}
    </div>
    ${reply.edits ? edits(reply.edits) : nothing} ${warnings(reply.warnings)}`;
}

function edits({ renamed, entities_created: entities, facts_stated: stated, facts_ended: ended }) {
  const renames = Object.entries(renamed).map(([from, to]) => ` ${from} becomes ${to}.`);
  return html`<p>
    It is an edited export, so only its edits apply: ${count(entities, "entity", "entities")} created,
    ${count(stated, "fact")} stated and ${count(ended)} ended.${renames}
  </p>`;
}

async function graphs(signal) {
  const { imports, omitted } = await readOntology(signal);
  if (!imports.length) return empty("Nothing has been imported.");
  const graph = (one) => html`<li>
    ${one.graph}
    <div class="row small muted">
      ${one.scope.length ? scopeBadge(one.scope) : badge("vocabulary", "accent")} ${count(one.triples, "triple")}
    </div>
  </li>`;
  return html`${inPages(imports, (shown) => html`<ul class="list" aria-label="Graphs">${shown.map(graph)}</ul>`)}
    ${omitted ? html`<p class="more">The vocabulary is so large that other graphs may be left out.</p>` : nothing}`;
}
