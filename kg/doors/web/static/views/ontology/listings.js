// All the kinds and all the predicates, each under a filter.
import { html, nothing, render } from "../../shell/html.js";
import { hrefWith } from "../../shell/place.js";
import { empty, later } from "../../parts/states.js";
import { badge, count } from "../../parts/text.js";
import { inPages, originMark, readOntology, termLink, termLinks } from "./terms.js";
import { asFamily, flatList, tree } from "./tree.js";

export function kinds(parameters, signal) {
  const terms = (reply) => asFamily(reply.kinds);
  const note = "Each count includes the kinds below.";
  return filtered({ noun: "kind", note, terms, showAll: tree, showSome: flatList }, parameters, signal);
}

export function predicates(parameters, signal) {
  const terms = (reply) => reply.predicates.toSorted((first, second) => second.count - first.count);
  const note = "The most used come first.";
  return filtered({ noun: "predicate", note, terms, showAll: table, showSome: table }, parameters, signal);
}

async function filtered({ noun, note, terms, showAll, showSome }, parameters, signal) {
  const reply = await readOntology(signal);
  const all = terms(reply);
  const whole = showAll(all);
  const element = Object.assign(document.createElement("section"), { className: "card" });
  const some = (found) => (found.length ? showSome(found) : empty(`No ${noun} matches. Try fewer letters.`));

  function type({ target: { value } }) {
    history.replaceState(null, "", hrefWith({ filter: value.trim() }));
    draw(value.trim());
  }

  function draw(filter, fromServer) {
    const found = filter ? matching(all, filter) : all;
    const searchAll = () => draw(filter, later(async () => some(terms(await readOntology(signal, filter)))));
    const leftOut = html`<div class="notice warn">
      <p>This vocabulary is too large to load at once. These are its most used terms; filter to search the rest.</p>
      <button ?disabled=${!filter} @click=${searchAll}>Search all terms</button>
    </div>`;
    render(
      html`<div class="row apart filtering">
          <input type="search" aria-label="Filter the ${noun}s" placeholder="Filter the ${noun}s" autocomplete="off"
            value=${parameters.filter ?? ""} @input=${type} />
          <span class="small muted" role="status" ?hidden=${fromServer}>
            ${filter ? `${count(found.length)} of ` : ""}${count(all.length, noun)}. ${note}
          </span>
        </div>
        ${reply.omitted ? leftOut : nothing} ${fromServer ?? (filter ? some(found) : whole)}`,
      element,
    );
  }

  draw(parameters.filter);
  return element;
}

/** By name first, then by alias, IRI or description. */
function matching(terms, filter) {
  const plain = (text) => text.toLowerCase().replace(/[\s_-]/g, "");
  const wanted = plain(filter);
  const has = (text) => plain(text).includes(wanted);
  const tests = [
    (term) => plain(term.name) === wanted,
    (term) => has(term.name),
    (term) => term.aliases?.some(has) || plain(term.iri).endsWith(wanted),
    (term) => term.description.toLowerCase().includes(filter.toLowerCase()),
  ];
  return [...new Set(tests.flatMap((test) => terms.filter(test)))];
}

function table(terms) {
  return inPages(
    terms,
    (shown) => html`<table class="rows predicates">
      <thead><tr><th>Predicate</th><th>From and to</th><th class="number">Facts</th></tr></thead>
      <tbody>${shown.map(predicate)}</tbody>
    </table>`,
  );
}

function predicate(term) {
  const end = (names, otherwise) => (names ? termLinks(names) : html`<span class="muted">${otherwise}</span>`);
  const values = term.datatypes?.join(", ").replace("Literal", "a value");
  const ends = html`${end(term.subject_kinds, "any kind")} → ${end(term.object_kinds, values ?? "any kind")}`;
  return html`<tr>
    <td>
      ${termLink(term.name)} ${originMark(term)}
      ${term.single_valued ? badge("one value", "", "A new value ends the one before") : nothing}
      <div class="small muted">${term.description}</div>
    </td>
    <td class="small">${term.subject_kinds || term.object_kinds || values ? ends : nothing}</td>
    <td class="number ${term.count ? "" : "muted"}">${count(term.count)}</td>
  </tr>`;
}
