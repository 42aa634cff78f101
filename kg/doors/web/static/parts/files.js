// Files on their way into the browser, and out of it.
import { request } from "../shell/api.js";
import { html, nothing } from "../shell/html.js";
import { isInThePast } from "../shell/place.js";
import { whileBusy } from "./actions.js";

/** `take(files)` gets those that are dropped on it or chosen through it. */
export function dropZone(label, take, { multiple = false, accept = nothing } = {}) {
  const isOff = isInThePast();
  function hover(event) {
    event.preventDefault();
    event.currentTarget.classList.toggle("over", event.type === "dragover" && !isOff);
  }
  function drop(event) {
    hover(event);
    if (!isOff && event.dataTransfer.files.length) take([...event.dataTransfer.files]);
  }
  function choose({ target: input }) {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  }
  return html`<label class="drop" @dragover=${hover} @dragleave=${hover} @drop=${drop}>
    <input class="unseen" type="file" accept=${accept} ?multiple=${multiple} ?disabled=${isOff} @change=${choose} />
    ${isOff ? "Go back to now to add files." : label}
  </label>`;
}

export function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Not a link, which would go without the user's token. */
export function originalDownload({ ref, filename }, tone = "") {
  const click = whileBusy(async () => save(await (await request(`api/v1/${ref}/content`)).blob(), filename));
  return html`<button class=${tone} aria-label="Download ${filename}" @click=${click}>Download</button>`;
}

/** Whatever its type was, a browser that opened it would only offer to save it. */
export function save(content, filename) {
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: url, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
