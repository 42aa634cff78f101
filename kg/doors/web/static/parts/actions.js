// Buttons that change the memory, the questions before them and the word after.
import { html, nothing, render } from "../shell/html.js";
import { isInThePast, refresh } from "../shell/place.js";

const TOAST_MS = 6000;

/**
 * `run` resolves to a sentence on what it did, after which the page is shown anew, or to nothing if the user
 * backed out. `tone` is "primary" or "danger". A change is made to the present, so it is off at another time.
 */
export function action(label, run, tone = "") {
  const click = whileBusy(async () => {
    const outcome = await run();
    if (!outcome) return;
    toast(outcome);
    refresh();
  });
  const isOff = isInThePast();
  return html`<button class=${tone} ?disabled=${isOff} title=${isOff ? "Go back to now to change anything" : nothing} @click=${click}>
    ${label}
  </button>`;
}

/** A click handler. Its button takes no second click until `run` ends, and a failure becomes a toast. */
export function whileBusy(run) {
  return async ({ currentTarget: button }) => {
    if (button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    try {
      await run();
    } catch (error) {
      toast(error.message, "bad");
    }
    button.ariaBusy = "false";
  };
}

/** A bad one stays until it is closed. */
export function toast(text, tone = "good") {
  const element = Object.assign(document.createElement("div"), { className: `notice ${tone}` });
  render(html`<p>${text}</p><button class="quiet" aria-label="Close" @click=${() => element.remove()}>✕</button>`, element);
  document.getElementById("toasts").append(element);
  if (tone !== "bad") setTimeout(() => element.remove(), TOAST_MS);
}

/** Resolves to the values of the named fields in `body`, or to null if the user backs out. */
export function ask({ title, body, confirm, tone = "primary" }) {
  const dialog = document.createElement("dialog");
  const close = () => dialog.close();
  let answer = null;
  function submit(event) {
    event.preventDefault();
    answer = Object.fromEntries(new FormData(event.target));
    close();
  }
  dialog.ariaLabel = title;
  render(
    html`<form @submit=${submit}>
      <h2>${title}</h2>
      ${body}
      <footer class="row">
        <button type="button" ?autofocus=${tone === "danger"} @click=${close}>Cancel</button>
        <button class=${tone}>${confirm}</button>
      </footer>
    </form>`,
    dialog,
  );
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", close, { once: true });
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(answer);
    }),
  );
}
