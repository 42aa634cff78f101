// The bar at the top: the views, the theme and the account.
import { html, nothing, render } from "./html.js";
import { go, href } from "./place.js";
import { account } from "./session.js";
import { switchTheme } from "./theme.js";

export function showBar(views, current) {
  const links = Object.entries(views).map(
    ([name, { label }]) => html`<a href=${href(name)} aria-current=${name === current ? "page" : nothing}>${label}</a>`,
  );
  render(
    html`<a class="brand" href=${href("search")}><img src="static/icon.svg" alt="" />kg</a>
      <nav aria-label="Views">${links}</nav>
      <div class="row">
        ${account()}
        <button class="quiet" aria-label="Switch between light and dark" title="Light or dark" @click=${switchTheme}>◐</button>
      </div>`,
    document.getElementById("bar"),
  );
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.closest?.("input, textarea, select, dialog, [contenteditable]");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const box = document.getElementById("question");
  if (box) box.select();
  else go(href("search"));
});
