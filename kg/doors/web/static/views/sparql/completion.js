// Completion from the store's own vocabulary, in place of YASGUI's, which asks outside services.
const MOST_SUGGESTIONS = 100;
const PREFIXED_NAME = /\b([a-z]+):(\w+)/g;

/** Each waits for `vocabulary`, a promise. */
export function replaceCompleters(Yasqe, vocabulary, examples) {
  const replace = (name, changes) =>
    Yasqe.registerAutocompleter({ ...Yasqe.Autocompleters[name], persistenceId: null, autoShow: true, ...changes });
  const terms = (sort) => vocabulary.then((known) => [...known[sort], ...builtInTerms(examples, known.prefixes)[sort]]);
  const declarations = ({ prefixes }) => Object.entries(prefixes).map(([prefix, iri]) => `${prefix}: <${iri}>`);
  replace("prefixes", { get: () => vocabulary.then(declarations) });
  replace("class", { get: suggester(terms("kinds")) });
  replace("property", { get: suggester(terms("predicates")) });
}

/** The vocabulary leaves out the terms that describe records, such as rdfs:label and kgs:validFrom. */
function builtInTerms(examples, prefixes) {
  const used = examples.flatMap(({ query }) => [...query.matchAll(PREFIXED_NAME)]);
  const names = used.filter(([, prefix]) => prefix !== "kg" && Object.hasOwn(prefixes, prefix));
  const iris = (initial) =>
    names.filter(([, , name]) => initial.test(name)).map(([, prefix, name]) => prefixes[prefix] + name);
  return { kinds: iris(/^[A-Z]/), predicates: iris(/^[a-z]/) };
}

function suggester(iris) {
  const known = iris.then((all) => [...new Set(all)]);
  return async (_, { autocompletionString: typed, tokenPrefixUri, string }) => {
    if (!tokenPrefixUri && !/^<./.test(string)) return [];
    const matches = (await known).filter((iri) => iri.toLowerCase().startsWith(typed.toLowerCase()));
    return matches.includes(typed) && matches.length === 1 ? [] : matches.slice(0, MOST_SUGGESTIONS);
  };
}
