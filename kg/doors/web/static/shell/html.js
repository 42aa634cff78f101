// Every value in one of these templates becomes text or an attribute's value, never markup.
export { html, nothing, render, svg } from "../vendor/lit-html/lit-html.js";

const sheets = new Map();

/** Resolves once the style sheet at this path under static/ applies. */
export function styleSheet(path) {
  if (!sheets.has(path)) {
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: `static/${path}` });
    sheets.set(path, new Promise((resolve) => (link.onload = link.onerror = resolve)));
    document.head.append(link);
  }
  return sheets.get(path);
}
