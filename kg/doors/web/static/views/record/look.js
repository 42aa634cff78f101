// How the nodes and links of the graph picture look.

/** A canvas knows no CSS variables, so the theme's colours are read from the element. */
export function styles(element) {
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
