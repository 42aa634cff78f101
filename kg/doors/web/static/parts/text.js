// Values as people read them. Times are in UTC, as in every reply.
import { html, nothing } from "../shell/html.js";
import { href } from "../shell/place.js";

const MIDNIGHT = /T00:00:00(\.0+)?Z$/;
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** `count(2, "entity", "entities")` is "2 entities". */
export function count(number, noun, plural = `${noun}s`) {
  const digits = number.toLocaleString("en");
  return noun ? `${digits} ${number === 1 ? noun : plural}` : digits;
}

export function bytes(number) {
  const power = Math.min(Math.floor(Math.log2(number || 1) / 10), BYTE_UNITS.length - 1);
  return `${(number / 1024 ** power).toFixed(power ? 1 : 0)} ${BYTE_UNITS[power]}`;
}

export function day(iso) {
  return iso ? html`<time datetime=${iso} title=${iso}>${iso.slice(0, 10)}</time>` : nothing;
}

/** With the time of day, unless it is midnight. */
export function moment(iso) {
  if (!iso || MIDNIGHT.test(iso)) return day(iso);
  return html`<time datetime=${iso} title=${iso}>${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC</time>`;
}

export function period({ valid_from: from, valid_until: until }) {
  if (from && until) return html`${day(from)} to ${day(until)}`;
  if (from) return html`since ${day(from)}`;
  return until ? html`until ${day(until)}` : nothing;
}

/** Of any JSON type. */
export function value(content) {
  return typeof content === "string" ? content : JSON.stringify(content);
}

/** `works_at` as "works at". */
export function words(name) {
  return name.replaceAll("_", " ");
}

export function capitalized(text) {
  return text.replace(/^./, (letter) => letter.toUpperCase());
}

/** A kind or a predicate in words. One that nothing defines has only its IRI, whose last part must do. */
export function term(name) {
  return words(name.match(/[^#/]+$/)?.[0] ?? name);
}

export function clipped(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

export function objectText(fact) {
  return fact.object?.name ?? value(fact.value);
}

export function sentence(fact) {
  return `${fact.subject.name} ${term(fact.predicate)} ${objectText(fact)}`;
}

export function isRef(text) {
  return /^(commits\/\d+|[a-z_]+\/[0-9A-Z]{26})$/.test(text);
}

export function recordLink(ref, label = ref) {
  return html`<a href=${href(ref)}>${label}</a>`;
}

export function endLink({ ref, name }) {
  return recordLink(ref, name);
}

/** A link only for a web address, since another scheme can run a script. */
export function outsideLink(address, label = address) {
  return /^https?:\/\//i.test(address) ? html`<a href=${address} target="_blank" rel="noreferrer">${label}</a>` : label;
}

/** `tone` is "good", "warn", "bad" or "accent". */
export function badge(text, tone = "", title = nothing) {
  return html`<span class="badge ${tone}" title=${title}>${text}</span>`;
}

/** A record in several scopes has a list of them. */
export function scopeBadge(scope) {
  return scope?.length ? badge([scope].flat().join(" + "), "", "The scope that holds it") : nothing;
}

export function trustBadge(trust) {
  if (trust === "proposed") return badge(trust, "warn", "Brought by a connector or a model, and not yet promoted");
  return trust ? badge(trust, "good", "Stated by a user or an agent") : nothing;
}
