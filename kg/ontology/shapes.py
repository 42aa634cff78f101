"""The shapes that the vocabulary implies. Each is built when a write first needs it."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode

from kg.model.resources import resource_folder
from kg.ontology.property_schemas import shape_for
from kg.ontology.vocabulary import Definition, Kind, Predicate, vocabulary_of
from kg.storage.view import View

if TYPE_CHECKING:
    from kg.ontology.shacl import Shapes

_PREFIX = "@prefix sh: <http://www.w3.org/ns/shacl#> ."


def _parsed(turtle: str) -> "Shapes":
    from kg.ontology.shacl import Shapes

    return Shapes(turtle)


@cache
def record_shapes() -> "Shapes":
    files = sorted(resource_folder("shapes").glob("*.ttl"))
    return _parsed("\n".join(path.read_text(encoding="utf-8") for path in files))


class DerivedShapes:
    def __init__(self, view: View) -> None:
        self._vocabulary = vocabulary_of(view)
        self._iris = view.iris
        self._built: dict[str, Shapes] = {}

    def of_ends(self, predicate: Predicate) -> "Shapes":
        return self._shape(self._ends(predicate))

    def of_properties(self, term: Definition) -> "Shapes":
        return self._shape(self._properties(term))

    def as_turtle(self, term: Definition) -> str | None:
        """All the shapes of one term; None if it constrains nothing."""
        bodies = [self._properties(term)] if term.property_schema else []
        if isinstance(term, Predicate) and (term.subject_kinds or term.object_kinds):
            bodies.insert(0, self._ends(term))
        return "\n".join([_PREFIX, *(f"[] {body} ." for body in bodies)]) if bodies else None

    def _ends(self, predicate: Predicate) -> str:
        """Domain and range."""
        parts = [f"a sh:NodeShape ; sh:targetSubjectsOf {predicate.iri}"]
        if predicate.subject_kinds:
            parts.append(_one_of(predicate.subject_kinds))
        if predicate.object_kinds:
            parts.append(f"sh:property [ sh:path {predicate.iri} ; {_one_of(predicate.object_kinds)} ]")
        return " ; ".join(parts)

    def _properties(self, term: Definition) -> str:
        """A kind's properties, or a predicate's attributes."""
        return shape_for(term.property_schema or {}, lambda name: self.path(term, name))

    def path(self, term: Definition, name: str) -> NamedNode:
        return self._vocabulary.predicate_iri(name) if isinstance(term, Kind) else self._iris.field(name)

    def _shape(self, body: str) -> "Shapes":
        if body not in self._built:
            self._built[body] = _parsed(f"{_PREFIX} <urn:kg:shape> {body} .")
        return self._built[body]


def _one_of(kinds: Sequence[NamedNode]) -> str:
    return "sh:or (" + " ".join(f"[ sh:class {kind} ]" for kind in kinds) + ")"
