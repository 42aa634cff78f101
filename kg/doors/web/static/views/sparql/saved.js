// Saving the query, and giving a saved one the values of its parameters.
import { call } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { ask } from "../../parts/actions.js";
import { value } from "../../parts/text.js";

const TYPES = {
  string: "text",
  ref: "a name or ref",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  date: "a date",
  time: "a time",
  iri: "an IRI",
};

export function parameterFields(draft) {
  function change({ target }) {
    draft.values[target.dataset.name] = target.value;
    draft.keepSoon();
  }
  return draft.saved?.parameters.map(
    ({ name, type, required, default: usual }) => html`<label class="field small">
      <span>$${name} <span class="muted">${TYPES[type]}</span></span>
      <input data-name=${name} ?required=${required} placeholder=${usual == null ? nothing : value(usual)}
        .value=${draft.values[name]} @input=${change} @blur=${draft.keep} />
    </label>`,
  );
}

export function parameterValues({ saved, values }) {
  const given = saved.parameters.filter(({ name }) => values[name] !== "");
  return Object.fromEntries(given.map(({ name, type }) => [name, type ? values[name] : untyped(values[name])]));
}

/** As the query's CSV URL reads it. */
function untyped(text) {
  try {
    const parsed = JSON.parse(text);
    return typeof parsed === "object" ? text : parsed;
  } catch {
    return text;
  }
}

/** `marked` are the names of the variables that are written with `$`. */
export async function saveQuery({ text, saved }, marked) {
  const earlier = (saved?.parameters ?? []).map(({ name }) => name);
  const names = [...new Set([...marked, ...earlier.filter((name) => new RegExp(`\\?${name}\\b`).test(text))])];
  const { scopes } = await call("list_scopes");
  const answer = await ask({ title: "Save this query", body: form(saved, names, scopes), confirm: "Save" });
  if (!answer) return null;
  const typed = names.filter((name) => answer[`type ${name}`]);
  const declared = (name) => [name, { type: answer[`type ${name}`], default: answer[`default ${name}`] || undefined }];
  const { ref, name, outcome } = await call("save_query", {
    name: answer.name,
    description: answer.description,
    query: text,
    parameters: Object.fromEntries(typed.map(declared)),
    scope: answer.scope || saved?.scope,
  });
  history.replaceState(null, "", href("sparql", { saved: ref }));
  return `${outcome === "updated" ? "Replaced" : "Saved"} “${name}”.`;
}

function form(saved, names, scopes) {
  const earlier = (name) => saved?.parameters.find((one) => one.name === name);
  return html`<label class="field">
      Name <input name="name" required autocomplete="off" .value=${saved?.name ?? ""} />
    </label>
    <label class="field">
      What it answers <input name="description" autocomplete="off" .value=${saved?.description ?? ""} />
    </label>
    <label class="field" ?hidden=${scopes.length < 2}>
      Scope, whose readers can run it
      <select name="scope">
        <option value="">${saved ? "The one it is in" : "Your usual one"}</option>
        ${scopes.map(({ name }) => html`<option value=${name}>${name}</option>`)}
      </select>
    </label>
    ${names.map((name) => declaration(name, earlier(name) ?? { type: "string" }))}
    <p class="small muted">
      It replaces a query of the same name in that scope. A variable written as <code>$name</code> is a parameter.
    </p>`;
}

function declaration(name, { type, default: usual }) {
  const option = ([one, label]) => html`<option value=${one} ?selected=${one === type}>${label}</option>`;
  return html`<p class="row">
    <code>$${name}</code>
    <select name="type ${name}" aria-label="Type of ${name}">
      ${Object.entries(TYPES).map(option)}
      <option value="" ?selected=${!type}>any value, or none</option>
    </select>
    <input name="default ${name}" aria-label="Default of ${name}" placeholder="Default, if any"
      .value=${value(usual ?? "")} />
  </p>`;
}
