"""The shapes that the vocabulary implies or imports. Each is built when a write first needs it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from pyoxigraph import Literal, NamedNode

from kg.model.resources import resource_folder
from kg.model.terms import OWL, RDF, RDFS, SH, Term
from kg.ontology.axioms import Axioms
from kg.ontology.constraints import Choice, Maximum, constraints_of
from kg.ontology.datatypes import for_storage
from kg.ontology.definitions import Definition, Kind
from kg.ontology.evidence import Statement, statement_of
from kg.ontology.problems import UNCHECKED
from kg.ontology.property_schemas import shape_for
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.view import View

if TYPE_CHECKING:
    from kg.ontology.shacl import Shapes

_PREFIX = f"@prefix sh: <{SH.iri}> ."
_SAMPLE = NamedNode("urn:kg:sample")
_MARKS_OF_A_SHAPE = (
    SH.targetClass,
    SH.targetNode,
    SH.targetSubjectsOf,
    SH.targetObjectsOf,
    SH.target,
    SH.path,
)
_REMEMBERED_VERDICTS = 50_000


def _parsed(turtle: str) -> "Shapes":
    from kg.ontology.shacl import Shapes

    return Shapes(turtle)


@cache
def record_shapes() -> "Shapes":
    files = sorted(resource_folder("shapes").glob("*.ttl"))
    return _parsed("\n".join(path.read_text(encoding="utf-8") for path in files))


class Rules:
    """All the shapes of one version of the vocabulary."""

    def __init__(self, view: View) -> None:
        self.constraints = constraints_of(view)
        self.vocabulary = self.constraints.vocabulary
        self._iris = view.iris
        self._built: dict[str, Shapes] = {}
        self._verdicts: dict[tuple[Choice, object], bool] = {}
        axioms = self.vocabulary.axioms
        has_shapes = any(map(axioms.pairs, _MARKS_OF_A_SHAPE)) or axioms.of_type(SH.NodeShape)
        self.shapes_as_given = frozenset(_shape_graphs(view)) if has_shapes else frozenset()

    @cached_property
    def imported(self) -> "list[Shapes]":
        """Shapes may refer to those of another file, so they are read together unless that fails."""
        if not self.shapes_as_given:
            return []
        from kg.ontology.shacl import Shapes

        together = Shapes.given(statement for graph in self.shapes_as_given for statement in graph)
        if together.roots or len(self.shapes_as_given) == 1:
            return [together]
        return list(map(Shapes.given, self.shapes_as_given))

    @cached_property
    def with_schema(self) -> dict[NamedNode, Kind]:
        return {iri: kind for iri, kind in self.vocabulary.kinds.by_iri.items() if kind.property_schema}

    @cached_property
    def watched(self) -> frozenset[NamedNode] | None:
        """The predicates that some rule is about; None if a shape or a schema may be about any."""
        if self.shapes_as_given or self.with_schema:
            return None
        return frozenset([RDF.type, *self.vocabulary.predicates.by_iri, *self.constraints.counted])

    def ancestors(self, types: Iterable[NamedNode]) -> frozenset[NamedNode]:
        return frozenset[NamedNode]().union(*map(self.vocabulary.ancestors, types))

    def admits(self, choice: Choice, term: Term, types: frozenset[NamedNode]) -> bool:
        """Only its classes matter for a resource, so pyshacl is asked once for each set of them."""
        stand_in = term if isinstance(term, Literal) or term in choice.members else _SAMPLE
        assert isinstance(stand_in, NamedNode | Literal)
        if (key := (choice, (stand_in, types))) not in self._verdicts:
            typing = [(_SAMPLE, RDF.type, kind) for kind in self.ancestors(types)]
            broken = self._shape(f"a sh:NodeShape ; {_one_of(choice)}").violations(typing, [stand_in])
            verdict = all(one.component == UNCHECKED for one in broken)
            if len(self._verdicts) >= _REMEMBERED_VERDICTS or len(stand_in.value) > 200:
                return verdict
            self._verdicts[key] = verdict
        return self._verdicts[key]

    def of_maximum(self, maximum: Maximum) -> "Shapes":
        return self._shape(_at_most(maximum))

    def of_properties(self, term: Definition) -> "Shapes":
        return self._shape(self._properties(term))

    def datatypes(self, predicate: NamedNode) -> list[NamedNode]:
        """Those that a range or an imported shape asks of its values."""
        asked = [one for choice in self.constraints.ends(predicate).object for one in choice.datatypes]
        return [*self.shape_datatypes.get(predicate, ()), *(one for one in asked if one != RDFS.Literal)]

    @cached_property
    def shape_datatypes(self) -> dict[Term, list[NamedNode]]:
        return datatypes_by_path(self.vocabulary.axioms)

    def as_turtle(self, term: Definition) -> str | None:
        """All the shapes that are derived for one term; None if it constrains nothing."""
        bodies = [*self._of_predicate(term.iri), *self._of_kind(term.iri)]
        bodies += [self._properties(term)] if term.property_schema else []
        return "\n".join([_PREFIX, *(f"[] {body} ." for body in bodies)]) if bodies else None

    def _of_predicate(self, iri: NamedNode) -> Iterator[str]:
        if ends := self.constraints.ends(iri):
            parts = [f"a sh:NodeShape ; sh:targetSubjectsOf {iri}", *map(_one_of, ends.subject)]
            parts += [f"sh:property [ sh:path {iri} ; {_one_of(choice)} ]" for choice in ends.object]
            yield " ; ".join(parts)

    def _of_kind(self, iri: NamedNode) -> Iterator[str]:
        for other in sorted(self.constraints.disjoint.get(iri, ()), key=str):
            yield f"a sh:NodeShape ; sh:targetClass {iri} ; sh:not [ sh:class {other} ]"
        for maximum in self.constraints.maxima.get(iri, ()):
            yield f"{_at_most(maximum)} ; sh:targetClass {iri}"

    def _properties(self, term: Definition) -> str:
        """A kind's properties, or a predicate's attributes."""
        return shape_for(term.property_schema or {}, lambda name: self.path(term, name))

    def path(self, term: Definition, name: str) -> NamedNode:
        if not isinstance(term, Kind):
            return self._iris.field(name)
        found = self.vocabulary.predicates.candidates(name)
        return found[0].iri if found else self.vocabulary.predicate_iri(name)

    def _shape(self, body: str) -> "Shapes":
        if body not in self._built:
            self._built[body] = _parsed(f"{_PREFIX} <urn:kg:shape> {body} .")
        return self._built[body]


def datatypes_by_path(axioms: Axioms) -> dict[Term, list[NamedNode]]:
    found: defaultdict[Term, list[NamedNode]] = defaultdict(list)
    for shape, path in axioms.pairs(SH.path):
        for part in (shape, *axioms.items(axioms.object(shape, getattr(SH, "or")))):
            found[path] += [one for one in axioms.objects(part, SH.datatype) if isinstance(one, NamedNode)]
    return dict(found)


def _shape_graphs(view: View) -> Iterator[frozenset[Statement]]:
    """Their targets, classes and paths follow a term that was renamed or merged, as its data did."""
    successor = vocabulary_of(view).successor
    for quads in view.ontologies_as_given():
        if any(quad.predicate.value.startswith(SH.iri) for quad in quads):
            yield frozenset(
                (subject, predicate, successor(end)) for subject, predicate, end in map(statement_of, quads)
            )


def _one_of(choice: Choice) -> str:
    options = [
        "sh:nodeKind sh:BlankNodeOrIRI" if one == OWL.Thing else f"sh:class {one}" for one in choice.kinds
    ]
    facets = "".join(f" ; sh:{name} {bound}" for name, bound in choice.facets)
    options += [f"sh:datatype {one}{facets}" for one in choice.datatypes]
    options += [f"sh:in ({' '.join(map(str, choice.members))})"] if choice.members else []
    return "sh:or (" + " ".join(f"[ {option} ]" for option in options) + ")"


def _at_most(maximum: Maximum) -> str:
    bound = f"sh:maxCount {maximum.most}"
    if maximum.of_kind:
        bound = f"sh:qualifiedValueShape [ sh:class {maximum.of_kind} ] ; sh:qualifiedMaxCount {maximum.most}"
    return f"a sh:NodeShape ; sh:property [ sh:path {maximum.predicate} ; {bound} ]"


def rules_of(view: View) -> Rules:
    return view.from_vocabulary(Rules)


def value_of(view: View, predicate: NamedNode | None, value: Literal) -> Literal:
    """An agent's value as it is stored: `"2024-03-01"` is an `xsd:date` where the predicate takes those."""
    datatypes = rules_of(view).datatypes(predicate) if predicate else []
    return for_storage(value, datatypes) if datatypes else value
