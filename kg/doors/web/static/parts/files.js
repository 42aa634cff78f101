// Files on their way into the browser, and out of it.
import { html, nothing } from "../shell/html.js";
import { isInThePast } from "../shell/place.js";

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

/** Whatever its type was, a browser that opened it would only offer to save it. */
export function save(content, filename) {
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: url, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
