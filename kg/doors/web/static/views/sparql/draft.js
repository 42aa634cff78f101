// The query being written. It lives in the address and in this page's memory, and never in the browser's storage.
import { hrefWith } from "../../shell/place.js";

const FIRST_QUERY = `SELECT ?entity ?name ?kind
WHERE {
  ?entity a ?kind ; rdfs:label ?name .
  ?kind rdfs:subClassOf* kg:Person .
}
LIMIT 100`;
const PAUSE_MS = 400;

let lastRun = null;
let lastDraft = null;

/** A query in a link waits for Run, unless the user has just chosen it, or ran it before the page was shown anew. */
export function runOnArrival(text) {
  lastRun = text;
}

/** `values` are those of a saved query's parameters, which the address has as `$name`. */
export function openDraft(parameters, saved, signal) {
  const named = (saved?.parameters ?? []).map(({ name }) => [name, parameters[`$${name}`] ?? ""]);
  const text = parameters.query ?? saved?.query ?? lastDraft?.text ?? FIRST_QUERY;
  const draft = { text, saved, values: Object.fromEntries(named), wasRun: text === lastRun, isEdited, keep, keepSoon };
  let address = location.hash;
  let timer;
  if (!saved) lastDraft = draft;

  // The editor ends every line with \n.
  function isEdited() {
    return draft.text.replace(/\r\n?/g, "\n") !== saved?.query.replace(/\r\n?/g, "\n");
  }

  function keep() {
    if (signal.aborted || location.hash !== address) return;
    const values = Object.entries(draft.values).map(([name, value]) => [`$${name}`, value]);
    history.replaceState(null, "", hrefWith({ query: isEdited() ? draft.text : null, ...Object.fromEntries(values) }));
    address = location.hash;
  }

  // Browsers refuse a page that changes its address at every key.
  function keepSoon() {
    clearTimeout(timer);
    timer = setTimeout(keep, PAUSE_MS);
  }

  return draft;
}
