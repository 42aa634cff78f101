// The store's prefixes and terms, and what an IRI is called and leads to.
import { call } from "../../shell/api.js";
import { href } from "../../shell/place.js";
import { isRef } from "../../parts/text.js";

/** By the server, in every query. */
export const DECLARED = ["kg", "kgs", "rdf", "rdfs", "owl", "skos", "prov", "xsd"];
const BUDGET_TOKENS = 200_000;
const UNKNOWN = { prefixes: {}, kinds: [], predicates: [], shortened: (iri) => iri, pageOf: () => null };

/** Queries run without it, so a failure gives an empty one, with the `error`. */
export function loadVocabulary(signal) {
  const described = call("describe_ontology", { budget: BUDGET_TOKENS }, signal);
  return described.then(vocabularyOf, (error) => ({ ...UNKNOWN, error }));
}

function vocabularyOf({ prefixes, kinds, predicates, omitted }) {
  const base = prefixes.kg.replace(/term#$/, "");
  const names = new Map([...kinds, ...predicates].map(({ iri, name }) => [iri, name]));

  function refOf(iri) {
    return iri.startsWith(base) && isRef(iri.slice(base.length)) ? iri.slice(base.length) : null;
  }

  function shortened(iri) {
    const found = Object.entries(prefixes).find(([, namespace]) => iri.startsWith(namespace));
    return refOf(iri) ?? (found ? `${found[0]}:${iri.slice(found[1].length)}` : iri);
  }

  /** The workbench's page about it, if it can have one. */
  function pageOf(iri) {
    if (refOf(iri)) return href(refOf(iri));
    if (names.has(iri)) return href("ontology", { term: names.get(iri) });
    const isBuiltIn = iri.startsWith(base) || DECLARED.some((prefix) => iri.startsWith(prefixes[prefix]));
    return /^(https?|urn):/i.test(iri) && !isBuiltIn ? href(iri) : null;
  }

  const iris = (terms) => terms.map(({ iri }) => iri);
  return { prefixes, kinds: iris(kinds), predicates: iris(predicates), isWhole: !omitted, shortened, pageOf };
}
