// A note: its words, and the facts that came with it.
import { html, nothing } from "../../shell/html.js";
import { card, fields } from "../../parts/layout.js";
import { clipped, endLink, moment, outsideLink, value } from "../../parts/text.js";
import { columns, corrections, heading, lines, origin } from "./frame.js";
import { history } from "./history.js";
import { matchingFacts, recordList } from "./rows.js";

export function note(record, signal) {
  const { ref, title, author, text, derived } = record;
  const successors = [...new Set([record.replaced_by, record.superseded_by].flat().filter(Boolean))];
  const actions = corrections(record, title ?? clipped(text, 80));
  const name = title ?? (author ? `A note by ${author}` : "A note");
  return html`${heading(record, name, { lead: record.summary, actions })}
    ${columns(
      [
        html`<div class="card as-written">${text}</div>`,
        successors.length ? card("Replaced by", recordList(successors, "", signal)) : nothing,
        derived.length ? card("Facts stated with it", recordList(derived, "", signal)) : nothing,
        record.facts.length ? card("Links", matchingFacts({ entity: ref }, ref, "", signal)) : nothing,
        card("History", history(ref, signal)),
      ],
      card("Details", details(record)),
    )}`;
}

function details(record) {
  return fields([
    ["Author", record.author],
    ["Observed", moment(record.observed_at)],
    ["Conversation", record.conversation],
    ["Session", record.session],
    ["From", record.source && outsideLink(record.source)],
    ["Mentions", lines(record.mentions.map(endLink))],
    ["Holds until", moment(record.valid_until ?? record.expires_at)],
    ["Reason", record.reason],
    ["Files", lines(Object.keys(record.anchors ?? {}))],
    ...Object.entries(record.metadata).map(([name, content]) => [name, value(content)]),
    ...origin(record),
  ]);
}
