"""Applies an edited export's axioms to the graphs that they belong in."""

from collections.abc import Collection, Iterable, Sequence

from pyoxigraph import NamedNode

from kg.interchange.graph_edits import GraphEdit
from kg.interchange.live import CHOICES, Held, Home, LiveOntology
from kg.interchange.profile import without_companion
from kg.interchange.property_types import CLASS_TYPES, PROPERTY_TYPES, is_reserved
from kg.interchange.renames import Renames, subjects
from kg.interchange.trees import SYMMETRIC, Tree, axiom
from kg.model.refs import local_name
from kg.model.terms import KGS, OWL, RDF, RDFS, SKOS
from kg.storage.change import Change
from kg.storage.graphs import CORE, VOCABULARY

DECLARING = (*CLASS_TYPES, *PROPERTY_TYPES, RDFS.Datatype, OWL.NamedIndividual)
_ONE_AT_A_TIME = (RDFS.domain, RDFS.range, RDFS.comment, SKOS.prefLabel)


def is_declaration(one: Tree) -> bool:
    return one.predicate == RDF.type and one.object in DECLARING


def _is_stand_in(subject: object) -> bool:
    """Declared in the file only to keep it within the profile."""
    return isinstance(subject, NamedNode) and (is_reserved(subject) or without_companion(subject) != subject)


class VocabularyEdits:
    """`names` leads from the IRIs of the export to today's."""

    def __init__(self, change: Change, baseline: LiveOntology, names: Renames) -> None:
        self._change, self._names = change, names
        held = [one for same in baseline.held.values() for one in same]
        self._core = {one.shown.subject for one in held if one.home == CORE}
        self._exported = {tree.renamed(names).key for one in held for tree in one.stored}
        present = set(change.view.user_graphs)
        self._graphs: dict[Home, GraphEdit] = {VOCABULARY: GraphEdit(change, None)}
        self._graphs |= {one: GraphEdit(change, one) for one in baseline.user_graphs if one in present}
        self._refused: set[str] = set()

    def follow(self, renames: Renames) -> None:
        """`rename` leaves an imported ontology as it was given, but here its editor changed the IRI."""
        for home, graph in self._graphs.items():
            if home != VOCABULARY:
                graph.rename(renames)

    def remove(self, held: Held) -> None:
        if held.home == CORE:
            self._refuse(held.shown)
        elif graph := self._graphs.get(held.home):
            for stored in held.stored:
                graph.remove(stored.renamed(self._names))

    def drop(self, term: NamedNode) -> None:
        """What the export did not show of a deleted term, such as its property schema."""
        for stored in self._graphs[VOCABULARY].about(term):
            self._graphs[VOCABULARY].remove(stored)

    def add(self, added: Sequence[Tree], file: Sequence[Tree]) -> None:
        """A predicate that was only used has no stored declaration, and gets one with its first axiom."""
        described = {one.subject for one in added}
        declarations = [one for one in file if is_declaration(one) and one.subject in described - self._core]
        in_file = {one.key for one in file}
        used_both_ways = {without_companion(iri) for iri in subjects(file) if without_companion(iri) != iri}
        for one in map(self._about_own_term, (*added, *filter(self._is_undeclared, declarations))):
            subject = (one.annotated or one).subject
            if subject in self._core:
                self._refuse(one)
            elif subject in used_both_ways and is_declaration(one):
                self._home(one).add(axiom(NamedNode(subject.value), RDF.type, RDF.Property))
            elif not _is_stand_in(subject):
                self._displace_rivals(one, in_file)
                self._home(one).add(one)

    def _is_undeclared(self, declaration: Tree) -> bool:
        said = (one for graph in self._graphs.values() for one in graph.about(declaration.subject))
        return not any(map(is_declaration, said))

    def _about_own_term(self, one: Tree) -> Tree:
        """`Person disjointWith Robot` is as much about Robot, which may be changed."""
        match one.subject, *one.properties[0]:
            case NamedNode() as core, link, NamedNode() as other if link in SYMMETRIC and core in self._core:
                return axiom(other, link, core)
        return one

    def _home(self, one: Tree) -> GraphEdit:
        """Beside what is said of its subject already, so that an imported ontology stays in one piece."""
        subject = (one.annotated or one).subject
        holding = [graph for graph in self._graphs.values() if one.key in graph.keys]
        describing = (graph for graph in self._graphs.values() if graph.about(subject))
        return next(iter(holding), None) or next(describing, self._graphs[VOCABULARY])

    def _displace_rivals(self, one: Tree, in_file: Collection[str]) -> None:
        """Two ranges would mean both at once, so where both sides changed one, the file's wins."""
        if one.predicate not in _ONE_AT_A_TIME or not isinstance(one.subject, NamedNode):
            return
        for graph in self._graphs.values():
            for other in graph.about(one.subject):
                is_rival = CHOICES.get(other.predicate or KGS.name, other.predicate) == one.predicate
                if is_rival and other.key not in self._exported and other.key not in in_file:
                    graph.remove(other)
                    if one.subject not in self._names.values():
                        self._change.warn(
                            f"The {local_name(one.predicate)} of {local_name(one.subject)} has also "
                            "changed since the export. The file's replaces it."
                        )

    def _refuse(self, one: Tree) -> None:
        if is_declaration(one):  # A core predicate is declared after its uses, which change.
            return
        subject = (one.annotated or one).subject
        self._refused.add(local_name(subject) if isinstance(subject, NamedNode) else "an anonymous class")

    def finish(self) -> tuple[int, int]:
        """Returns how many triples were added and removed."""
        if self._refused:
            self._change.warn(core_warning(self._refused))
        edits = [graph.finish() for graph in self._graphs.values()]
        return sum(len(edit.added) for edit in edits), sum(len(edit.removed) for edit in edits)


def core_warning(names: Iterable[str]) -> str:
    return (
        f"Core terms cannot be changed, so the edits to {', '.join(sorted(names))} were not applied. "
        "Add a subclass or a subproperty of your own, and change that."
    )
