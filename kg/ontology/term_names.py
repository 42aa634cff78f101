"""From a name to the term that it means, and from a term to a name that means it alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Generic, TypeVar

from pyoxigraph import NamedNode

from kg.model.errors import invalid, quoted
from kg.model.names import name_key
from kg.model.refs import Iris
from kg.model.terms import KGS, OWL
from kg.ontology.definitions import IMPORT, Definition

D = TypeVar("D", bound=Definition)
Prefixes = Mapping[str, Sequence[str]]
"""Two files may bind one prefix to different namespaces."""

_CANDIDATES_SHOWN = 10


class _Claim(IntEnum):
    """The lowest wins, so an import never takes a name from one of the store's own terms."""

    KEPT = 0
    OWN_NAME = 1
    OWN_ALIAS = 2
    IMPORTED_NAME = 3
    IMPORTED_ALIAS = 4
    DEPRECATED = 5


class Definitions(Generic[D]):
    """The kinds, or the predicates. `reserved` are the keys of names that mean none of them."""

    def __init__(
        self,
        definitions: Iterable[D],
        iris: Iris,
        prefixes: Prefixes,
        are_equivalent: Callable[[NamedNode, NamedNode], bool],
        reserved: Iterable[str] = (),
    ) -> None:
        self._own, self._prefixes, self._are_equivalent = iris.terms, prefixes, are_equivalent
        self._reserved = frozenset(reserved)
        self.by_iri: Mapping[NamedNode, D] = {
            one.iri: one for one in sorted(definitions, key=lambda one: (one.name, one.iri.value))
        }
        self._names: dict[NamedNode, str] = {}
        self._claims: defaultdict[str, list[tuple[_Claim, D]]] = defaultdict(list)
        for one in self.by_iri.values():
            for claim, key in _claims_of(one):
                self._claims[key].append((claim, one))
        standing_for = (KGS.formerly, OWL.equivalentClass, OWL.equivalentProperty)
        self._by_text = {
            other.value: one
            for relation in reversed(standing_for)
            for one in self.by_iri.values()
            if relation in one.triples.properties
            for other in one.triples.nodes(relation)
        } | {one.iri.value: one for one in self.by_iri.values()}

    def find(self, text: str) -> D | None:
        """By IRI, or by name or alias in any spelling, with or without a prefix. Refuses an ambiguous one."""
        found = self.candidates(text)
        if len(found) > 1:
            shown = [{"name": self.name(one.iri), "iri": one.iri.value} for one in found[:_CANDIDATES_SHOWN]]
            raise invalid(
                f"{quoted(text)} names {len(found)} terms: {', '.join(one['name'] for one in shown)}. "
                "Give the one that you mean.",
                candidates=shown,
            )
        return found[0] if found else None

    def candidates(self, text: str) -> list[D]:
        if one := self._by_text.get(text.removeprefix("<").removesuffix(">")):
            return [one]
        prefix, _, rest = text.partition(":")
        if text.startswith(self._own):
            return self._called(text.removeprefix(self._own), (self._own,))
        if rest and (namespaces := tuple(self._prefixes.get(prefix, ()))):
            exact = {one.iri: one for space in namespaces if (one := self._by_text.get(space + rest))}
            return list(exact.values()) or self._called(rest, namespaces)
        return [] if name_key(text) in self._reserved else self._called(text, ("",))

    def _called(self, name: str, namespaces: tuple[str, ...]) -> list[D]:
        claims = [
            pair for pair in self._claims.get(name_key(name), ()) if pair[1].iri.value.startswith(namespaces)
        ]
        best = min((claim for claim, _ in claims), default=None)
        found = list({one.iri: one for claim, one in claims if claim == best}.values())
        if len(found) > 1:
            found = [one for one in found if one.name == name] or found
        if all(self._are_equivalent(found[0].iri, other.iri) for other in found[1:]):
            return found[:1]
        return found

    def bare(self, text: str) -> str:
        return text.removeprefix(self._own).removeprefix("kg:")

    def name(self, iri: NamedNode) -> str:
        """The shortest spelling that leads back to it."""
        if iri not in self._names:
            term = self.by_iri[iri]
            prefixed = [
                f"{prefix}:{name}"
                for name in (term.name, None)
                for prefix, namespace in prefixes_for(iri, self._prefixes)
                for name in [name or iri.value.removeprefix(namespace)]
            ]
            spellings = (one for one in (term.name, *prefixed) if self.candidates(one) == [term])
            self._names[iri] = next(spellings, iri.value)
        return self._names[iri]

    @cached_property
    def names(self) -> list[str]:
        return list(map(self.name, self.by_iri))


def _claims_of(term: Definition) -> list[tuple[_Claim, str]]:
    """On the keys of its names."""
    name, alias = (_Claim.OWN_NAME, _Claim.OWN_ALIAS)
    if term.origin == IMPORT:
        name, alias = (
            (_Claim.DEPRECATED,) * 2 if term.is_deprecated else (_Claim.IMPORTED_NAME, _Claim.IMPORTED_ALIAS)
        )
    return [
        (_Claim.KEPT if term.triples.terms(KGS.keepsName) else name, term.key),
        (name, name_key(term.local_name)),
        *((alias, key) for key in term.labels_by_key if key != term.key),
    ]


def prefixes_for(iri: NamedNode, prefixes: Prefixes) -> list[tuple[str, str]]:
    """Those that can shorten it, each with its namespace, the closest fit first."""
    fitting = [
        (prefix, namespace)
        for prefix, namespaces in prefixes.items()
        for namespace in namespaces
        if iri.value.startswith(namespace) and iri.value != namespace
    ]
    return sorted(fitting, key=lambda pair: (-len(pair[1]), len(pair[0]), pair[0]))
