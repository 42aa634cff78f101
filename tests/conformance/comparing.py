"""Whether two results are the same, whatever their blank nodes are called."""

import csv
import io
import re

from pyoxigraph import (
    BlankNode,
    CanonicalizationAlgorithm,
    Dataset,
    Literal,
    NamedNode,
    Quad,
    QueryBoolean,
    Store,
    parse_query_results,
)

_RESULT_SET = "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"
_ANY = NamedNode("urn:test:any")


def by_value(term):
    """`1.0` and `1.00` are one answer: the standard does not say how a computed number is written."""
    if not isinstance(term, Literal):
        return term
    store = Store()
    store.add(Quad(_ANY, _ANY, term))
    return next(iter(store)).object


def assert_same_quads(actual, expected):
    both = []
    for quads in (actual, expected):
        dataset = Dataset(Quad(q.subject, q.predicate, by_value(q.object), q.graph_name) for q in quads)
        dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
        both.append(set(map(str, dataset)))
    extra, missing = sorted(both[0] - both[1]), sorted(both[1] - both[0])
    assert not extra and not missing, f"{len(extra)} extra {extra[:2]}, {len(missing)} missing {missing[:2]}"


def assert_same_rows(actual, expected, *, ordered):
    """Each is a boolean, or the variables and the rows."""
    if isinstance(actual, bool) or isinstance(expected, bool):
        assert actual == expected, f"{actual} instead of {expected}"
        return
    assert set(actual[0]) == set(expected[0]), f"the variables are {actual[0]}"
    assert len(actual[1]) == len(expected[1]), f"{len(actual[1])} rows instead of {len(expected[1])}"
    assert_same_quads(_as_quads(actual[1], ordered), _as_quads(expected[1], ordered))


def _as_quads(rows, ordered):
    for place, row in enumerate(rows):
        node = BlankNode()
        yield Quad(node, _ANY, Literal(place if ordered else 0))
        for name, term in row.items():
            if term is not None:
                yield Quad(node, NamedNode(f"urn:test:variable:{name}"), term)


def rows_in(content, format):
    results = parse_query_results(content, format)
    if isinstance(results, QueryBoolean):
        return bool(results)
    names = [variable.value for variable in results.variables]
    return names, [dict(zip(names, row, strict=True)) for row in results]


def rows_in_csv(content):
    def term(cell):
        if cell.startswith("_:"):
            return BlankNode(cell[2:])
        return Literal(float(cell)) if re.fullmatch(r"-?[\d.]+([eE]-?\d+)?", cell) else Literal(cell)

    names, *rows = csv.reader(io.StringIO(content.decode()))
    return names, [dict(zip(names, map(term, row), strict=True)) for row in rows]


def rows_in_rdf(triples):
    """None unless they are a table in the suite's result-set vocabulary."""

    def values(subject, name):
        predicate = NamedNode(_RESULT_SET + name)
        return [
            one.object for one in triples if one.predicate == predicate and subject in (None, one.subject)
        ]

    names = [name.value for name in values(None, "resultVariable")]
    rows = [
        {values(cell, "variable")[0].value: values(cell, "value")[0] for cell in values(solution, "binding")}
        for solution in values(None, "solution")
    ]
    return (names, rows) if names else None
