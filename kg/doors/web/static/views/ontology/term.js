// One kind or predicate in full.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { badge, count, value } from "../../parts/text.js";
import { originBadge, termLinks } from "./terms.js";

const FACTS_QUERIED = 100;

export async function termPage(name, signal) {
  const term = await read("describe_term", { name }, signal);
  const tab = `${term.type}s`;
  return html`<p class="small"><a href=${href("ontology", { tab })}>All ${tab}</a></p>
    <div class="row">
      <h1>${term.name}</h1>
      ${badge(term.type, "accent")} ${originBadge(term.origin)}
    </div>
    <p class="lead as-written">${term.description || "Nobody has described it."}</p>
    <div class="columns">
      <section class="card">
        <h2>In the vocabulary</h2>
        <dl class="fields">${relations(term)}</dl>
      </section>
      <div class="stack">
        <section class="card">
          <h2>In the memory</h2>
          ${term.type === "kind" ? entities(term) : facts(term)}
        </section>
        <section class="card">
          <h2>Shape</h2>
          ${shape(term)}
        </section>
      </div>
    </div>`;
}

function relations(term) {
  const links = (names) => names?.length > 0 && termLinks(names);
  const moreChildren = term.more_children ? `, and ${count(term.more_children)} more` : "";
  const fields = {
    IRI: html`<code>${term.iri}</code>`,
    "Also called": term.aliases?.join(", "),
    Parents: links(term.parents) || "None",
    Children: term.children.length ? [termLinks(term.children), moreChildren] : "None",
    "The same as": links(term.equivalents),
    "Close to": links(term.close_matches),
    "Subject of": links(term.subject_of),
    "Object of": links(term.object_of),
    From: links(term.subject_kinds),
    To: links(term.object_kinds),
    Inverse: term.inverse && termLinks([term.inverse]),
    Transitive: term.transitive && "From A to B and from B to C, it follows from A to C.",
    Symmetric: term.symmetric && "From A to B, it follows from B to A.",
  };
  const filled = Object.entries(fields).filter(([, content]) => content);
  return filled.map(([label, content]) => html`<dt>${label}</dt><dd>${content}</dd>`);
}

function entities({ name, count: own, count_with_children: total }) {
  if (!total) return html`<p class="muted">No entity is of this kind.</p>`;
  return html`<p>
    <a href=${href("search", { kind: name })}>${count(total, "entity", "entities")}</a>${total > own
      ? `, with ${count(total - own)} in the kinds below it`
      : nothing}
  </p>`;
}

function facts({ iri, count: total }) {
  if (!total) return html`<p class="muted">No fact uses it.</p>`;
  const query = `SELECT ?subject ?object {\n  ?subject <${iri}> ?object\n}\nLIMIT ${FACTS_QUERIED}`;
  return html`<p>${count(total, "fact")}. <a href=${href("sparql", { query })}>Query them</a></p>`;
}

function shape(term) {
  const inherited = term.type === "kind" && term.parents.length ? "The rules of its parents apply too." : "";
  if (!term.rules.length && !term.shape) return html`<p class="muted">It has no rules of its own. ${inherited}</p>`;
  const shacl = html`<details>
    <summary class="small muted">As SHACL</summary>
    <pre class="as-written">${term.shape}</pre>
  </details>`;
  return html`<ul class="list" aria-label="Rules">
      ${term.rules.map((rule) => html`<li>${rule}</li>`)} ${properties(term.property_schema ?? {})}
    </ul>
    ${inherited ? html`<p class="small muted">${inherited}</p>` : nothing}
    ${term.shape ? shacl : nothing}`;
}

function properties({ properties: described = {}, required = [], additionalProperties }) {
  function property(name) {
    const { type, description, ...bounds } = described[name] ?? {};
    const demands = Object.entries(bounds).map(([keyword, bound]) => `${keyword} ${value(bound)}`);
    const types = [type ?? "any value"].flat().join(" or ");
    return html`<li>
      <code>${name}</code> ${described[name] === false ? "not allowed" : [types, ...demands].join(", ")}
      ${required.includes(name) ? badge("required", "warn") : nothing}
      <div class="small muted">${description}</div>
    </li>`;
  }
  const names = [...new Set([...Object.keys(described), ...required])];
  return [names.map(property), additionalProperties === false ? html`<li>No other property is allowed.</li>` : nothing];
}
