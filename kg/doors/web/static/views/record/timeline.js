// Every period of an entity's facts as a bar, ended ones too, with a line at the time that is shown.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { clocks, hrefWith } from "../../shell/place.js";
import { paged } from "../../parts/paged.js";
import { clipped, objectText, period, recordLink, sentence, trustBadge, words } from "../../parts/text.js";

const PERIODS_IN_A_PAGE = 25;
const DAY_MS = 86_400_000;
const MOST_TICKS = 5;
const MONTHS_BETWEEN_TICKS = [1, 3, 6, 12, 24, 60, 120, 600, 1200, 6000, 24_000];

export function timeline(ref, signal) {
  function periods(end, none) {
    const pattern = { [end]: ref, include_inactive: true, limit: PERIODS_IN_A_PAGE };
    const load = (cursor) => read("list_facts", { ...pattern, cursor }, signal);
    return paged({ load, field: "facts", none, show: (facts) => chart(facts, ref) });
  }
  const inward = document.createElement("div");
  const fill = () => inward.hasChildNodes() || inward.append(periods("object", "None ever has."));
  return html`${periods("subject", "It has no dated facts of its own.")}
    <details @toggle=${fill}>
      <summary class="small muted">What has pointed to it, over time</summary>
      ${inward}
    </details>`;
}

function chart(facts, own) {
  const at = Date.parse(clocks().at ?? clocks().as_of ?? new Date().toISOString());
  const times = facts.flatMap((fact) => [fact.valid_from, fact.valid_until]).map(Date.parse);
  const scale = scaleOver([...times, at, Date.now()].filter(Number.isFinite));
  const marker = Number.isFinite(at) ? html`<span class="marker" style="left: ${scale.percent(at)}%"></span>` : nothing;
  const groups = Map.groupBy(facts, (fact) => fact.predicate);
  const rows = [...groups.values()].flatMap((group) =>
    group.map((fact, place) => row(fact, { own, isFirst: place === 0, scale, marker })),
  );
  return html`<ol class="timeline">${rows}</ol>
    <div class="timeline" aria-hidden="true">
      <div>
        <div class="axis">
          ${scale.ticks.map(({ time, label }) => html`<span style="left: ${scale.percent(time)}%">${label}</span>`)}
        </div>
      </div>
    </div>
    <p class="small muted">The line marks the time shown. Click a bar to go to when it began.</p>`;
}

function row(fact, { own, isFirst, scale, marker }) {
  const isOwn = fact.subject.ref === own;
  const left = scale.percent(Date.parse(fact.valid_from));
  const right = fact.valid_until ? scale.percent(Date.parse(fact.valid_until)) : 100;
  return html`<li class="${fact.state} ${isFirst ? "first" : ""}">
    <span class="muted predicate">${words(fact.predicate)}${isOwn ? "" : " this"}</span>
    <span class="value">
      ${recordLink(fact.ref, clipped(isOwn ? objectText(fact) : fact.subject.name, 80))}
      ${fact.trust === "proposed" ? trustBadge(fact.trust) : nothing}
    </span>
    <span class="track">
      <a class="span ${fact.trust} ${fact.valid_until ? "" : "open"}" style="left: ${left}%; width: ${right - left}%"
        href=${hrefWith({ at: fact.valid_from })} aria-label="Go to the start of: ${sentence(fact)}"></a>
      ${marker}
    </span>
    <span class="small muted when">${fact.state === "withdrawn" ? "never held" : period(fact)}</span>
  </li>`;
}

/** With a margin, so that what has only just begun still has a bar. */
function scaleOver(times) {
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const length = Math.max(last - first, 60 * DAY_MS);
  const [start, end] = [last - 1.04 * length, last + 0.06 * length];
  return { percent: (time) => (100 * (time - start)) / (end - start), ticks: ticks(start, end) };
}

function ticks(start, end) {
  const [first, last] = [start, end].map((time) => new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth());
  const gap = MONTHS_BETWEEN_TICKS.find((months) => (last - first) / months <= MOST_TICKS) ?? last;
  const found = [];
  for (let month = Math.ceil((first + 1) / gap) * gap; month <= last; month += gap) {
    const time = new Date(0).setUTCFullYear(0, month);
    found.push({ time, label: gap < 12 ? new Date(time).toISOString().slice(0, 7) : month / 12 });
  }
  return found;
}
