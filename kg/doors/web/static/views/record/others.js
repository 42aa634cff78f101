// An original, and every type of record that has no page of its own: its fields, in words.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { href } from "../../shell/place.js";
import { originalDownload } from "../../parts/files.js";
import { card, fields } from "../../parts/layout.js";
import { paged } from "../../parts/paged.js";
import {
  bytes, capitalized, clipped, isRef, moment, outsideLink, recordLink, value, words,
} from "../../parts/text.js";
import { columns, corrections, forgetAndLeave, heading, lines, origin } from "./frame.js";
import { history } from "./history.js";
import { recordList } from "./rows.js";

const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
const SHOWN_ELSEWHERE = ["type", "ref", "iri", "scope", "trust", "provenance", "turns", "next_cursor"];
const LEADS = {
  tombstone: "A record was forgotten. This is all that is left of it.",
  source: "Where something came from. kg has not checked what the source says.",
  dismissal: "Someone reviewed this and chose to leave it as it is.",
};
const LINKS = { subject: "About", sources: "It rests on", corrects: "It corrects", document: "A revision of" };
const FORGETTABLE = ["source", "pin", "insight", "summary", "query", "session"];
const ELSEWHERE = {
  job: () => ["All jobs", href("jobs")],
  query: ({ query }) => ["Open in the editor", href("sparql", { query })],
  revision: ({ document }) => ["Read the document", href("documents", { ref: document })],
};

export function original(record, signal) {
  const { ref, filename, revisions } = record;
  const actions = [originalDownload(record, "primary"), corrections(record, filename)];
  const details = fields([
    ["Type", record.media_type],
    ["Size", bytes(record.size)],
    ["From", record.uri && outsideLink(record.uri)],
    ["Conversion", [words(record.conversion), record.conversion_error].filter(Boolean).join(": ")],
    ["Revisions", revisions.length > 1 ? lines(revisions.map((one, place) => revision(one, place + 1, ref))) : null],
    ["SHA-256", html`<code>${record.sha256}</code>`],
    ...origin(record),
  ]);
  return html`${heading(record, filename, { lead: "A file, kept exactly as it was given.", actions })}
    ${columns(
      [
        card("Its text", recordList(record.text_notes, "No text has been read from it.", signal)),
        card("History", history(ref, signal)),
      ],
      card("Details", details),
    )}`;
}

function revision(ref, number, own) {
  return ref === own ? `Revision ${number}, this one` : recordLink(ref, `Revision ${number}`);
}

export function other(record, signal) {
  const { ref, type } = record;
  const title = clipped(record.name ?? record.label ?? (type === "session" ? record.session : capitalized(type)), 120);
  const [label, address] = ELSEWHERE[type]?.(record) ?? [];
  const actions = [
    address ? html`<a class="button" href=${address}>${label}</a>` : nothing,
    FORGETTABLE.includes(type) ? forgetAndLeave(ref, record.text ?? title) : nothing,
  ];
  const own = Object.entries(record).filter(([name]) => !SHOWN_ELSEWHERE.includes(name));
  const linked = ([name, refs]) => card(LINKS[name], recordList([refs].flat(), "Nothing.", signal));
  return html`${heading(record, title, { lead: LEADS[type], actions })}
    ${columns(
      [
        card("Details", described(own.filter((field) => !isLink(field)))),
        own.filter(isLink).map(linked),
        record.turns ? card("Turns", turns(ref, signal)) : nothing,
      ],
      [card("Origin", fields(origin(record))), record.provenance ? card("History", history(ref, signal)) : nothing],
    )}`;
}

function isLink([name, content]) {
  return Object.hasOwn(LINKS, name) && [content].flat().every(isRef);
}

function turns(ref, signal) {
  const load = (cursor) => read("get", { ref, cursor }, signal);
  const turn = (one) => html`<li>${recordLink(one.ref, one.role)}<p class="as-written">${one.text}</p></li>`;
  const show = (all) => html`<ol class="list">${all.map(turn)}</ol>`;
  return paged({ load, field: "turns", none: "It has none.", show });
}

function described(entries) {
  return fields(entries.map(([name, content]) => [capitalized(words(name)), anyValue(content)]));
}

function anyValue(content) {
  if (content === null) return nothing;
  if (Array.isArray(content)) return lines(content.map(anyValue));
  if (typeof content === "object") return html`<div class="nested">${described(Object.entries(content))}</div>`;
  if (typeof content === "boolean") return content ? "yes" : "no";
  if (isRef(content)) return recordLink(content);
  if (TIME.test(content)) return moment(content);
  return html`<span class="as-written">${/\s/.test(content) ? content : outsideLink(value(content))}</span>`;
}
