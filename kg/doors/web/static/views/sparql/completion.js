// Completion from the store's own vocabulary, in place of YASGUI's, which asks outside services.
const MOST_SUGGESTIONS = 100;
const PREFIXED_NAME = /\b([a-z]+):(\w+)/g;

export function replaceCompleters(Yasqe, { prefixes, kinds, predicates }, examples) {
  const replace = (name, changes) =>
    Yasqe.registerAutocompleter({ ...Yasqe.Autocompleters[name], persistenceId: null, autoShow: true, ...changes });
  const builtIn = builtInTerms(examples, prefixes);
  replace("prefixes", { get: () => Object.entries(prefixes).map(([prefix, iri]) => `${prefix}: <${iri}>`) });
  replace("class", { get: suggester([...kinds, ...builtIn.kinds]) });
  replace("property", { get: suggester([...predicates, ...builtIn.predicates]) });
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
  const known = [...new Set(iris)];
  return (_, { autocompletionString: typed, tokenPrefixUri, string }) => {
    if (!tokenPrefixUri && !/^<./.test(string)) return [];
    const matches = known.filter((iri) => iri.toLowerCase().startsWith(typed.toLowerCase()));
    return matches.includes(typed) && matches.length === 1 ? [] : matches.slice(0, MOST_SUGGESTIONS);
  };
}
