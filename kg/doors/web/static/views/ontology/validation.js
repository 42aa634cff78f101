// The stored data that breaks the vocabulary's rules.
import { read } from "../../shell/api.js";
import { html, nothing } from "../../shell/html.js";
import { href, hrefWith } from "../../shell/place.js";
import { warnings } from "../../parts/states.js";
import { badge, count, recordLink } from "../../parts/text.js";

const FIRST_VIOLATIONS = 100;
const MOST_VIOLATIONS = 1000;

export async function validation(parameters, signal) {
  const limit = Math.min(Number(parameters.limit) || FIRST_VIOLATIONS, MOST_VIOLATIONS);
  const report = await read("validate", { limit }, signal);
  const conforms = html`<p class="notice good">All the data that you can read fits the vocabulary's rules.</p>`;
  return html`<section class="card">
    <h2>Validation report</h2>
    ${report.conforms ? conforms : violations(report, limit)} ${warnings(report.warnings)}
  </section>`;
}

function violations({ violations: listed, more_violations: more = 0 }, limit) {
  const showMore = html`<a href=${hrefWith({ limit: MOST_VIOLATIONS })}>Show more</a>`;
  const capped = html`<p class="more">
    Showing the first ${count(listed.length)}.
    ${limit < MOST_VIOLATIONS ? showMore : "Correct these to see the others."}
  </p>`;
  return html`<p class="notice warn">
      ${count(listed.length + more, "violation")} of the vocabulary's rules. Open a record to correct it.
    </p>
    <ul class="list" aria-label="Violations">${listed.map(violation)}</ul>
    ${more ? capped : nothing}`;
}

function violation({ ref, name, rule, source, severity, message }) {
  const isOfATerm = source && !rule.startsWith("sh:");
  return html`<li>
    <div class="row">
      ${ref.startsWith("_:") ? "A node without a name" : recordLink(ref, name ?? ref)}
      ${badge(rule, severity === "violation" ? "bad" : "warn", severity)}
      ${isOfATerm ? html`<a class="small" href=${href("ontology", { term: source })}>See the rule</a>` : nothing}
    </div>
    ${message}
  </li>`;
}
