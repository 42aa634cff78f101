// The measured parts of the status: usage, speed and disk.
import { html, nothing } from "../../shell/html.js";
import { hrefWith } from "../../shell/place.js";
import { fields } from "../../parts/layout.js";
import { bytes, count } from "../../parts/text.js";

const PERIODS = [1, 7, 30, 365];
const LAYERS = {
  journal: "Journal of changes",
  graph: "Graph",
  index: "Search index",
  blobs: "Original files",
  vault: "Documents",
};

export function usage({ days, calls }) {
  const link = (one) =>
    html`<a href=${hrefWith({ days: one })} aria-current=${one === days ? "true" : nothing}>${count(one, "day")}</a>`;
  const commonestFirst = Object.entries(calls).sort(([, first], [, second]) => second - first);
  return html`<nav class="tabs small" aria-label="Period">${PERIODS.map(link)}</nav>
    ${commonestFirst.length ? bars(commonestFirst, count) : html`<p class="muted">None in this period.</p>`}`;
}

export function speed({ recall_latency_ms: latency, cache_hit_rate: rate }) {
  const time = (milliseconds) => `${count(Number(milliseconds.toPrecision(2)))} ms`;
  const recall = latency
    ? `Half within ${time(latency.p50)}, 95% within ${time(latency.p95)}, 99% within ${time(latency.p99)}`
    : "None since the server started";
  return fields([
    ["Your recalls", recall],
    ["Cache", rate === null ? null : `Answers ${Math.round(rate * 100)}% of reads`],
  ]);
}

export function disk(layers) {
  const sizes = Object.entries(layers).map(([name, size]) => [LAYERS[name] ?? name, size]);
  const total = sizes.reduce((sum, [, size]) => sum + size, 0);
  return html`${bars(sizes, bytes)}<p class="more small">${bytes(total)} in all</p>`;
}

function bars(entries, written) {
  const largest = Math.max(1, ...entries.map(([, amount]) => amount));
  const bar = ([label, amount]) => html`<dt>${label}</dt>
    <dd><progress aria-hidden="true" max=${largest} value=${amount}></progress><span>${written(amount)}</span></dd>`;
  return html`<dl class="fields bars">${entries.map(bar)}</dl>`;
}
