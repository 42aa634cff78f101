// One file on its way to the server. It resolves to {outcome, tone?, address?, warnings?, conversion?, job?}.
import { call, request } from "../../shell/api.js";
import { html } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { settings } from "../../shell/settings.js";
import { ask } from "../../parts/actions.js";
import { base64Of } from "../../parts/files.js";
import { bytes } from "../../parts/text.js";

export const NO_DIGESTS =
  "Only Markdown can be added from this address. Other files need a checksum, which a browser computes only " +
  "over https or on localhost. Open the workbench that way, or use kg remember --file.";
const MARKDOWN = /\.(md|markdown)$/i;
const DOCUMENT_OUTCOMES = { created: "added as a document", updated: "new revision", unchanged: "already here" };

export async function send(file, scope, folder) {
  const most = settings.limits.original_bytes; // Checked here too, so that a huge file is never read.
  if (file.size > most) throw new Error(`A file may have at most ${bytes(most)}. Split this one.`);
  if (!MARKDOWN.test(file.name)) return keepOriginal(file, scope);
  const folders = folder.split("/").map((part) => part.trim()).filter(Boolean);
  return importDocument(file, scope, [...folders, file.name].join("/"));
}

function unreadable() {
  throw new Error("The browser cannot read this. If it is a folder, drop the files in it, or use kg import.");
}

async function importDocument(file, scope, path) {
  const documents = [{ path, content_base64: await base64Of(file).catch(unreadable) }];
  async function bringIn(options) {
    const reply = await call("import_documents", { documents, scope, ...options });
    if (reply.documents.skipped) throw new Error(reply.warnings.join("\n"));
    return { outcome: Object.keys(reply.documents).find((name) => reply.documents[name]), warnings: reply.warnings };
  }
  const overwrite = (await bringIn({ overwrite: true, dry_run: true })).outcome === "updated";
  if (overwrite && !(await mayReplace(path, scope))) return { outcome: "not replaced", tone: "" };
  const { outcome, warnings } = await bringIn({ overwrite });
  const { ref } = await call("read_document", { path, scopes: [scope] });
  return { outcome: DOCUMENT_OUTCOMES[outcome], address: href("documents", { ref }), warnings };
}

function mayReplace(path, scope) {
  return ask({
    title: "Replace this document?",
    body: html`<p><code>${path}</code> in ${scope} has another text. That text will stay as an earlier revision.</p>`,
    confirm: "Replace",
  });
}

async function keepOriginal(file, scope) {
  if (!crypto.subtle) throw new Error(NO_DIGESTS);
  const body = await file.arrayBuffer().catch(unreadable);
  if (!body.byteLength) throw new Error("This file is empty, so there is nothing to keep.");
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
  const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const { ticket } = await call("preserve", { scope, upload: { filename: file.name, size: body.byteLength, sha256 } });
  // Not upload_url, whose host may not be the one that this page came from.
  const kept = await (await request(`uploads/${ticket}`, { method: "PUT", body })).json();
  const outcome = kept.outcome === "created" ? "kept as an original" : "already here";
  // The reply's warning on a type that is not converted asks for an argument. The conversion says as much.
  const warnings = kept.conversion === "unsupported" ? [] : kept.warnings;
  return { outcome, address: href(kept.ref), warnings, conversion: kept.conversion, job: kept.job };
}
