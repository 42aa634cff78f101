"""The tests that are not run, and those that kg fails, each with its reason."""

# By name or by folder.
NOT_RUN = {
    "entailment": "The endpoint claims simple entailment only, as Oxigraph does.",
    "service": "It needs the network. kg refuses SERVICE.",
    "syntax-fed": "A server cannot parse a query without running it, and these call other endpoints.",
}

_INSIDE_GRAPH = "Oxigraph moves GRAPH down to the triple patterns, which changes what {} in it means.".format
_KEEPS_LANGUAGE = "Oxigraph's GROUP_CONCAT keeps a language tag that all the values share."
_ZERO_LENGTH = "Oxigraph matches a path of no steps only on a term that is in the graph."

# The bare Oxigraph server fails each of these too.
FAILING = {
    "aggregates/agg-groupconcat-04": _KEEPS_LANGUAGE,
    "aggregates/agg-groupconcat-06": _KEEPS_LANGUAGE,
    "aggregates/agg-empty-group-count-graph": _INSIDE_GRAPH("an aggregate"),
    "bindings/graph": _INSIDE_GRAPH("VALUES"),
    "negation/graph-minus": _INSIDE_GRAPH("MINUS"),
    "functions/bnode01": "Oxigraph's BNODE(text) gives the same node in every solution.",
    "property-path/zero_or_more_set_start": _ZERO_LENGTH,
    "property-path/zero_or_more_set_end": _ZERO_LENGTH,
    "property-path/zero_or_one_set_start": _ZERO_LENGTH,
    "property-path/zero_or_one_set_end": _ZERO_LENGTH,
}
