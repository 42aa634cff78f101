// Kinds under their parents. A branch is drawn when it is opened, so that size and cycles do no harm.
import { html, nothing, render } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { count } from "../../parts/text.js";
import { inPages, originMark, termLink } from "./terms.js";

const OPEN_UP_TO = 60;

/** Each kind with its `children` and the `total` of its entities and theirs, the most used first. */
export function asFamily(kinds) {
  const byName = new Map(kinds.map((kind) => [kind.name, { ...kind, children: [], total: 0 }]));
  const family = [...byName.values()];
  for (const kind of family) {
    kind.above = kind.parents.map((name) => byName.get(name)).filter((parent) => parent && parent !== kind);
  }
  for (const used of family.filter((kind) => kind.count)) {
    reached(used, "above").forEach((kind) => (kind.total += used.count));
  }
  family.sort((first, second) => second.total - first.total || first.name.localeCompare(second.name));
  family.forEach((kind) => kind.above.forEach((parent) => parent.children.push(kind)));
  return family;
}

function reached(start, direction) {
  const found = new Set([start]);
  for (const kind of found) kind[direction].forEach((next) => found.add(next));
  return found;
}

/** Those without a parent, and one of each ring of kinds that are each other's parents. */
function roots(family) {
  const found = new Set();
  const placed = new Set();
  for (const kind of [...family.filter((one) => !one.above.length), ...family]) {
    if (placed.has(kind)) continue;
    const below = reached(kind, "children");
    if (![...reached(kind, "above")].every((one) => below.has(one))) continue;
    found.add(kind);
    below.forEach((one) => placed.add(one));
  }
  return family.filter((kind) => found.has(kind));
}

export function tree(family) {
  return branches(roots(family), [], family.length <= OPEN_UP_TO);
}

export function flatList(kinds) {
  const whereabouts = ({ parents }) => (parents.length ? `A kind of ${parents.join(", ")}.` : "");
  const item = (kind) => html`<li>${row(kind, nothing, whereabouts(kind))}</li>`;
  return inPages(kinds, (shown) => html`<ul class="kinds">${shown.map(item)}</ul>`);
}

function branches(kinds, path, startsOpen = false) {
  const drawn = new Map();
  const item = (kind) => drawn.get(kind) ?? drawn.set(kind, branch(kind, path, startsOpen)).get(kind);
  return inPages(kinds, (shown) => html`<ul class="kinds">${shown.map(item)}</ul>`);
}

function branch(kind, path, startsOpen) {
  const element = document.createElement("li");
  const children = kind.children.filter((child) => !path.includes(child));
  function draw(isOpen) {
    function press({ key }) {
      if (key === (isOpen ? "ArrowLeft" : "ArrowRight")) draw(!isOpen);
    }
    const toggle = html`<button class="quiet" aria-label="Kinds of ${kind.name}" aria-expanded=${isOpen}
      @click=${() => draw(!isOpen)} @keydown=${press}></button>`;
    const below = isOpen && children.length ? branches(children, [...path, kind]) : nothing;
    render(html`${row(kind, children.length ? toggle : nothing)}${below}`, element);
  }
  draw(startsOpen);
  return element;
}

function row(kind, toggle, remark = "") {
  const entities = html`<a href=${href("search", { kind: kind.name })}>${count(kind.total, "entity", "entities")}</a>`;
  return html`<div class="kind">
    <span>${toggle}</span>
    <span>${termLink(kind.name)} ${originMark(kind)}</span>
    <span class="gist small muted" title=${kind.description}>${remark} ${kind.description}</span>
    <span class="small muted">${kind.total ? entities : "none"}</span>
  </div>`;
}
