// Markdown as one flat run of markdown-it's tokens, with wikilinks and tasks. HTML in it stays text.
import MarkdownIt from "../../vendor/markdown-it/markdown-it.esm.min.mjs";

const WIKILINK = /!?\[\[([^[\]\r\n]{1,2000})\]\]/y;
const TARGET_HEADING_ALIAS = /^([^#|]*?)(?:#([^|]*?))?(?:\\?\|(.*))?$/s;
const TASK = /^\[([ xX])\](?:\s+|$)/;

const prose = new MarkdownIt({ html: false, linkify: true });
prose.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // Or Notes.md would be a site in Moldova.
prose.inline.ruler.before("link", "wikilink", wikilink);

const field = new MarkdownIt("zero");
field.inline.ruler.before("link", "wikilink", wikilink);

function wikilink(state, isSilent) {
  WIKILINK.lastIndex = state.pos;
  const match = WIKILINK.exec(state.src);
  if (!match || WIKILINK.lastIndex > state.posMax) return false;
  if (!isSilent) {
    const [target, heading, alias] = match[1].match(TARGET_HEADING_ALIAS).slice(1).map((part) => part?.trim());
    const content = alias || [target, heading].filter(Boolean).join(" › ") || match[0];
    Object.assign(state.push("wikilink", "", 0), { content, meta: { target, heading } });
  }
  state.pos += match[0].length;
  return true;
}

/** A heading's opening token has the heading's text as its `meta`. */
export function proseTokens(text) {
  const blocks = prose.parse(text, {});
  return blocks.flatMap((token, index) => {
    if (token.type === "heading_open") token.meta = plainText(blocks[index + 1].children);
    if (token.type !== "inline") return [token];
    const startsItem = blocks[index - 2]?.type === "list_item_open" && blocks[index - 1].type === "paragraph_open";
    return startsItem ? withTask(token) : token.children;
  });
}

/** In front matter only a wikilink means anything. */
export function fieldTokens(text) {
  return field.parseInline(text, {})[0].children;
}

function plainText(tokens) {
  return tokens.map((token) => token.content).join("");
}

function withTask({ content, children }) {
  const task = content.match(TASK);
  if (!task || children[0].type !== "text") return children;
  children[0].content = children[0].content.replace(TASK, "");
  return [{ type: "task", nesting: 0, content: "", meta: task[1] !== " " }, ...children];
}
