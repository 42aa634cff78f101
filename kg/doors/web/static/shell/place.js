// The address holds all that a page shows: #/<view, ref or IRI>?<parameters>.
const CLOCKS = ["at", "as_of"];
const listeners = new Set();

export function place() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { path: decoded(path), parameters: Object.fromEntries(new URLSearchParams(query)) };
}

function decoded(path) {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** `at` and `as_of`, as far as they are set. */
export function clocks() {
  return Object.fromEntries(Object.entries(place().parameters).filter(([name, value]) => CLOCKS.includes(name) && value));
}

export function isInThePast() {
  return Object.keys(clocks()).length > 0;
}

/** The clocks go along, unless `parameters` sets them to null. */
export function href(path, parameters = {}) {
  const given = Object.entries({ ...parameters, ...clocks(), ...parameters });
  const query = String(new URLSearchParams(given.filter(([, value]) => value != null && value !== "")));
  return `#/${encodeURIComponent(path.toWellFormed()).replaceAll("%2F", "/")}${query && `?${query}`}`;
}

/** This page, with some of its parameters changed. */
export function hrefWith(changes) {
  const { path, parameters } = place();
  return href(path, { ...parameters, ...changes });
}

export function go(address) {
  if (address === location.hash) refresh();
  else location.hash = address;
}

export function refresh() {
  listeners.forEach((listener) => listener());
}

export function onRefresh(listener) {
  listeners.add(listener);
}
