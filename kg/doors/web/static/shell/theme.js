// Light or dark: the system's choice until the user makes one. A change fires `themechange` on the window.
const KEY = "kg.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function theme() {
  return localStorage.getItem(KEY) ?? (systemIsDark.matches ? "dark" : "light");
}

export function switchTheme() {
  localStorage.setItem(KEY, theme() === "dark" ? "light" : "dark");
  apply();
}

function apply() {
  document.documentElement.dataset.theme = theme();
  dispatchEvent(new Event("themechange"));
}

systemIsDark.addEventListener("change", apply);
apply();
