"""Terms under which a query finds nothing: those that were renamed or merged, and misspelt ones."""

import re
from collections.abc import Iterator
from itertools import chain

from pyoxigraph import NamedNode

from kg.model.errors import did_you_mean
from kg.model.names import near_names
from kg.model.terms import KGS
from kg.ontology.vocabulary import used_predicates, vocabulary_of
from kg.sparql.lexer import Token, prefixes_in_force, tokens
from kg.storage.view import View

_PLAIN_NAME = re.compile(r"[\w-]{1,200}", re.ASCII)
_MOST_WARNINGS = 5


def term_warnings(view: View, query: str) -> list[str]:
    renamed, warnings = _renamed(view), []
    for iri, written in {iri: token.text for token, iri in _iris_in(view, query)}.items():
        if successor := renamed.get(iri):
            warnings.append(f"{written} was renamed or merged. Its data is under {successor}.")
        elif len(warnings) < _MOST_WARNINGS and _is_unheard_of(view, iri):
            warnings.append(f"{written} is neither defined nor used.{_suggestion(view, iri)}")
    return warnings


def _iris_in(view: View, query: str) -> Iterator[tuple[Token, str]]:
    found = list(tokens(query))
    prefixes = prefixes_in_force(found, view.iris.prefixes)
    for token in found:
        if token.kind == "name":
            token = token._replace(text=token.text.rstrip("."))  # The dot ends the triple.
        if iri := token.iri(prefixes):
            yield token, iri


def _is_unheard_of(view: View, iri: str) -> bool:
    if not iri.startswith(view.iris.terms) or not _PLAIN_NAME.fullmatch(iri.removeprefix(view.iris.terms)):
        return False
    term, vocabulary = NamedNode(iri), vocabulary_of(view)
    if vocabulary.term(term) or term in vocabulary.renamed or view.descriptions(term) or view.imported(term):
        return False
    return not any(chain(view.user_triples(None, term, None), view.user_triples(None, None, term)))


def _suggestion(view: View, iri: str) -> str:
    """Other operations take any spelling of a name, but an IRI has only one."""
    vocabulary = vocabulary_of(view)
    known = (*vocabulary.kinds.by_iri, *vocabulary.predicates.by_iri, *used_predicates(view))
    own = [
        term.value.removeprefix(view.iris.terms) for term in known if term.value.startswith(view.iris.terms)
    ]
    return did_you_mean(f"kg:{name}" for name in near_names(iri.removeprefix(view.iris.terms), own))


def with_successors(view: View, query: str) -> str:
    renamed = _renamed(view)
    for token, iri in reversed(list(_iris_in(view, query)) if renamed else []):
        if successor := renamed.get(iri):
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
