// One box for `recall`. Before a question is asked, it shows what the memory holds.
import { call, read } from "../shell/api.js";
import { html, nothing, styleSheet } from "../shell/html.js";
import { go, href, hrefWith } from "../shell/place.js";
import { empty, later, warnings } from "../parts/states.js";
import { badge, count, moment, outsideLink, period, scopeBadge, trustBadge } from "../parts/text.js";
import { browse, glance } from "./search/browsing.js";

const FIRST_HITS = 10;
const MOST_HITS = 100;
const REASONS = {
  keywords: "its words",
  vectors: "its meaning",
  names: "a name in the question",
  context: "the conversation around it",
  substance: "how much it says",
  time: "the time asked about",
  graph: "a link from a better hit",
  reranker: "the reranker",
};

export default async function search({ parameters, signal }) {
  const [{ scopes }] = await Promise.all([call("list_scopes", {}, signal), styleSheet("styles/search.css")]);
  const { q: question, kind, scope } = parameters;
  const within = scope ? { scopes: [scope] } : {};
  const limit = Math.min(Number(parameters.limit) || FIRST_HITS, MOST_HITS);
  const content = () => {
    if (question) return later(() => hits(question, limit, within, signal));
    return kind ? browse(kind, within, signal) : glance(within, signal);
  };
  return html`<h1>Search</h1>
    <p class="lead">Ask in your own words. This is what an agent would recall.</p>
    ${box(question, scope, scopes)} ${content()}`;
}

function box(question, scope, scopes) {
  function submit(event) {
    event.preventDefault();
    const { q, scope } = Object.fromEntries(new FormData(event.currentTarget));
    go(href("search", { q: q.trim(), scope }));
  }
  const choice = html`<select name="scope" aria-label="Scope" @change=${(event) => event.target.form.requestSubmit()}>
    <option value="">All scopes</option>
    ${scopes.map(({ name }) => html`<option value=${name} ?selected=${name === scope}>${name}</option>`)}
  </select>`;
  return html`<form class="question" role="search" @submit=${submit}>
    <input id="question" name="q" type="search" aria-label="Question" placeholder="A question, a name or a few words"
      autocomplete="off" autofocus .value=${question ?? ""} />
    ${scopes.length > 1 || scope ? choice : nothing}
    <button class="primary">Search</button>
  </form>`;
}

async function hits(query, limit, within, signal) {
  const reply = await read("recall", { query, limit, explain: true, ...within }, signal);
  if (!reply.hits.length) {
    return html`${warnings(reply.degraded)}${empty("Nothing in the memory answers this. Try other words, or another time.")}`;
  }
  return html`${warnings(reply.degraded)}
    <ol class="list card hits" aria-label="Hits">${reply.hits.map(hit)}</ol>
    ${reply.hits.length < limit ? nothing : capped(limit)}`;
}

function capped(limit) {
  const more = html`<a href=${hrefWith({ limit: Math.min(limit * 3, MOST_HITS) })}>Show more</a>`;
  return html`<p class="more">Showing the best ${count(limit)}. ${limit < MOST_HITS ? more : "Narrow the question to see others."}</p>`;
}

function hit(one) {
  const heading = one.title ?? one.path;
  return html`<li>
    <a class="excerpt" href=${one.path ? href("documents", { ref: one.ref }) : href(one.ref)}>${heading ?? one.text}</a>
    ${heading ? html`<p class="excerpt">${one.text}</p>` : nothing}
    <div class="row small muted">
      ${badge(one.path ? "document" : one.type, "accent")} ${scopeBadge(one.scope)} ${trustBadge(one.trust)} ${cautions(one)}
      ${date(one)}
      ${one.author ? html`<span>by ${one.author}</span>` : nothing}
      ${one.source ? html`<span>from ${outsideLink(one.source)}</span>` : nothing}
    </div>
    ${why(one.lanes ?? {})}
  </li>`;
}

function date(one) {
  if (one.valid_from || one.valid_until) return html`<span>${one.type === "fact" ? period(one) : moment(one.valid_from)}</span>`;
  return one.recorded_at ? html`<span>recorded ${moment(one.recorded_at)}</span>` : nothing;
}

function cautions(one) {
  return [
    one.contested_by && badge("contested", "bad", "Another record says otherwise"),
    one.corrected_by && badge("corrected", "warn", "These are the words of a correction"),
    one.outdated && badge("outdated", "warn", "None of its facts hold at this time"),
    one.freshness && badge(one.freshness, one.freshness === "fresh" ? "good" : "warn"),
  ].filter(Boolean);
}

function why(lanes) {
  const credited = Object.entries(lanes).filter(([, { share }]) => share > 0).sort(([, a], [, b]) => b.share - a.share);
  const total = credited.reduce((sum, [, { share }]) => sum + share, 0);
  const reason = ([lane]) => REASONS[lane] ?? lane;
  const telling = credited.filter(([lane]) => lane !== "substance").slice(0, 2);
  if (!telling.length) return nothing;
  return html`<details class="small muted">
    <summary>Matched by ${telling.map(reason).join(" and ")}</summary>
    <dl class="fields">
      ${credited.map(
        (entry) => html`<dt>${reason(entry)}</dt>
          <dd><meter value=${entry[1].share / total}></meter> ${Math.round((100 * entry[1].share) / total)}% of its score</dd>`,
      )}
    </dl>
  </details>`;
}
