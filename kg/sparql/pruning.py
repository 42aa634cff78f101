"""Leaves out of the default graph those graphs that no pattern of a query can match. Runs in a worker.

Oxigraph looks each row of a join up in every graph that it is given, so each idle one costs as much as the
one that holds the data. Only plain patterns are read here. With anything else, every graph stays.
"""

import re
from collections.abc import Mapping, Sequence

from pyoxigraph import NamedNode, Store

from kg.model.terms import RDF
from kg.sparql.lexer import Token, prefixes_in_force, tokens
from kg.sparql.statements import statements

Probe = tuple[NamedNode, NamedNode | None]
"""A predicate, and for rdf:type the class, since nearly every graph has that predicate."""

# Over one letter for each token: Variable, Iri, String, Number or boolean, Word; marks stand for themselves.
_STEP = r"\^?I\+?"
_OBJECT = r"(?:[VI]|S(?:@W|\^\^I)?|-?N)"
_CLAUSE = re.compile(rf"({_STEP}(?:[/|]{_STEP})*){_OBJECT}(?:,{_OBJECT})*")
_LETTERS = {"variable": "V", "iri": "I", "name": "I", "string": "S"}
_CONSTANT = re.compile(r"\d+(\.\d+)?|true|false")
_PLAIN_IRI = re.compile(r"[A-Za-z][\w+.-]*:(?:(?!/\.)[^\\])*")
"""Absolute, with no escape and no dot segment, so that it means what it says under any base."""
_LONGEST_QUERY = 100_000


def graphs_that_can_match(
    store: Store, graphs: Sequence[NamedNode], query: str, prefixes: Mapping[str, str]
) -> Sequence[NamedNode]:
    probes = _probes(query, prefixes) if len(graphs) > 1 and len(query) <= _LONGEST_QUERY else None
    if not probes:
        return graphs
    return [
        graph
        for graph in graphs
        if any(next(store.quads_for_pattern(None, *probe, graph), None) is not None for probe in probes)
    ]


def _probes(query: str, prefixes: Mapping[str, str]) -> set[Probe] | None:
    """Each triple that the query can read matches one of them. None if that is not certain."""
    found = list(tokens(query))
    if "describe" in query.lower() or _may_be_misread(found):
        return None
    known, probes = prefixes_in_force(found, prefixes), set[Probe]()
    for statement in statements(found):
        if _letter(statement.tokens[0]) not in ("V", "I") or not (clauses := statement.clauses):
            return None
        for clause in clauses:
            if (shape := _CLAUSE.fullmatch("".join(map(_letter, clause)))) is None:
                return None
            for step in (token for token in clause[: shape.end(1)] if token.kind != "mark"):
                if (predicate := _node(step, known)) is None:
                    return None
                is_typing = predicate == RDF.type and shape[0] == "II"
                probes.add((predicate, _node(clause[1], known) if is_typing else None))
    return probes


def _may_be_misread(found: Sequence[Token]) -> bool:
    """In an expression, Oxigraph reads `?a<1)&&(?b>2` as two comparisons, where the lexer sees an IRI."""
    brackets = 0
    for token in found:
        brackets += (token.text == "(") - (token.text == ")")
        if brackets and token.kind == "iri" and not re.fullmatch(r"<(https?://|urn:)[^()'&|,]*>", token.text):
            return True
    return False


def _letter(token: Token) -> str:
    if token.kind == "word":
        return "I" if token.text == "a" else "N" if _CONSTANT.fullmatch(token.text) else "W"
    return _LETTERS.get(token.kind, token.text)


def _node(token: Token, prefixes: Mapping[str, str]) -> NamedNode | None:
    if token.text == "a":
        return RDF.type
    iri = token.iri(prefixes)
    try:
        return NamedNode(iri) if iri and _PLAIN_IRI.fullmatch(iri) else None
    except ValueError:
        return None
