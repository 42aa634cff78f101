// Shows the view that the address names, again whenever the address or the memory changes.
import { showBar } from "./shell/bar.js";
import { showClocks } from "./shell/clocks.js";
import { html, nothing, render } from "./shell/html.js";
import { onRefresh, place } from "./shell/place.js";
import { needsSignIn, startSession } from "./shell/session.js";
import { failure, loading } from "./parts/states.js";

// A view is the default export of views/<name>.js. Any other address is a record's ref or IRI.
const VIEWS = {
  search: { label: "Search", hasClocks: true },
  documents: { label: "Documents", hasClocks: true },
  sparql: { label: "SPARQL", hasClocks: true },
  ontology: { label: "Ontology", hasClocks: true },
  review: { label: "Review", hasClocks: true },
  jobs: { label: "Jobs", hasClocks: false },
  status: { label: "Status", hasClocks: false },
};
const PATIENCE_MS = 150;

const main = document.getElementById("view");
let leaving = new AbortController();
let shownPath = null;

function viewName(path) {
  if (needsSignIn()) return "sign-in";
  return Object.hasOwn(VIEWS, path || "search") ? path || "search" : "record";
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { path, parameters } = place();
  const name = viewName(path);
  showBar(name === "sign-in" ? {} : VIEWS, name);
  showClocks(name === "record" || Boolean(VIEWS[name]?.hasClocks));
  main.ariaBusy = "true";
  const waiting = setTimeout(() => signal.aborted || replaceContent(loading()), PATIENCE_MS);
  let content;
  try {
    const view = await import(`./views/${name}.js`);
    content = await view.default({ path, parameters, signal });
  } catch (error) {
    content = html`<h1>This cannot be shown</h1>${failure(error, show)}`;
  }
  clearTimeout(waiting);
  if (signal.aborted) return;
  replaceContent(content);
  main.ariaBusy = "false";
  document.title = `${main.querySelector("h1")?.textContent.trim() ?? "Workbench"} · kg`;
  arrive(path);
}

// Reusing the last page's fields would keep what was typed into them.
function replaceContent(content) {
  render(nothing, main);
  render(content, main);
}

function arrive(path) {
  if (path !== shownPath) scrollTo(0, 0);
  const focusIsLost = document.activeElement === document.body;
  if (path !== shownPath || focusIsLost) {
    (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  }
  shownPath = path;
}

document.getElementById("skip").addEventListener("click", () => main.focus());
try {
  await startSession();
  addEventListener("hashchange", show);
  onRefresh(show);
  show();
} catch (error) {
  render(failure(error, () => location.reload()), main);
}
