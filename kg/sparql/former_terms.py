"""Queries that name a kind or a predicate by the IRI that it had before it was renamed or merged."""

from collections.abc import Iterator

from pyoxigraph import NamedNode

from kg.model.terms import KGS
from kg.ontology.vocabulary import vocabulary_of
from kg.sparql.lexer import Token, prefixes_in_force, tokens
from kg.storage.view import View


def former_terms(view: View, query: str) -> Iterator[tuple[Token, NamedNode]]:
    """Each as it is written, with the IRI that its data has in the view."""
    renamed = _renamed(view)
    found = list(tokens(query)) if renamed else []
    prefixes = prefixes_in_force(found, view.iris.prefixes)
    for token in found:
        if token.kind == "name":
            token = token._replace(text=token.text.rstrip("."))  # The dot ends the triple.
        if successor := renamed.get(token.iri(prefixes) or ""):
            yield token, successor


def with_successors(view: View, query: str) -> str:
    for token, successor in reversed(list(former_terms(view, query))):
        query = f"{query[: token.start]}{successor}{query[token.start + len(token.text) :]}"
    return query


def _renamed(view: View) -> dict[str, NamedNode]:
    today = {old.value: new for old, new in vocabulary_of(view).renamed.items()}
    if not (today and view.clocks.as_of):
        return today
    return {
        old.value: new
        for new, predicate, old, _ in view.log.defined()
        if predicate == KGS.formerly and isinstance(new, NamedNode) and isinstance(old, NamedNode)
    }
