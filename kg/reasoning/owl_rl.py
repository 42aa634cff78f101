"""owlrl, on Oxigraph's terms. It is slow to import and to run, so only a worker loads this."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import rdflib
from owlrl import OWLRL_Semantics
from pyoxigraph import BlankNode, Literal, NamedNode, Triple
from rdflib import OWL, RDF

from kg.model.terms import XSD, Term


class _Semantics(OWLRL_Semantics):  # type: ignore[misc]
    def store_triple(self, triple: tuple[Any, Any, Any]) -> None:
        """Two values that had to be one are an inconsistency. owlrl would swap them wherever they stand."""
        subject, predicate, end = triple
        if not isinstance(subject, rdflib.Literal) and not (
            predicate == OWL.sameAs and (subject == end or isinstance(end, rdflib.Literal))
        ):
            super().store_triple(triple)

    def rules(self, triple: tuple[Any, Any, Any], cycle_num: int) -> None:
        if triple[1] == OWL.hasKey:
            self._apply_key(triple[0], list(self.graph.items(triple[2])))
        else:
            # In cycle 1 it lists the blank nodes, in quadratic time, for a cleaning that `close` does itself.
            super().rules(triple, cycle_num + 1)

    def _apply_key(self, kind: Any, properties: list[Any]) -> None:
        """owlrl ignores a key's last property, and so makes all instances the same under a key of one."""
        holders: defaultdict[tuple[Any, ...], list[Any]] = defaultdict(list)
        for instance in self.graph.subjects(RDF.type, kind) if properties else ():
            for values in product(*(self.graph.objects(instance, one) for one in properties)):
                holders[values].append(instance)
        for first, *others in holders.values():
            for other in others:
                self.store_triple((first, OWL.sameAs, other))

    def add_error(self, message: str) -> None:
        """queries/inconsistencies.rq finds them again, with the individuals at fault."""


def close(triples: Iterable[Triple]) -> Iterator[Triple]:
    """These triples and all that follow from them, as far as RDF can say them."""
    originals: dict[Any, Term] = {}
    graph = rdflib.Graph()
    for triple in triples:
        terms = [_to_rdflib(term) for term in triple]
        originals.update(zip(terms, triple, strict=True))
        graph.add((terms[0], terms[1], terms[2]))
    _Semantics(graph, axioms=False, daxioms=False).closure()
    for found in graph:
        subject, predicate, end = (
            originals[one] if one in originals else NamedNode(str(one)) for one in found
        )
        if isinstance(subject, NamedNode | BlankNode) and isinstance(predicate, NamedNode):
            yield Triple(subject, predicate, end)


def _to_rdflib(term: Term) -> rdflib.term.Node:
    if isinstance(term, NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, BlankNode):
        return rdflib.BNode(term.value)
    if not isinstance(term, Literal):
        return rdflib.Literal(str(term))  # A triple term is only a value to OWL.
    datatype = None if term.language or term.datatype == XSD.string else term.datatype.value
    return rdflib.Literal(term.value, lang=term.language, datatype=datatype, normalize=False)
