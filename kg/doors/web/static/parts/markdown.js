// A document as read_document gives it, built into elements a portion at a time.
import { html, nothing, render } from "../shell/html.js";
import { hrefWith } from "../shell/place.js";
import { elementFor, linkAddress } from "./markdown/elements.js";
import { fieldTokens, proseTokens } from "./markdown/tokens.js";
import { empty } from "./states.js";
import { value } from "./text.js";

const FRONT_MATTER = /^\ufeff?(?:---[ \t]*(?:\r\n?|\n)(.*?)(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$))?/s;
const PORTION_CHARACTERS = 100_000;
const OVERRUN_CHARACTERS = 10_000; // To finish a paragraph.
const CHARACTERS_A_TOKEN = 10; // What an element costs to lay out, besides its text.

/** Gives the `content`, and the element of the `heading` if the document has it. */
export function markdown({ body, title, frontmatter, links }, heading) {
  const [opening, yaml] = body.match(FRONT_MATTER);
  const lead = leads(links);
  const tokens = proseTokens(body.slice(opening.length));
  if (tokens[0]?.tag === "h1" && isSame(tokens[0].meta, title)) {
    tokens.splice(0, tokens.findIndex((token) => token.type === "heading_close") + 1);
  }
  const isWanted = (token) => heading && token.type === "heading_open" && isSame(token.meta, heading);
  const prose = new Builder(tokens, lead, "div");
  const headingElement = prose.buildThrough(tokens.findIndex(isWanted));
  prose.root.className = "prose";
  const text = tokens.length ? html`${prose.root}${portions(prose)}` : empty("This document has no more text.");
  return { content: html`${fields(frontmatter, yaml, lead)}${text}`, headingElement };
}

/** `#the-plan` and `#The plan` both name the heading "The plan!". */
function isSame(first, second) {
  const bare = (text) => text.normalize().toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") || text;
  return bare(first) === bare(second);
}

function leads(links) {
  const resolved = links.filter((link) => link.ref);
  const spellings = (link) => [link.target, ...(link.other_targets ?? [])].map((target) => [target, link]);
  const byTarget = new Map(resolved.flatMap(spellings));
  return (target, heading) => {
    if (!target) return heading && hrefWith({ heading });
    return byTarget.has(target) && linkAddress(byTarget.get(target), heading);
  };
}

/** It can stop after any token, so even one huge list or table comes in portions. */
class Builder {
  #tokens;
  #lead;
  #open;
  #built = 0;

  constructor(tokens, lead, tag) {
    this.root = document.createElement(tag);
    [this.#tokens, this.#lead, this.#open] = [tokens, lead, [this.root]];
  }

  get share() {
    return this.#built / this.#tokens.length;
  }

  buildThrough(index) {
    let last;
    while (this.#built <= index) last = this.#buildNext();
    return last;
  }

  build(characters = Infinity) {
    while (this.#built < this.#tokens.length) {
      const { block, content } = this.#tokens[this.#built];
      if (characters < (block ? 0 : -OVERRUN_CHARACTERS)) break;
      characters -= content.length + CHARACTERS_A_TOKEN;
      this.#buildNext();
    }
    return this.root;
  }

  #buildNext() {
    const token = this.#tokens[this.#built++];
    if (token.nesting < 0) return this.#open.pop();
    const made = elementFor(token, this.#lead);
    this.#open.at(-1).append(made);
    if (token.nesting > 0) this.#open.push(made);
    return made;
  }
}

function portions(builder) {
  const element = document.createElement("div");
  function extend(characters) {
    builder.build(characters);
    const more = html`<p class="more row">
      This is a long document. Showing about ${Math.ceil(builder.share * 99)}% of it.
      <button @click=${() => extend(PORTION_CHARACTERS)}>Read on</button>
      <button @click=${() => extend(Infinity)}>Show all</button>
    </p>`;
    render(builder.share < 1 ? more : nothing, element);
  }
  extend(PORTION_CHARACTERS);
  return element;
}

/** Front matter that the server could not read is shown as it was written. */
function fields(frontmatter, yaml, lead) {
  const entries = Object.entries(frontmatter);
  if (!entries.length) return yaml?.trim() ? html`<pre class="front-matter" tabindex="0">${yaml}</pre>` : nothing;
  const shown = (content) => new Builder(fieldTokens([content ?? []].flat().map(value).join(", ")), lead, "dd").build();
  return html`<dl class="fields front-matter small">
    ${entries.map(([name, content]) => html`<dt>${name}</dt>${shown(content)}`)}
  </dl>`;
}
