// The element for each token. Text is only ever appended as text, and nothing here makes the browser fetch.
import { href } from "../../shell/place.js";

const WEB = /^https?:\/\//i;
const SCHEME = /^[a-z][a-z0-9+.-]*:|^\/\//i;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The address of one of read_document's links that leads somewhere. One without a path is an entity. */
export function linkAddress({ ref, path }, heading) {
  return path ? href("documents", { ref, heading }) : href(ref);
}

/** `lead(target, heading)` gives the address that the server found for a link, or nothing. */
export function elementFor(token, lead) {
  switch (token.type) {
    case "text":
      return token.content;
    case "softbreak":
      return "\n";
    case "code_inline":
      return element("code", {}, token.content);
    case "fence":
    case "code_block":
      return element("pre", { tabIndex: 0 }, element("code", {}, token.content));
    case "task":
      return element("input", { type: "checkbox", disabled: true, checked: token.meta, ariaLabel: "Done" });
    case "wikilink":
      return innerLink(lead(token.meta.target, token.meta.heading), token.content);
    case "link_open":
      return link(token.attrGet("href"), lead);
    case "image":
      return image(token, lead);
    case "heading_open": // The page's own title is its only h1.
      return element(`h${Math.min(Number(token.tag[1]) + 1, 6)}`, { tabIndex: -1 });
    case "ordered_list_open":
      return element("ol", { start: token.attrGet("start") ?? 1 });
    case "th_open":
    case "td_open":
      return element(token.tag, { className: token.attrGet("style")?.replace("text-align:", "align-") ?? "" });
    default:
      return element(token.hidden ? "span" : token.tag);
  }
}

function innerLink(address, ...label) {
  if (address) return element("a", { href: address }, ...label);
  return element("span", { className: "unresolved", title: "No document or entity has this name" }, ...label);
}

function link(address, lead) {
  if (WEB.test(address)) return element("a", { href: address, target: "_blank", rel: "noreferrer" });
  if (SCHEME.test(address)) return element("span", { title: `Not a web address: ${decoded(address)}` });
  const [target, heading] = address.split("#").map(decoded);
  return innerLink(lead(target, heading));
}

function image(token, lead) {
  const address = token.attrGet("src");
  const properties = { className: "badge", title: "Images are never fetched" };
  const label = element("span", properties, `Image: ${token.content || decoded(address).slice(0, 100)}`);
  if (!WEB.test(address)) return label;
  const wrapper = link(address, lead);
  wrapper.append(label);
  return wrapper;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
