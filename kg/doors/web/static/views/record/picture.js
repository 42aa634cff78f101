// The drawing of an entity's surroundings, by Cytoscape.js.
import cytoscape from "../../vendor/cytoscape/cytoscape.esm.min.mjs";
import { clipped, term } from "../../parts/text.js";
import { styles } from "./look.js";

const COLORS = ["#4a86e8", "#e8913a", "#35a882", "#a672dd", "#e06b8b", "#35aec7", "#b5a532", "#a9795b"];
const PADDING = 16;
const REACH = 150;
const TILT = 0.2;
const AREA_PER_NODE = 20_000;
const SMALLEST_READABLE = 0.55;
const LARGEST_FIT = 1.1;
const kindsMet = []; // Kept from page to page, so that a kind keeps its colour as time moves.

export class Picture {
  element = Object.assign(document.createElement("div"), { role: "img", ariaLabel: "The graph. A list follows it." });
  #around;
  #cy;

  constructor(around, choose, signal) {
    this.#around = around;
    if (signal.aborted) return;
    // Cytoscape needs the element's size, which it has only once it is in the page.
    const sizes = new ResizeObserver(() => (this.#cy ? this.fit() : this.element.isConnected && this.#start(choose)));
    sizes.observe(this.element);
    addEventListener("themechange", () => this.#cy?.style(styles(this.element)), { signal });
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      this.#cy?.destroy();
      this.#cy = undefined;
    });
  }

  #start(choose) {
    // The wheel is left to scroll the page.
    const options = { userZoomingEnabled: false, boxSelectionEnabled: false, autounselectify: true, maxZoom: 4 };
    this.#cy = cytoscape({ container: this.element, style: styles(this.element), ...options });
    this.#cy.on("tap", "node", ({ target }) => choose(target.id()));
    this.#cy.on("mouseover mouseout", "node", ({ type }) => {
      this.element.classList.toggle("over", type === "mouseover");
    });
    this.update(this.#around.centre.ref);
  }

  colorOf(kind) {
    if (!kindsMet.includes(kind)) kindsMet.push(kind);
    return COLORS[kindsMet.indexOf(kind) % COLORS.length];
  }

  update(chosen) {
    const cy = this.#cy;
    if (!cy) return;
    const { centre, nodes, links } = this.#around;
    const isFirst = cy.nodes().empty();
    if (isFirst) this.#add(centre, { x: 0, y: 0 }).addClass("centre");
    const added = [...nodes.values()].filter(({ ref }) => cy.$id(ref).empty());
    const stretch = Math.min(cy.width() / cy.height(), 1.7);
    for (const [place, node] of added.entries()) {
      this.#add(node, onRing(cy.$id(node.from).position(), place, added.length, stretch));
    }
    for (const [id, { subject, predicate, object, trust }] of links) {
      const data = { id, source: subject.ref, target: object.ref, label: clipped(term(predicate), 24) };
      if (cy.$id(id).empty()) cy.add({ data, classes: trust });
    }
    cy.nodes().removeClass("chosen").$id(chosen).addClass("chosen");
    if (!added.length) return;
    if (!isFirst) this.#spread();
    this.fit();
    if (cy.zoom() < SMALLEST_READABLE) cy.zoom(SMALLEST_READABLE).center(cy.$id(chosen));
  }

  /** Over an area of the picture's own shape, which grows with the number of nodes. */
  #spread() {
    const [width, height] = [this.#cy.width(), this.#cy.height()];
    const scale = Math.max(0.9, Math.sqrt((this.#cy.nodes().length * AREA_PER_NODE) / (width * height)));
    const boundingBox = { x1: 0, y1: 0, w: scale * width, h: scale * height };
    const forces = { idealEdgeLength: () => 90, nodeRepulsion: () => 40_000, nodeDimensionsIncludeLabels: true };
    this.#cy.layout({ name: "cose", animate: false, fit: false, numIter: 400, boundingBox, ...forces }).run();
  }

  #add({ ref, name, kind }, position) {
    return this.#cy.add({ data: { id: ref, label: clipped(name, 36), color: this.colorOf(kind) }, position });
  }

  fit() {
    this.#cy?.resize().fit(undefined, PADDING);
    if (this.#cy?.zoom() > LARGEST_FIT) this.#cy.zoom(LARGEST_FIT).center();
  }

  zoom(factor) {
    const middle = { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 };
    this.#cy?.zoom({ level: this.#cy.zoom() * factor, renderedPosition: middle });
  }
}

/** `stretch` is how much wider than high the ring is. */
function onRing({ x, y }, place, total, stretch) {
  const angle = TILT + (2 * Math.PI * place) / total;
  const reach = REACH * Math.max(1, total / 12);
  return { x: x + stretch * reach * Math.cos(angle), y: y + reach * Math.sin(angle) };
}
