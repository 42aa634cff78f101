"""The kinds and predicates, read from kg's own vocabulary graphs and from the imported ontologies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from pyoxigraph import Literal, NamedNode, Quad

from kg.model.errors import did_you_mean, invalid, not_found, quoted
from kg.model.names import name_key, near_names, snake_case
from kg.model.refs import local_name, parse_iri
from kg.model.scopes import STORE_WIDE
from kg.model.terms import FIXED_PREFIXES, KGS, OWL, RDF, RDFS, SH, Namespace, Term
from kg.ontology.axioms import Axioms, is_built_in
from kg.ontology.definitions import CORE, DEFINED, IMPORT, PRESET, USED, Definition, Kind, Predicate
from kg.ontology.imported_files import prefixes_of
from kg.ontology.term_names import Definitions, Prefixes
from kg.storage import graphs
from kg.storage.description import Description
from kg.storage.view import Clocks, View

PROPERTY_TYPES = (
    *(RDF.Property, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.FunctionalProperty, OWL.TransitiveProperty),
    *(OWL.SymmetricProperty, OWL.InverseFunctionalProperty),
)
_WELL_KNOWN_PREFIXES = {"schema": "https://schema.org/", "foaf": "http://xmlns.com/foaf/0.1/"}
_VANN = Namespace("http://purl.org/vocab/vann/")
_LOOKS_LIKE_IRI = re.compile(r"[a-z][a-z0-9+.-]*://|urn:", re.IGNORECASE)
Links = Mapping[NamedNode, Iterable[NamedNode]]


class Vocabulary:
    def __init__(self, view: View) -> None:
        self._iris = view.iris
        quads = _without_changes_to_core(view.vocabulary_quads())
        self.axioms = axioms = Axioms(quads)
        self.prefixes = _prefixes(view, axioms)
        self._declared_in = _declaring_graphs(quads)
        kinds, predicates = _classes(axioms), _properties(axioms)
        predicates |= {path for path in _paths_of_shapes(axioms) - kinds if not self.is_own(path)}
        for merged, _ in axioms.named_pairs(KGS.mergedIn):
            if graphs.VOCABULARY not in self._declared_in.get(merged, ()):
                kinds.discard(merged)
                predicates.discard(merged)
        self.renamed = {
            old: new
            for new, old in axioms.named_pairs(KGS.formerly)
            if old not in kinds and old not in predicates
        }
        same = [*self.renamed.items(), *axioms.named_pairs(OWL.equivalentProperty)]
        narrowing = [*axioms.subclasses(), *axioms.named_pairs(RDFS.subPropertyOf)]
        narrowing += [*same, *((second, first) for first, second in same)]
        self._broader, self._narrower = _links(narrowing), _links((up, down) for down, up in narrowing)
        self._ancestors: dict[NamedNode, frozenset[NamedNode]] = {}
        self.kinds = Definitions(
            (Kind.of(*self._read(iri)) for iri in kinds), view.iris, self.prefixes, self.are_equivalent
        )
        self.predicates = Definitions(
            (Predicate.of(*self._read(iri)) for iri in predicates),
            view.iris,
            self.prefixes,
            self.are_equivalent,
            reserved=(
                name_key(name.value)
                for iri, name in axioms.pairs(KGS.keepsName)
                if isinstance(iri, NamedNode) and isinstance(name, Literal) and self.is_own(iri)
                if iri not in kinds and iri not in predicates
            ),
        )

    def _read(self, iri: NamedNode) -> tuple[Description, str]:
        said = {predicate: tuple(terms) for predicate, terms in self.axioms.about.get(iri, {}).items()}
        for relation in said.keys() & {RDFS.subClassOf, RDFS.subPropertyOf}:
            said[relation] = tuple(dict.fromkeys(map(self.successor, said[relation])))
        return Description(iri, STORE_WIDE, said), PRESET if KGS.preset in said else self._origin(iri)

    def _origin(self, iri: NamedNode) -> str:
        """An ontology may declare a `kg:` term again, and define_predicate may add to an imported one."""
        where = self._declared_in.get(iri, set())
        if graphs.CORE in where:
            return CORE
        return DEFINED if graphs.VOCABULARY in where and (self.is_own(iri) or len(where) == 1) else IMPORT

    def successor(self, term: Term) -> Term:
        """What a term that was renamed or merged is now. Any other stays as it is."""
        return self.renamed.get(term, term) if isinstance(term, NamedNode) else term

    def is_own(self, iri: NamedNode) -> bool:
        return iri.value.startswith(self._iris.terms)

    def term(self, iri: NamedNode) -> Kind | Predicate | None:
        return self.kinds.by_iri.get(iri) or self.predicates.by_iri.get(iri)

    def kind(self, text: str) -> Kind:
        if kind := self.kinds.find(text):
            return kind
        near = near_names(text, self.kinds.names)
        advice = did_you_mean(near) or f" The kinds include {', '.join(self._some_kinds())}."
        raise invalid(f"There is no kind {quoted(text)}.{advice} define_kind adds one.", near=near)

    def _some_kinds(self) -> list[str]:
        own_first = sorted(self.kinds.by_iri.values(), key=lambda kind: kind.origin == IMPORT)
        return [self.name(kind.iri) for kind in own_first[:30]]

    def predicate_iri(self, text: str) -> NamedNode:
        """A predicate needs no definition: any name has an IRI, the same for all its spellings."""
        if predicate := self.predicates.find(text):
            return predicate.iri
        name = self.predicates.bare(text)
        if text.startswith((*FIXED_PREFIXES.values(), *(f"{prefix}:" for prefix in FIXED_PREFIXES))):
            raise invalid(f"{quoted(text)} is a term that kg keeps itself. Use a predicate of your own.")
        name = self.expanded(name)
        iri = parse_iri(name) if _LOOKS_LIKE_IRI.match(name) else self._iris.term(snake_case(name))
        if iri in self.kinds.by_iri or iri.value == self._iris.terms:
            raise invalid(
                f"{quoted(text)} cannot be a predicate: it is empty, or names a kind. Choose another name."
            )
        return iri

    def expanded(self, text: str) -> str:
        """`foaf:name` as an IRI. Text without a known prefix stays as it is."""
        prefix, _, rest = text.partition(":")
        return self.prefixes[prefix][0] + rest if rest and prefix in self.prefixes else text

    def is_single_valued(self, iri: NamedNode) -> bool:
        return iri in self.single_valued

    @cached_property
    def single_valued(self) -> frozenset[NamedNode]:
        return frozenset(iri for iri, predicate in self.predicates.by_iri.items() if predicate.single_valued)

    def ancestors(self, term: NamedNode) -> frozenset[NamedNode]:
        """The kind or predicate itself, its equivalents and all above them."""
        if term not in self._broader:
            return frozenset([term])
        if term not in self._ancestors:
            self._ancestors[term] = _reached(term, self._broader)
        return self._ancestors[term]

    def below(self, term: NamedNode) -> frozenset[NamedNode]:
        """All that have it among their `ancestors`, be they defined or not."""
        return _reached(term, self._narrower)

    def descendants(self, kind: NamedNode) -> list[NamedNode]:
        return sorted((one for one in self.below(kind) if one in self.kinds.by_iri), key=str)

    def are_equivalent(self, first: NamedNode, second: NamedNode) -> bool:
        return first in self.ancestors(second) and second in self.ancestors(first)

    def knows_class(self, iri: NamedNode) -> bool:
        """It is a kind, or stands for one."""
        return iri in self.kinds.by_iri or any(one in self.kinds.by_iri for one in self.ancestors(iri))

    def name(self, iri: NamedNode) -> str:
        """What a caller would write to mean this term."""
        iri = self.renamed.get(iri, iri)
        for terms in (self.kinds, self.predicates):
            if iri in terms.by_iri:
                return terms.name(iri)
        if not self.is_own(iri):
            return iri.value
        name = local_name(iri)
        return f"kg:{name}" if name.islower() and self.predicates.candidates(name) else name


def _classes(axioms: Axioms) -> set[NamedNode]:
    """RDFS asks for no declaration: whatever is used as a class is one."""
    used: list[Term] = [end for pair in axioms.pairs(RDFS.subClassOf) if _named(pair[:1]) for end in pair]
    for predicate, expression in (*axioms.pairs(RDFS.domain), *axioms.pairs(RDFS.range)):
        if OWL.AnnotationProperty not in axioms.objects(predicate, RDF.type):
            used += axioms.disjuncts(expression)
    found = _named([*axioms.of_type(OWL.Class, RDFS.Class), *used])
    return {iri for iri in found if not axioms.is_datatype(iri)}


def _properties(axioms: Axioms) -> set[NamedNode]:
    marks = (RDFS.domain, RDFS.range, RDFS.subPropertyOf, OWL.inverseOf)
    used = {subject for mark in marks for subject, _ in axioms.pairs(mark)}
    return _named(
        [*axioms.of_type(*PROPERTY_TYPES), *used.difference(axioms.of_type(OWL.AnnotationProperty))]
    )


def _paths_of_shapes(axioms: Axioms) -> set[NamedNode]:
    """So that a write can give what a shape asks for by its bare name. Some stand for a predicate already."""
    equivalents = {other for _, other in axioms.pairs(OWL.equivalentProperty)}
    others = equivalents.union(axioms.of_type(OWL.AnnotationProperty))
    return _named(path for _, path in axioms.pairs(SH.path) if path not in others)


def _named(terms: Iterable[Term]) -> set[NamedNode]:
    return {term for term in terms if isinstance(term, NamedNode) and not is_built_in(term)}


def _without_changes_to_core(quads: list[Quad]) -> list[Quad]:
    """An ontology may label a core term or put it under a class of its own, but not alter what it takes."""
    core = {quad.subject for quad in quads if quad.graph_name == graphs.CORE}
    fixed = (RDF.type, RDFS.domain, RDFS.range)
    return [
        q for q in quads if q.predicate not in fixed or q.subject not in core or q.graph_name == graphs.CORE
    ]


def _declaring_graphs(quads: Iterable[Quad]) -> Mapping[Term, set[object]]:
    declaring: defaultdict[Term, set[object]] = defaultdict(set)
    for quad in quads:
        if quad.predicate == RDF.type:
            declaring[quad.subject].add(quad.graph_name)
    return declaring


def _prefixes(view: View, axioms: Axioms) -> Prefixes:
    found: defaultdict[str, list[str]] = defaultdict(list)
    fixed = view.iris.prefixes
    preferred = [
        (prefix.value, namespace.value)
        for ontology, prefix in axioms.pairs(_VANN.preferredNamespacePrefix)
        for namespace in axioms.objects(ontology, _VANN.preferredNamespaceUri)
        if isinstance(prefix, Literal) and isinstance(namespace, Literal | NamedNode)
    ]
    today = view.with_clocks(Clocks(view.clocks.now))
    ontologies = (graph for graph in today.user_graphs if graph.scopes == STORE_WIDE)
    declared = [pair for graph in ontologies for pair in prefixes_of(today, [graph]).items()]
    for prefix, namespace in (*fixed.items(), *declared, *preferred, *_WELL_KNOWN_PREFIXES.items()):
        if prefix and fixed.get(prefix, namespace) == namespace and namespace not in found[prefix]:
            found[prefix].append(namespace)
    return dict(found)


def _links(pairs: Iterable[tuple[NamedNode, NamedNode]]) -> Links:
    links: dict[NamedNode, set[NamedNode]] = {}
    for start, end in pairs:
        links.setdefault(start, set()).add(end)
    return links


def _reached(start: NamedNode, links: Links) -> frozenset[NamedNode]:
    found, waiting = {start}, [start]
    while waiting:
        new = set(links.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return frozenset(found)


def vocabulary_of(view: View) -> Vocabulary:
    return view.from_vocabulary(Vocabulary)


def used_predicates(view: View) -> set[NamedNode]:
    """Those that visible facts use without a definition."""
    defined = vocabulary_of(view).predicates.by_iri
    return {used.iri for used in view.having(RDF.type, KGS.UsedPredicate) if used.iri not in defined}


def term_named(view: View, name: str, like: Definition | None = None) -> Kind | Predicate:
    """`Status` and `status` can both exist. The sort of `like`, or else the capital, tells them apart."""
    vocabulary, used = vocabulary_of(view), sorted(used_predicates(view), key=str)
    bare = vocabulary.kinds.bare(name)
    undefined = [iri for iri in used if name_key(vocabulary.kinds.bare(iri.value)) == name_key(bare)]
    is_predicate = bool(vocabulary.predicates.candidates(name) or undefined)
    means_kind = isinstance(like, Kind) if like else re.split("[:/#]", bare)[-1][:1].isupper()
    if (means_kind or not is_predicate) and (kind := vocabulary.kinds.find(name)):
        return kind
    if is_predicate:
        return vocabulary.predicates.find(name) or Predicate(Description(undefined[0], STORE_WIDE, {}), USED)
    near = near_names(
        name, [*vocabulary.kinds.names, *vocabulary.predicates.names, *map(vocabulary.name, used)]
    )
    raise not_found(
        f"There is no kind or predicate {quoted(name)}.{did_you_mean(near)} describe_ontology lists them.",
        near=near,
    )
