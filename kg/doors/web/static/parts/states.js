// What stands in for content that is on its way, absent or refused.
import { html, nothing, render } from "../shell/html.js";

export function loading(text = "Loading…") {
  return html`<p class="state loading" role="status">${text}</p>`;
}

export function empty(content) {
  return html`<p class="state empty">${content}</p>`;
}

export function failure(error, retry) {
  if (error.name === "AbortError") return nothing;
  if (!error.code) console.error(error); // It is the workbench's own fault, not a refusal.
  return html`<div class="notice bad" role="alert">
    <p>${error.message}</p>
    ${retry ? html`<button @click=${retry}>Try again</button>` : nothing}
  </div>`;
}

export function warnings(texts = []) {
  return texts.map((text) => html`<p class="notice warn">${text}</p>`);
}

/** An element that shows what `load` resolves to, so that the rest of the page need not wait for it. */
export function later(load) {
  const element = document.createElement("div");
  async function fill() {
    render(loading(), element);
    try {
      render(await load(), element);
    } catch (error) {
      render(failure(error, fill), element);
    }
  }
  fill();
  return element;
}
