// An entity's surroundings, which grow by one node's neighbours at a time. The list does what the picture does.
import { read } from "../../shell/api.js";
import { html, nothing, render } from "../../shell/html.js";
import { toast } from "../../parts/actions.js";
import { empty, later, warnings } from "../../parts/states.js";
import { count, endLink, term } from "../../parts/text.js";

const NEIGHBORS_AT_A_TIME = 16;
const MOST_NODES = 120;
const FULL = `The picture is capped at ${MOST_NODES} nodes. Open a node's page to go on from there.`;

export function graph({ ref, name, kind }, signal) {
  return later(async () => {
    const around = new Surroundings({ ref, name, kind }, signal);
    await around.expand(ref);
    if (around.nodes.size === 1) return empty("It is linked to nothing at this time.");
    const { Picture } = await import("./picture.js");
    return explorer(around, Picture, signal);
  });
}

class Surroundings {
  links = new Map();

  constructor(centre, signal) {
    Object.assign(this, { centre, signal, nodes: new Map([[centre.ref, centre]]) });
  }

  get isFull() {
    return this.nodes.size >= MOST_NODES;
  }

  /** Each time, a node shows some more of its neighbours. */
  async expand(ref) {
    const node = this.nodes.get(ref);
    const limit = Math.min((node.shown ?? 0) + NEIGHBORS_AT_A_TIME, MOST_NODES);
    const { neighbors, truncated } = await read("neighbors", { ref, limit }, this.signal);
    let shown = 0;
    for (const { entity, via } of neighbors) {
      if (!this.nodes.has(entity.ref) && !this.isFull) this.nodes.set(entity.ref, { ...entity, from: ref });
      if (!this.nodes.has(entity.ref)) continue;
      this.links.set(JSON.stringify([via.subject.ref, via.predicate, via.object.ref]), via);
      shown += 1;
    }
    Object.assign(node, { shown, isWhole: !truncated && shown === neighbors.length });
  }
}

function explorer(around, Picture, signal) {
  const element = document.createElement("div");
  const picture = new Picture(around, choose, signal);
  let chosen = around.centre;

  async function choose(ref) {
    chosen = around.nodes.get(ref);
    try {
      if (!chosen.isWhole) await around.expand(ref);
    } catch (error) {
      if (!signal.aborted) toast(error.message, "bad");
    }
    picture.update(chosen.ref);
    draw();
  }

  function item(node) {
    return html`<li class="row apart">
      <span>${endLink(node)} <span class="muted">${term(node.kind ?? "")}</span></span>
      <button aria-label="Expand ${node.name}" aria-disabled=${Boolean(node.isWhole)} @click=${() => choose(node.ref)}>
        ${node.isWhole ? "Expanded" : "Expand"}
      </button>
    </li>`;
  }

  function swatch(kind) {
    return html`<span><i style="background: ${picture.colorOf(kind)}"></i>${term(kind)}</span>`;
  }

  function draw() {
    const nodes = [...around.nodes.values()];
    const kinds = new Set(nodes.map((node) => node.kind).filter(Boolean));
    render(
      html`<div class="picture">
          ${picture.element}
          <div class="zoom">
            <button aria-label="Zoom in" @click=${() => picture.zoom(1.4)}>+</button>
            <button aria-label="Zoom out" @click=${() => picture.zoom(1 / 1.4)}>−</button>
            <button @click=${() => picture.fit()}>Fit</button>
          </div>
        </div>
        <div class="row small muted legend">${[...kinds].map(swatch)}</div>
        <p class="small muted" role="status">${extent(chosen, around.isFull)}</p>
        ${around.isFull ? warnings([FULL]) : nothing}
        <details class="small">
          <summary class="muted">The ${count(nodes.length, "node")} as a list</summary>
          <ul class="list nodes">${nodes.map(item)}</ul>
        </details>`,
      element,
    );
  }

  draw();
  return element;
}

function extent(node, isFull) {
  const shown = count(node.shown ?? 0, "neighbour");
  if (node.isWhole) return html`${endLink(node)} has ${shown}. Click a node to expand it.`;
  return html`Capped at ${shown} of ${endLink(node)}, which has more. ${isFull ? "" : "Click it to add some."}`;
}
