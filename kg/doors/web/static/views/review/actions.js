// The ways to settle an item that only the queues have.
import { call } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { action, ask } from "../../parts/actions.js";
import { given, outcome, quoted, reasonField } from "../../parts/corrections.js";

export function dismissAction(ref, text, consequence) {
  return action(text, async () => {
    const body = html`<p>${consequence} This is final.</p>${reasonField("For whoever wonders later")}`;
    const answer = await ask({ title: "Dismiss this item?", body, confirm: "Dismiss" });
    return answer && outcome("Dismissed.", await call("dismiss", { ref, ...given(answer) }));
  });
}

export function connectAction(first, second, suggested) {
  return action("Add a fact…", async () => {
    const { scopes } = await call("list_scopes");
    const body = connection(first, second, suggested, scopes.filter(({ role }) => role !== "reader"));
    const title = `How are ${quoted(first.name)} and ${quoted(second.name)} related?`;
    const answer = await ask({ title, body, confirm: "Add the fact" });
    if (!answer) return;
    const [subject, object] = answer.direction === "forward" ? [first, second] : [second, first];
    const facts = [{ subject: subject.ref, predicate: answer.predicate, object: object.ref }];
    return outcome("Added the fact.", await call("remember", { facts, scope: answer.scope }));
  });
}

function connection(first, second, suggested, scopes) {
  const option = ({ name }) => html`<option value=${name} ?selected=${name === "personal"}>${name}</option>`;
  const choice = html`<label class="field">Scope <select name="scope">${scopes.map(option)}</select></label>`;
  return html`<label class="field">Direction
      <select name="direction">
        <option value="forward">${first.name} → ${second.name}</option>
        <option value="backward">${second.name} → ${first.name}</option>
      </select>
    </label>
    <label class="field">
      <span>Predicate <span class="muted">(such as works_at or depends_on)</span></span>
      <input name="predicate" required autocomplete="off" .value=${suggested} />
    </label>
    ${scopes.length > 1 ? choice : nothing}`;
}

export function rewriteAction(ref, former) {
  return action("Rewrite…", async () => {
    const body = html`<label class="field">Summary
      <textarea name="text" rows="7" required .value=${former}></textarea>
    </label>`;
    const answer = await ask({ title: "Rewrite the summary", body, confirm: "Save" });
    return answer && outcome("Saved the summary.", await call("set_summary", { ref, text: answer.text }));
  });
}
