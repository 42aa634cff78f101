// An item of each queue: why it is there, the records to judge, and what can be done about it.
import { html, nothing } from "../../shell/html.js";
import { forgetAction, mergeAction, promoteAction, retractAction } from "../../parts/corrections.js";
import { recordLink, sentence } from "../../parts/text.js";
import { connectAction, dismissAction, rewriteAction } from "./actions.js";
import { entityPanel, factPanel, notePanel, quotations } from "./panels.js";

export function duplicate(item) {
  const { keep, drop } = item.suggestion.arguments;
  const [first, second] = [keep, drop].map((ref) => item.entities.find((one) => one.ref === ref));
  const side = (one, other) => entityPanel(one, mergeAction(one, other, "Keep this one…"));
  return html`<h2>${first.name} <span class="muted">and</span> ${second.name}</h2>
    ${why(item)} ${sides([side(first, second), side(second, first)])}
    ${footer(dismissAction(item.ref, "Not the same…", "The two stay apart, and are not offered again."))}`;
}

export function contradiction(item) {
  const { facts = [], notes = [], entities = [] } = item;
  const remedies = (ref, label) => [retractAction(ref, label), forgetAction(ref, label)];
  return html`<h2>Which is true?</h2>
    ${why(item)}
    ${sides([
      ...facts.map((fact) => factPanel(fact, remedies(fact.ref, sentence(fact)))),
      ...notes.map((note) => notePanel(note, remedies(note.ref, note.name))),
      ...entities.map((entity) => entityPanel(entity, forgetAction(entity.ref, entity.name))),
    ])}
    ${footer(dismissAction(item.ref, "Leave both…", "Both stay as they are, and this pair is not offered again."))}`;
}

export function proposal(item) {
  const { ref, text, entities = [], facts = [] } = item;
  const panels = [...facts.map((fact) => factPanel(fact)), ...entities.map((entity) => entityPanel(entity))];
  return html`<h2>Proposed ${facts.length ? "fact" : entities.length ? "entity" : "note"}</h2>
    ${why(item)} ${sides(panels.length ? panels : [notePanel(item)])} ${quotations("Taken from", item.notes)}
    ${footer([
      promoteAction(ref, text),
      dismissAction(ref, "Dismiss…", "The proposal is turned down, and cannot be promoted later. Its history stays."),
      forgetAction(ref, text),
    ])}`;
}

export function unconnected(item) {
  const [first, second] = item.entities;
  return html`<h2>${first.name} <span class="muted">and</span> ${second.name}</h2>
    ${why(item)} ${sides(item.entities.map((entity) => entityPanel(entity)))} ${quotations("Mentioned in", item.notes)}
    ${footer([
      connectAction(first, second, item.suggestion.arguments.facts[0].predicate),
      dismissAction(item.ref, "Not connected…", "No fact is added, and this pair is not offered again."),
    ])}`;
}

export function staleSummary(item) {
  const [summary, subject] = item.refs;
  const today = subject.startsWith("entities/") ? html` · ${recordLink(subject, "Its subject today")}` : nothing;
  return html`<h2>${item.reason}</h2>
    <blockquote class="as-written">${item.text}</blockquote>
    <p class="small">${recordLink(summary, "Open the summary")}${today}</p>
    ${footer([
      rewriteAction(item.suggestion.arguments.ref, item.text),
      dismissAction(item.ref, "Dismiss…", "The summary is no longer shown or recalled."),
    ])}`;
}

function why({ reason }) {
  const [, mark, rest] = reason.match(/^(facts\/\w+)( .*)/s) ?? []; // A bare ref tells a person nothing.
  return html`<p class="muted">${mark ? html`${recordLink(mark, "A fact")}${rest}` : reason}</p>`;
}

function sides(panels) {
  return panels.length ? html`<div class="sides">${panels}</div>` : nothing;
}

function footer(actions) {
  return html`<footer class="row">${actions}</footer>`;
}
