// Takes files one after another, and shows what became of each.
import { call } from "../../shell/api.js";
import { html, nothing, render } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { settings } from "../../shell/settings.js";
import { toast } from "../../parts/actions.js";
import { dropZone } from "../../parts/files.js";
import { empty, warnings } from "../../parts/states.js";
import { badge, bytes } from "../../parts/text.js";
import { conversionBadge } from "./originals.js";
import { NO_DIGESTS, send } from "./sending.js";

const POLL_MS = 700;

/** `changed()` is called when the lists may hold something new. */
export function uploader(scopes, { scope }, changed, signal) {
  const writable = scopes.filter(({ role }) => role !== "reader").map(({ name }) => name);
  if (!writable.length) return empty("You may not write to any scope. Ask an operator for the editor role.");
  const chosen = writable.includes(scope) ? scope : "personal";
  const target = { scope: writable.includes(chosen) ? chosen : writable[0], folder: "" };
  const uploads = new Uploads(changed, signal);
  return html`<div class="upload-target">
      <label class="field small">Into the scope
        <select @change=${(event) => (target.scope = event.target.value)}>
          ${writable.map((name) => html`<option value=${name} ?selected=${name === target.scope}>${name}</option>`)}
        </select>
      </label>
      <label class="field small">Folder for Markdown
        <input placeholder="None" @input=${(event) => (target.folder = event.target.value)} />
      </label>
    </div>
    ${dropZone("Drop files here, or choose them", (files) => uploads.take(files, { ...target }), { multiple: true })}
    <p class="small muted">
      Markdown becomes a document. Any other file, up to ${bytes(settings.limits.original_bytes)}, is kept as an original.
    </p>
    ${crypto.subtle ? nothing : warnings([NO_DIGESTS])} ${uploads.element}`;
}

class Uploads {
  element = Object.assign(document.createElement("div"), { className: "uploads", ariaLive: "polite" });
  #entries = [];
  #sending = Promise.resolve();
  #following = Promise.resolve();

  constructor(changed, signal) {
    Object.assign(this, { changed: () => signal.aborted || changed(), signal });
  }

  /** They are sent even if the user goes to another view meanwhile. */
  take(files, target) {
    const entries = files.map((file) => ({ name: file.name, outcome: "waiting", tone: "" }));
    this.#entries.unshift(...entries);
    this.#draw();
    this.#sending = this.#sending.then(async () => {
      for (const [index, file] of files.entries()) await this.#send(entries[index], file, target);
      this.changed();
      const converting = entries.filter((entry) => entry.job);
      if (converting.length) this.#following = this.#following.then(() => this.#follow(converting));
    });
  }

  async #send(entry, file, { scope, folder }) {
    this.#update(entry, { outcome: "sending…" });
    try {
      this.#update(entry, { tone: "good", ...(await send(file, scope, folder)) });
    } catch (error) {
      this.#update(entry, { outcome: "not added", tone: "bad", error: error.message });
      if (this.signal.aborted) toast(`${file.name}: ${error.message}`, "bad");
    }
  }

  /** One job at a time, so that a hundred files cause no more requests than one. */
  async #follow(entries) {
    for (const entry of entries) {
      await this.#watch(entry).catch((error) => this.#update(entry, { job: null, error: error.message }));
    }
    this.changed();
  }

  async #watch(entry) {
    for (;;) {
      const { state, progress, result, error } = await call("get", { ref: entry.job, scopes: ["*"] }, this.signal);
      if (state !== "queued" && state !== "running") {
        const conversion = state === "failed" ? "failed" : (result?.conversion ?? state);
        return this.#update(entry, { job: null, conversion, error });
      }
      this.#update(entry, { progress });
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  #update(entry, changes) {
    Object.assign(entry, changes);
    this.#draw();
  }

  #draw() {
    render(html`<ul class="list" aria-label="Uploads">${this.#entries.map(row)}</ul>`, this.element);
  }
}

function row({ name, address, outcome, tone, error, job, progress, conversion, warnings: remarks }) {
  const share = progress?.done ? progress.done / progress.total : nothing;
  const reading = html`<a class="small" href=${href("jobs")}>reading its text</a>
    <progress aria-label="Reading its text" value=${share}></progress>`;
  return html`<li>
    <div class="row">
      ${address ? html`<a href=${address}>${name}</a>` : html`<span>${name}</span>`} ${badge(outcome, tone)}
      ${job ? reading : conversion ? conversionBadge(conversion) : nothing}
    </div>
    ${error ? html`<p class="notice bad small" role="alert">${error}</p>` : nothing} ${warnings(remarks)}
  </li>`;
}
