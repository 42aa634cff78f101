"""A kind or a predicate, as its triples describe it."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pyoxigraph import NamedNode

from kg.model.names import name_key, pascal_case, snake_case
from kg.model.refs import local_name
from kg.model.terms import KGS, OWL, RDF, RDFS, SKOS
from kg.ontology.axioms import best_text
from kg.storage.description import Description

CORE, DEFINED, PRESET, IMPORT, USED = "core", "defined", "preset", "import", "used"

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


@dataclass(frozen=True)
class Definition:
    """It only reads its triples; it keeps no second copy of them."""

    triples: Description
    origin: str

    @property
    def iri(self) -> NamedNode:
        return self.triples.iri

    @cached_property
    def name(self) -> str:
        """Another term may have the same. `Vocabulary.name` gives one that means this term alone."""
        local = local_name(self.iri)
        if kept := self.triples.text(KGS.keepsName):
            return kept
        if self.origin == IMPORT and self.label and _OPAQUE.fullmatch(local):
            return self.spelled(self.label)
        return local

    @staticmethod
    def spelled(words: str) -> str:
        return snake_case(words)

    @property
    def label(self) -> str | None:
        return self._first_text(_LABELS)

    @property
    def description(self) -> str:
        # OBO ontologies keep editors' remarks in rdfs:comment, so a definition goes before it.
        return (
            self._first_text([*DESCRIBING[1:], DESCRIBING[0]] if self.origin == IMPORT else DESCRIBING) or ""
        )

    def _first_text(self, predicates: Iterable[NamedNode]) -> str | None:
        return next(filter(None, (best_text(self.triples.terms(one)) for one in predicates)), None)

    @cached_property
    def aliases(self) -> list[str]:
        labels = (text.strip() for one in (*_LABELS, *_SYNONYMS) for text in self.triples.texts(one))
        by_key = {name_key(label): label for label in labels if label}
        by_key.pop(name_key(self.name), None)
        return list(by_key.values())

    @property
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
