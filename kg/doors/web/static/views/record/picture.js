// The drawing of an entity's surroundings, by Cytoscape.js.
import cytoscape from "../../vendor/cytoscape/cytoscape.esm.min.mjs";
import { words } from "../../parts/text.js";
import { clipped } from "./frame.js";

const COLORS = ["#4a86e8", "#e8913a", "#35a882", "#a672dd", "#e06b8b", "#35aec7", "#b5a532", "#a9795b"];
const PADDING = 16;
const REACH = 150;
const LARGEST_FIT = 1.1;

export class Picture {
  element = Object.assign(document.createElement("div"), { role: "img", ariaLabel: "The graph. A list follows it." });
  #kinds = [];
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
    this.#cy.on("mouseover mouseout", "node", ({ type }) => this.element.classList.toggle("over", type === "mouseover"));
    this.update(this.#around.centre.ref);
  }

  colorOf(kind) {
    if (!this.#kinds.includes(kind)) this.#kinds.push(kind);
    return COLORS[this.#kinds.indexOf(kind) % COLORS.length];
  }

  update(chosen) {
    const cy = this.#cy;
    if (!cy) return;
    const { centre, nodes, links } = this.#around;
    const isFirst = cy.nodes().empty();
    if (isFirst) this.#add(centre, { x: 0, y: 0 }).addClass("centre");
    const added = [...nodes.values()].filter(({ ref }) => cy.$id(ref).empty());
    added.forEach((node, place) => this.#add(node, onRing(cy.$id(node.from).position(), place, added.length)));
    for (const [id, { subject, predicate, object, trust }] of links) {
      const data = { id, source: subject.ref, target: object.ref, label: clipped(words(predicate), 24) };
      if (cy.$id(id).empty()) cy.add({ data, classes: trust });
    }
    cy.nodes().removeClass("chosen").$id(chosen).addClass("chosen");
    if (!added.length) return;
    const forces = { idealEdgeLength: () => 90, nodeRepulsion: () => 40_000, nodeDimensionsIncludeLabels: true };
    if (!isFirst) cy.layout({ name: "cose", animate: false, fit: false, numIter: 400, ...forces }).run();
    this.fit();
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

/** The ring is wider than high, as the picture and its labels are. */
function onRing({ x, y }, place, total) {
  const angle = (2 * Math.PI * (place + 0.25)) / total;
  const reach = REACH * Math.max(1, total / 12);
  return { x: x + 1.7 * reach * Math.cos(angle), y: y + reach * Math.sin(angle) };
}

/** A canvas knows no CSS variables, so the theme's colours are read from the element. */
function styles(element) {
  const { color: text, backgroundColor: page, outlineColor: muted, fontFamily } = getComputedStyle(element);
  const label = {
    label: "data(label)",
    "font-family": fontFamily.replaceAll('"', ""),
    "text-background-color": page,
    "text-background-opacity": 0.9,
    "text-background-padding": 2,
    "min-zoomed-font-size": 5,
  };
  const node = {
    width: 24,
    height: 24,
    "background-color": "data(color)",
    color: text,
    "font-size": 13,
    "text-valign": "bottom",
    "text-margin-y": 5,
    "text-wrap": "wrap",
    "text-max-width": 120,
  };
  const edge = {
    width: 1.2,
    "curve-style": "bezier",
    "line-color": muted,
    "line-opacity": 0.55,
    "target-arrow-color": muted,
    "target-arrow-shape": "triangle",
    color: muted,
    "font-size": 11,
    "text-rotation": "autorotate",
  };
  return [
    { selector: "node", style: { ...label, ...node } },
    { selector: "edge", style: { ...label, ...edge } },
    { selector: ".centre", style: { width: 38, height: 38, "font-weight": "bold" } },
    { selector: ".chosen", style: { "outline-width": 5, "outline-color": "data(color)", "outline-opacity": 0.3 } },
    { selector: ".proposed", style: { "line-style": "dashed" } },
  ];
}
