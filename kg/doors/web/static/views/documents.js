// The Markdown documents and the kept files, and the way to add more. With `ref`, one document.
import { call } from "../shell/api.js";
import { html, render, styleSheet } from "../shell/html.js";
import { documentList, filters } from "./documents/list.js";
import { originalList } from "./documents/originals.js";
import { uploader } from "./documents/upload.js";

export default async function documents({ parameters, signal }) {
  await styleSheet("styles/documents.css");
  if (parameters.ref) return (await import("./documents/page.js")).documentPage(parameters, signal);
  const { scopes } = await call("list_scopes", {}, signal);
  const [listed, kept] = [document.createElement("div"), document.createElement("div")];
  function showLists() {
    render(documentList(parameters, signal), listed);
    render(originalList(parameters, signal), kept);
  }
  showLists();
  return html`<h1>Documents</h1>
    <p class="lead">Markdown pages that link to each other and to the graph, and other files kept as they came.</p>
    <div class="columns">
      <section class="card" aria-label="Markdown documents">${filters(parameters, scopes)}${listed}</section>
      <div class="stack">
        <section class="card"><h2>Add files</h2>${uploader(scopes, parameters, showLists, signal)}</section>
        <section class="card"><h2>Originals</h2>${kept}</section>
      </div>
    </div>`;
}
