"""The live vocabulary, and the individuals if asked, as one ontology in OWL 2 DL."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from pyoxigraph import Literal, NamedNode, Quad, Triple

from kg.interchange.profile import Profile
from kg.interchange.property_types import ANNOTATION, DATA, OBJECT, is_reserved, typed
from kg.interchange.stamp import EXPORT, Stamp, digest, ontology_iri, scope_digests, term_id
from kg.interchange.trees import Forest, Tree, axiom, union_of
from kg.model.scopes import STORE_WIDE
from kg.model.terms import KGS, OWL, RDF, RDFS, SH, SKOS
from kg.storage.graphs import CORE, VOCABULARY, UserGraph
from kg.storage.periods import ASSERTED
from kg.storage.view import View

Home = UserGraph | NamedNode | None
"""Where an axiom is kept: a user graph, one of the two vocabulary graphs, or None for the memory."""

CHOICES = {KGS.subjectKind: RDFS.domain, KGS.objectKind: RDFS.range}
_OF_AN_ENTITY = (RDF.type, RDFS.label, SKOS.altLabel, RDFS.comment, SKOS.exactMatch)
_TERM_TYPES = (OWL.Class, OBJECT, DATA, ANNOTATION)


@dataclass(frozen=True)
class Held:
    """An axiom as the export has it, and the stored ones that it stands for."""

    shown: Tree
    home: Home
    stored: tuple[Tree, ...]


class LiveOntology:
    """Making one reads the view. `fit` is the slow part, and needs no view."""

    def __init__(self, view: View, *, individuals: bool) -> None:
        self.iri = ontology_iri(view.iris)
        self.user_graphs = [one for one in view.user_graphs if individuals or one.scopes == STORE_WIDE]
        self._log = view.log
        self._core = [quad for quad in view.vocabulary_quads() if quad.graph_name == CORE]
        self._uses = _uses(view)
        self._memory = [*_entities(view), *_facts(view)] if individuals else []
        self.stamp = Stamp(
            store=view.log.store_id,
            commit=view.last_commit,
            scopes=sorted(scope_digests(view.scope_sets)),
            individuals=digest({one.key for one in self._memory}) if individuals else None,
            at=view.clocks.at if individuals else None,
            include_inactive=view.clocks.include_inactive,
        )
        self.held: defaultdict[str, list[Held]] = defaultdict(list)
        """By key. A declaration that is stored nowhere stands for nothing."""
        self.left_out: list[Tree] = []
        self.tangled = 0

    def fit(self) -> "LiveOntology":
        candidates = [*self._from_graphs(), *(Held(one, None, (one,)) for one in self._memory)]
        candidates += _ties_to_former_terms(self._log.defined(), [one.shown for one in candidates])
        header = axiom(self.iri, RDF.type, OWL.Ontology)
        profile = Profile([header, *(one.shown for one in candidates)], self._uses)
        candidates += [Held(axiom(iri, RDF.type, RDF.Property), VOCABULARY, ()) for iri, _ in self._uses]
        for one in candidates:
            if shown := profile.fit(one.shown):
                self.held[shown.key].append(Held(shown, one.home, one.stored))
            else:
                self.left_out.append(one.shown)
        for iri, type in profile.declarations:
            declaration = axiom(iri, RDF.type, type)
            self.held.setdefault(declaration.key, [Held(declaration, VOCABULARY, ())])
        return self

    def _from_graphs(self) -> Iterator[Held]:
        sources: list[tuple[Home, Iterable[Quad]]] = [(CORE, self._core), (VOCABULARY, self._log.defined())]
        sources += [(graph, self._log.as_given(graph)) for graph in self.user_graphs]
        for home, quads in sources:
            forest = Forest(quads)
            self.tangled += forest.tangled
            headers = typed(forest.axioms, OWL.Ontology)
            yield from _unions(forest.axioms, home)
            for one in forest.axioms:
                if (one.annotated or one).subject not in headers and not _is_bookkeeping(one):
                    yield Held(one, home, (one,))

    @property
    def axioms(self) -> list[Tree]:
        return [same[0].shown for same in self.held.values()]

    @property
    def terms(self) -> set[NamedNode]:
        return typed(self.axioms, *_TERM_TYPES)

    def triples(self) -> Iterator[Triple]:
        yield Triple(self.iri, RDF.type, OWL.Ontology)
        yield Triple(self.iri, OWL.versionInfo, Literal(f"commits/{self.stamp.commit}"))
        yield Triple(self.iri, EXPORT.stamp, self.stamp.literal)
        ids = [axiom(term, EXPORT.id, term_id(term)) for term in self.terms]
        ours = [axiom(name, RDF.type, ANNOTATION) for name in (EXPORT.id, EXPORT.stamp)]
        for one in sorted([*self.axioms, *ids, *ours], key=_reading_order):
            yield from one.triples()


def _reading_order(one: Tree) -> tuple[bool, str, bool, str]:
    subject = (one.annotated or one).subject
    is_named = isinstance(subject, NamedNode)
    return not is_named, subject.value if is_named else "", one.predicate != RDF.type, one.key


def _is_bookkeeping(one: Tree) -> bool:
    """Shapes are not OWL, and what is said of OWL's own terms is not the ontology's to say."""
    subject = one.subject
    return (isinstance(subject, NamedNode) and is_reserved(subject)) or any(
        name.value.startswith((KGS.iri, SH.iri, EXPORT.iri)) for name in one.names()
    )


def _ties_to_former_terms(defined: Iterable[Quad], axioms: list[Tree]) -> list[Held]:
    """An imported ontology goes on naming a term that was renamed or merged."""
    about = [quad.triple for quad in defined if quad.predicate in (KGS.formerly, KGS.mergedIn, RDF.type)]
    gone = {one.subject for one in about if one.predicate == KGS.mergedIn}
    gone -= {one.subject for one in about if one.predicate == RDF.type}
    if not gone:
        return []
    classes = typed(axioms, OWL.Class, RDFS.Class)
    return [
        Held(
            axiom(old, OWL.equivalentClass if new in classes else OWL.equivalentProperty, new), VOCABULARY, ()
        )
        for new, predicate, old in about
        if predicate == KGS.formerly
        and old in gone
        and isinstance(old, NamedNode)
        and isinstance(new, NamedNode)
    ]


def _unions(axioms: Iterable[Tree], home: Home) -> Iterator[Held]:
    choices: defaultdict[tuple[NamedNode, NamedNode], dict[NamedNode, Tree]] = defaultdict(dict)
    for one in axioms:
        if (
            one.predicate in CHOICES
            and isinstance(one.subject, NamedNode)
            and isinstance(one.object, NamedNode)
        ):
            choices[one.subject, CHOICES[one.predicate]][one.object] = one
    for (subject, predicate), kinds in choices.items():
        allowed = union_of(kinds) if len(kinds) > 1 else next(iter(kinds))
        yield Held(axiom(subject, predicate, allowed), home, tuple(kinds.values()))


def _uses(view: View) -> list[tuple[NamedNode, bool]]:
    rows = view.with_clocks(replace(view.clocks, include_inactive=True)).select("predicate_uses")
    return sorted(((row["predicate"], row["is_value"].value == "true") for row in rows), key=str)


def _entities(view: View) -> Iterator[Tree]:
    for row in view.select("entities_named"):
        for said in view.descriptions(row["entity"]):
            if not said.terms(OWL.sameAs) and said.text(KGS.trust) in (None, ASSERTED):
                yield from (axiom(said.iri, one, end) for one in _OF_AN_ENTITY for end in said.terms(one))


def _facts(view: View) -> Iterator[Tree]:
    """Those between entities and values. A note is no individual."""
    for row in view.select("periods_shown"):
        ends = [end for end in (row["subject"], row["object"]) if isinstance(end, NamedNode)]
        if row["trust"].value == ASSERTED and all(
            view.iris.collection(end) in (None, "entities") for end in ends
        ):
            yield axiom(row["subject"], row["predicate"], row["object"])
