// A listing that grows by a page at a time, and says whether it is whole.
import { html, nothing, render } from "../shell/html.js";
import { count } from "./text.js";
import { empty, failure, later } from "./states.js";

/**
 * `load(cursor)` resolves to a reply with `next_cursor` and the list named by `field`.
 * `show(items)` draws all that are loaded, and `none` stands in for an empty listing.
 */
export function paged({ load, field, show, none }) {
  return later(async () => {
    const element = document.createElement("div");
    const items = [];
    let cursor;

    async function extend() {
      const reply = await load(cursor);
      items.push(...reply[field]);
      cursor = reply.next_cursor;
    }

    async function showMore({ currentTarget: button }) {
      if (button.ariaBusy === "true") return;
      button.ariaBusy = "true";
      const error = await extend().catch((error) => error);
      button.ariaBusy = "false";
      draw(error);
    }

    function draw(error) {
      const more = html`<p class="more">
        Showing the first ${count(items.length)}. <button @click=${showMore}>Show more</button>
      </p>`;
      render(
        html`${items.length || cursor ? show(items) : empty(none)}${error ? failure(error) : nothing}${cursor ? more : nothing}`,
        element,
      );
    }

    await extend();
    draw();
    return element;
  });
}
