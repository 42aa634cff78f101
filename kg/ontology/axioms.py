"""The vocabulary's triples by subject, and the OWL constructs that span several of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from kg.model.terms import KGS, OWL, RDF, RDFS, SH, XSD, Term

_BUILT_IN = (RDF.iri, RDFS.iri, OWL.iri, XSD.iri, SH.iri, KGS.iri, "http://www.w3.org/2003/11/swrl")
_DATATYPES = {
    *(RDFS.Literal, RDF.langString, RDF.PlainLiteral, RDF.XMLLiteral, RDF.HTML, RDF.JSON),
    *(OWL.real, OWL.rational),
}
_DEEPEST_EXPRESSION = 16


def is_built_in(iri: NamedNode) -> bool:
    """The terms that ontologies are written with. Declaring one again makes it no kind or predicate."""
    return iri.value.startswith(_BUILT_IN)


class Axioms:
    def __init__(self, quads: Iterable[Quad]) -> None:
        self.about: dict[Term, dict[NamedNode, list[Term]]] = {}
        self._uses: defaultdict[NamedNode, list[tuple[Term, Term]]] = defaultdict(list)
        for subject, predicate, end in dict.fromkeys((q.subject, q.predicate, q.object) for q in quads):
            self.about.setdefault(subject, {}).setdefault(predicate, []).append(end)
            self._uses[predicate].append((subject, end))

    def objects(self, subject: Term, predicate: NamedNode) -> Sequence[Term]:
        return self.about.get(subject, {}).get(predicate, ())

    def object(self, subject: Term, predicate: NamedNode) -> Term | None:
        return next(iter(self.objects(subject, predicate)), None)

    def pairs(self, predicate: NamedNode) -> Sequence[tuple[Term, Term]]:
        return self._uses.get(predicate, ())

    def named_pairs(self, predicate: NamedNode) -> list[tuple[NamedNode, NamedNode]]:
        pairs = self.pairs(predicate)
        return [(s, o) for s, o in pairs if isinstance(s, NamedNode) and isinstance(o, NamedNode)]

    def of_type(self, *types: NamedNode) -> list[Term]:
        return [subject for subject, type in self.pairs(RDF.type) if type in types]

    def items(self, head: Term | None) -> list[Term]:
        """Of an RDF list, as far as it is well formed."""
        found: dict[Term, Term] = {}
        while head is not None and head not in found and (item := self.object(head, RDF.first)) is not None:
            found[head] = item
            head = self.object(head, RDF.rest)
        return list(found.values())

    def is_datatype(self, term: Term) -> bool:
        if isinstance(term, NamedNode) and (term.value.startswith(XSD.iri) or term in _DATATYPES):
            return True
        return RDFS.Datatype in self.objects(term, RDF.type)

    def conjuncts(self, expression: Term) -> list[Term]:
        """The parts of an intersection, however nested. Anything else is its own only part."""
        return list(self._flattened(expression, OWL.intersectionOf, set()))

    def disjuncts(self, expression: Term) -> list[Term]:
        return list(self._flattened(expression, OWL.unionOf, set()))

    def _flattened(self, term: Term, operator: NamedNode, seen: set[Term], depth: int = 0) -> Iterator[Term]:
        parts = self.items(self.object(term, operator)) if isinstance(term, BlankNode) else []
        if not parts or depth > _DEEPEST_EXPRESSION:
            yield term
        elif term not in seen:
            seen.add(term)
            for part in parts:
                yield from self._flattened(part, operator, seen, depth + 1)

    def superclasses(self) -> Iterator[tuple[NamedNode, Term]]:
        """Each named class with each class or restriction that all its members belong to."""
        for predicate in (RDFS.subClassOf, OWL.equivalentClass):
            for subject, expression in self.pairs(predicate):
                if isinstance(subject, NamedNode):
                    yield from ((subject, part) for part in self.conjuncts(expression))
        for subject, head in self.pairs(OWL.intersectionOf):
            if isinstance(subject, NamedNode):
                yield from ((subject, part) for one in self.items(head) for part in self.conjuncts(one))

    def subclasses(self) -> Iterator[tuple[NamedNode, NamedNode]]:
        """Narrower and broader named classes. Equivalent ones come both ways."""
        found: list[tuple[Term, Term]] = [*self.superclasses()]
        for subject, expression in self.pairs(OWL.equivalentClass):
            found += [(part, subject) for part in self.disjuncts(expression)]
        for predicate in (OWL.unionOf, OWL.disjointUnionOf):
            found += [(part, whole) for whole, head in self.pairs(predicate) for part in self.items(head)]
        return ((s, o) for s, o in found if isinstance(s, NamedNode) and isinstance(o, NamedNode))


def best_text(terms: Iterable[Term]) -> str | None:
    """English or untagged if there is such, and the same choice every time."""
    literals = (term for term in terms if isinstance(term, Literal) and term.value.strip())
    ranked = (
        (not (one.language or "en").startswith("en"), one.language or "", one.value) for one in literals
    )
    return min(ranked, default=(False, "", ""))[2].strip() or None
