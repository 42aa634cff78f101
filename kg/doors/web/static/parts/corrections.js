// The buttons that correct a record, wherever it is shown. `label` is the record in words.
import { call } from "../shell/api.js";
import { html, nothing, styleSheet } from "../shell/html.js";
import { action, ask } from "./actions.js";
import { badge, clipped, count, scopeBadge } from "./text.js";

const LABEL_CHARACTERS = 80;
const TYPES = { entities: "entity", summaries: "summary", entries: "entry", queries: "query" };

export function quoted(label) {
  return `“${clipped(label, LABEL_CHARACTERS)}”`;
}

/** What a write did, with what the server has to add. */
export function outcome(sentence, { warnings = [] }) {
  return [sentence, ...warnings].join("\n");
}

export function reasonField(hint) {
  return html`<label class="field">
    <span>Reason <span class="muted">(optional)</span></span>
    <input name="reason" autocomplete="off" placeholder=${hint} />
  </label>`;
}

/** The fields of a form that were filled in. */
export function given(fields) {
  return Object.fromEntries(Object.entries(fields).filter(([, text]) => text.trim()));
}

export function promoteAction(ref, label) {
  return action("Promote", async () => {
    const reply = await call("promote", { ref });
    const ended = reply.superseded.length ? ` It ends ${count(reply.superseded.length, "other value")}.` : "";
    return outcome(`${quoted(label)} is now asserted.${ended}`, reply);
  });
}

export function mergeAction(keep, drop, text = "Merge…") {
  return action(text, async () => {
    const body = html`<p>
        ${quoted(keep.name)} stays and takes over the facts of ${quoted(drop.name)}, whose name will lead to it.
      </p>
      <p class="muted">The operation <code>unmerge</code> parts them again.</p>`;
    const title = `Merge ${quoted(drop.name)} into ${quoted(keep.name)}?`;
    if (!(await ask({ title, body, confirm: "Merge" }))) return;
    const reply = await call("merge", { keep: keep.ref, drop: drop.ref });
    return outcome(`Merged ${quoted(drop.name)} into ${quoted(keep.name)}.`, reply);
  });
}

export function retractAction(ref, label) {
  return action("Retract…", async () => {
    const answer = await ask({ title: `Retract ${quoted(label)}?`, body: retraction(), confirm: "Retract" });
    if (!answer) return;
    const { how, ...details } = given(answer);
    const reply = await call("retract", { ref, wrong: how === "wrong", ...details });
    return outcome(reply.found ? `Retracted ${quoted(label)}.` : "It had already ended by then.", reply);
  });
}

function retraction() {
  const choose = ({ target }) => (target.form.elements.valid_until.disabled = target.value === "wrong");
  return html`<p class="muted">Its history stays, so you can still see what was believed before.</p>
    <div @change=${choose}>
      <p><label><input type="radio" name="how" value="ended" checked /> It was true, and has ended</label></p>
      <p><label><input type="radio" name="how" value="wrong" /> It was never true</label></p>
    </div>
    <label class="field">
      <span>Ended on <span class="muted">(UTC; if empty, it ends now)</span></span>
      <input type="date" name="valid_until" max="9999-12-31" />
    </label>
    ${reasonField("Kept with the record")}`;
}

/** `afterwards()` runs once it is gone, for a page that cannot stay without it. */
export function forgetAction(ref, label, afterwards) {
  async function forget() {
    const [plan] = await Promise.all([
      call("forget", { ref, cascade: true, dry_run: true }),
      styleSheet("styles/corrections.css"),
    ]);
    if (!plan.found) return "It is already gone.";
    const title = `Forget ${quoted(label)}?`;
    const answer = await ask({ title, body: consequences(plan), confirm: "Forget for good", tone: "danger" });
    if (!answer) return;
    // An entity that was shown with no facts is refused if it has gained some since.
    const cascade = Boolean(plan.more_erased) || plan.erased.some((one) => one.startsWith("facts/"));
    const reply = await call("forget", { ref, cascade, ...given(answer) });
    afterwards?.();
    return outcome(reply.found ? `Erased ${count(total(reply), "record")}.` : "It is already gone.", reply);
  }
  return action("Forget…", forget, "danger");
}

function total({ erased, more_erased: more = 0 }) {
  return erased.length + more;
}

function consequences(plan) {
  const { names, erased, remaining, shared_copies: copies = [] } = plan;
  const rows = (refs) => refs.map((ref) => row(ref, names[ref]));
  const copy = ({ ref, scope }) => row(ref, names[ref], scope);
  const capped = (shown, more) =>
    html`<p class="more">Showing the first ${count(shown)} of ${count(shown + more)}.</p>`;
  const group = (heading, items, more) => html`<h3>${heading}</h3>
    <ul class="list small consequences" tabindex="0" aria-label=${heading}>${items}</ul>
    ${more ? capped(items.length, more) : nothing}`;
  return html`<div class="notice bad">
      This cannot be undone. It is erased from every past too, and so is whatever quotes it in scopes that you cannot edit.
    </div>
    ${group(`${count(total(plan), "record")} will be erased`, rows(erased), plan.more_erased)}
    ${copies.length ? group("Shared copies stay", copies.map(copy), plan.more_shared_copies) : nothing}
    ${remaining.length ? group("These stay, and may say the same", rows(remaining), plan.more_remaining) : nothing}
    ${reasonField("It is kept, so do not repeat what you erase")}`;
}

function row(ref, name, scope) {
  const [collection] = ref.split("/");
  const type = TYPES[collection] ?? collection.replace(/s$/, "");
  return html`<li>${badge(type, "accent")} ${name ?? ref} ${scopeBadge(scope)}</li>`;
}
