"""A kind or a predicate, as its triples describe it."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from weakref import WeakValueDictionary

from pyoxigraph import NamedNode

from kg.model.names import name_key, name_words, pascal_case, snake_case
from kg.model.refs import local_name
from kg.model.terms import KGS, OWL, RDF, RDFS, SKOS
from kg.model.words import index_terms, query_terms
from kg.ontology.axioms import best_text
from kg.storage.description import Description

CORE, DEFINED, PRESET, IMPORT, USED = "core", "defined", "preset", "import", "used"
ANY_KIND = "Concept"
"""For an entity that no other kind fits."""

DESCRIBING = (
    RDFS.comment,
    SKOS.definition,
    NamedNode("http://purl.obolibrary.org/obo/IAO_0000115"),
    NamedNode("http://purl.org/dc/terms/description"),
    NamedNode("http://purl.org/dc/elements/1.1/description"),
)

_LABELS = (SKOS.prefLabel, RDFS.label)
_SYNONYMS = (SKOS.altLabel, NamedNode("http://www.geneontology.org/formats/oboInOwl#hasExactSynonym"))
_OPAQUE = re.compile(r".*\d{4}.*|[A-Za-z]{0,4}[_-]?\d+|R(?=.*\d)[0-9A-Za-z]{18,}|OWL\w+_[0-9a-f_]{36}")
"""As OBO, Wikidata, WebProtégé and Protégé mint them."""

_IN_USE: "WeakValueDictionary[NamedNode, Definition]" = WeakValueDictionary()


def meaning_of(description: str) -> str:
    """The stems of the words that carry it."""
    return " ".join(query_terms(description))


@dataclass(frozen=True)
class Definition:
    """What it works out from its triples is kept: a search reads every term, and there can be thousands."""

    triples: Description
    origin: str

    @classmethod
    def of(cls, triples: Description, origin: str) -> Self:
        """Each change builds the vocabulary anew, and a term that it left alone keeps what was worked out."""
        known = _IN_USE.get(triples.iri)
        if isinstance(known, cls) and (known.origin, known.triples.properties) == (
            origin,
            triples.properties,
        ):
            return known
        _IN_USE[triples.iri] = made = cls(triples, origin)
        return made

    @property
    def iri(self) -> NamedNode:
        return self.triples.iri

    @cached_property
    def name(self) -> str:
        """Another term may have the same. `Vocabulary.name` gives one that means this term alone."""
        if kept := self.triples.text(KGS.keepsName):
            return kept
        if self.origin == IMPORT and _OPAQUE.fullmatch(self.local_name) and self.label:
            return self.spelled(self.label)
        return self.local_name

    @cached_property
    def local_name(self) -> str:
        return local_name(self.iri)

    @staticmethod
    def spelled(words: str) -> str:
        return snake_case(words)

    @cached_property
    def label(self) -> str | None:
        return self._first_text(_LABELS)

    @cached_property
    def description(self) -> str:
        # OBO ontologies keep editors' remarks in rdfs:comment, so a definition goes before it.
        return (
            self._first_text([*DESCRIBING[1:], DESCRIBING[0]] if self.origin == IMPORT else DESCRIBING) or ""
        )

    def _first_text(self, predicates: Iterable[NamedNode]) -> str | None:
        said = self.triples.properties
        return next(filter(None, (best_text(said[one]) for one in predicates if one in said)), None)

    @property
    def aliases(self) -> list[str]:
        return [label for key, label in self.labels_by_key.items() if key != self.key]

    @cached_property
    def key(self) -> str:
        return name_key(self.name)

    @cached_property
    def labels_by_key(self) -> dict[str, str]:
        said = (one for one in (*_LABELS, *_SYNONYMS) if one in self.triples.properties)
        labels = (text.strip() for one in said for text in self.triples.texts(one))
        return {name_key(label): label for label in labels if label}

    @cached_property
    def name_terms(self) -> frozenset[str]:
        """What keyword search would find its name by."""
        return frozenset(index_terms(" ".join(name_words(self.name))))

    @cached_property
    def search_terms(self) -> frozenset[str]:
        return self.name_terms.union(index_terms(" ".join([self.description, *self.aliases])))

    @cached_property
    def meaning(self) -> str:
        return meaning_of(self.description)

    @cached_property
    def is_deprecated(self) -> bool:
        return self.triples.text(OWL.deprecated) == "true"

    @cached_property
    def property_schema(self) -> dict[str, Any] | None:
        schema: dict[str, Any] | None = self.triples.value(KGS.propertySchema)
        return schema

    @cached_property
    def schema_versions(self) -> list[dict[str, Any]]:
        """Oldest first, ending with the one in force. One that define_kind gave has no version."""
        former = sorted(
            map(json.loads, self.triples.texts(KGS.formerSchema)), key=lambda one: one["position"]
        )
        versions = [{"version": one["version"], "definition": one["definition"]} for one in former]
        if self.property_schema is not None:
            versions.append(
                {"version": self.triples.value(KGS.schemaVersion), "definition": self.property_schema}
            )
        return versions

    def has_type(self, type: NamedNode) -> bool:
        return type in self.triples.terms(RDF.type)


class Kind(Definition):
    @staticmethod
    def spelled(words: str) -> str:
        return pascal_case(words)

    @property
    def parents(self) -> list[NamedNode]:
        return [parent for parent in self.triples.nodes(RDFS.subClassOf) if parent != OWL.Thing]


class Predicate(Definition):
    @property
    def single_valued(self) -> bool:
        return self.has_type(OWL.FunctionalProperty)
