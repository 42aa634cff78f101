// The time control. It only changes `at` and `as_of` in the address, and every view follows from there.
import { toast } from "../parts/actions.js";
import { later } from "../parts/states.js";
import { moment, recordLink } from "../parts/text.js";
import { call } from "./api.js";
import { html, nothing, render, styleSheet } from "./html.js";
import { clocks, go, hrefWith, isInThePast } from "./place.js";

const TYPING_MS = 400;
const CLOCKS = {
  at: {
    label: "True at",
    help: "What held in the world at the start of this day (UTC)",
    unit: "month",
    step: monthFrom,
  },
  as_of: {
    label: "As known at",
    help: "What the memory had been told by the start of this day (UTC), or by this commit",
    unit: "commit",
    step: commitFrom,
  },
};

const strip = document.getElementById("clocks");
let typing;
let stepping = Promise.resolve();
await styleSheet("styles/clocks.css");

/** A view that has no clocks still offers the way back, since the address carries them through it. */
export function showClocks(applies) {
  const { at, as_of } = clocks();
  strip.hidden = !applies && !isInThePast();
  strip.classList.toggle("past", isInThePast());
  const controls = html`${clock("at", at, as_of ? "then" : "now")}${clock("as_of", as_of, "now")}`;
  const back = html`<div class="row away">
    <span role="status">${applies ? sign(at, as_of) : "This page ignores the time that you chose."}</span>
    <button @click=${backToNow}>Back to now</button>
  </div>`;
  render(html`${applies ? controls : nothing}${isInThePast() ? back : nothing}`, strip);
  for (const field of strip.querySelectorAll("input")) {
    // Setting the value that it has would interrupt someone who is typing.
    if (field.value !== dayOf(clocks()[field.name])) field.value = dayOf(clocks()[field.name]);
  }
}

function clock(name, value, unset) {
  const { label, help, unit } = CLOCKS[name];
  const standIn = value ? value.replace("commits/", "commit ") : unset;
  return html`<div class="clock ${value ? "set" : ""}" role="group" aria-label="${label}, by date or by ${unit}">
    <label for="clock-${name}" title=${help}>${label}</label>
    <button aria-label="One ${unit} earlier" title="One ${unit} earlier" @click=${() => step(name, -1)}>‹</button>
    <span class="date">
      <input id="clock-${name}" name=${name} type="date" max="9999-12-31" title=${help} @change=${typed} />
      ${dayOf(value) ? nothing : html`<span>${standIn}</span>`}
    </span>
    <button aria-label="One ${unit} later" title="One ${unit} later" @click=${() => step(name, 1)}>›</button>
  </div>`;
}

function sign(at, as_of) {
  const heading = html`<strong>You are looking at the ${new Date(at) > new Date() ? "future" : "past"}.</strong>`;
  if (!numberOf(as_of)) return heading;
  async function when() {
    const commit = await lastCommit(as_of).catch(() => null); // The view reports a commit that does not exist.
    return commit ? html`Last change: ${recordLink(commit.ref, moment(commit.time))}` : nothing;
  }
  return html`${heading} ${later(when)}`;
}

/** A bare year or month means its first day. It is empty for a commit. */
function dayOf(time = "") {
  const [, year, month = "01", day = "01"] = time.match(/^(\d{4})(?:-(\d\d))?(?:-(\d\d))?(?:$|[T ])/) ?? [];
  return year ? `${year}-${month}-${day}` : "";
}

function numberOf(commit) {
  return Number(commit?.match(/^commits\/(\d+)$/)?.[1] ?? 0);
}

function typed({ target: field }) {
  clearTimeout(typing);
  const isHalfTyped = field.validity.badInput || field.value.startsWith("0");
  if (!isHalfTyped) typing = setTimeout(() => go(hrefWith({ [field.name]: field.value })), TYPING_MS);
}

/** Steps wait for each other, so that none of several quick ones is lost. */
function step(name, by) {
  async function move() {
    const value = await CLOCKS[name].step(clocks()[name], by);
    if (value !== clocks()[name]) go(hrefWith({ [name]: value }));
  }
  stepping = stepping.then(move).catch((error) => toast(error.message, "bad"));
}

/** The first of a month. A step across today stops at now. */
function monthFrom(at, by) {
  const now = new Date();
  const start = new Date(dayOf(at) || dayOf(clocks().as_of) || now);
  const next = new Date(start);
  next.setUTCMonth(start.getUTCMonth() + (by < 0 && start.getUTCDate() > 1 ? 0 : by), 1);
  return at && start < now !== next < now ? undefined : next.toISOString().slice(0, 10);
}

/** Past the last commit lies now. */
async function commitFrom(as_of, by) {
  if (by < 0) return (await commitsUntil(as_of, 2))[1]?.ref ?? as_of;
  if (!as_of) return undefined;
  const next = (numberOf(as_of) || numberOf((await lastCommit(as_of))?.ref)) + 1;
  return next < numberOf((await lastCommit())?.ref) ? `commits/${next}` : undefined;
}

async function commitsUntil(until, limit) {
  return (await call("history", { until, limit, changes: 1 })).commits;
}

async function lastCommit(until) {
  return (await commitsUntil(until, 1))[0];
}

function backToNow() {
  clearTimeout(typing);
  strip.querySelector(".clock button")?.focus(); // The button that has the focus is about to go.
  go(hrefWith({ at: null, as_of: null }));
}
