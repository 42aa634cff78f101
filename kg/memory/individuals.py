"""What the triples of user graphs say about a resource, read as they would be of an entity."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from pyoxigraph import Literal, NamedNode

from kg.model.errors import KgError
from kg.model.names import name_key
from kg.model.refs import local_name
from kg.model.scopes import STORE_WIDE
from kg.model.terms import OWL, RDF, RDFS, XSD, Term
from kg.ontology.axioms import best_text, is_built_in
from kg.ontology.definitions import DESCRIBING
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.description import Description
from kg.storage.view import View

_ANY_INDIVIDUAL = (OWL.NamedIndividual, OWL.Thing, RDFS.Resource)
_OF_A_TERM = {
    RDFS.subClassOf,
    RDFS.subPropertyOf,
    RDFS.domain,
    RDFS.range,
    OWL.equivalentClass,
    OWL.inverseOf,
}
_NAMES = ("preflabel", "label", "name", "title")
"""How naming properties end, best first: rdfs:label, foaf:name, dc:title, anyone's :name."""
_OTHER_NAMES = ("altlabel", "alternatename", "alternative", "nick", "hasexactsynonym")
_DESCRIPTIONS = ("description", "abstract")
_LONGEST_NAME = 300


@lru_cache(maxsize=4096)
def _ending(predicate: NamedNode) -> str:
    return local_name(predicate).casefold()


def is_naming(predicate: NamedNode) -> bool:
    return _ending(predicate) in _NAMES


def is_individual_class(kind: NamedNode) -> bool:
    return kind in _ANY_INDIVIDUAL or not is_built_in(kind)


def is_individual(said: Description) -> bool:
    """Not a class, a property, a shape or an ontology, nor a term that an ontology only annotates."""
    if classes := said.nodes(RDF.type):
        return any(map(is_individual_class, classes))
    return said.scopes != STORE_WIDE and _OF_A_TERM.isdisjoint(said.properties)


def _under(said: Iterable[Description], endings: Sequence[str]) -> list[Term]:
    return [
        term
        for one in said
        for predicate, terms in one.properties.items()
        if _ending(predicate) in endings
        for term in terms
        if isinstance(term, Literal)
    ]


def name_in(iri: NamedNode, said: Sequence[Description]) -> str:
    given = (best_text(_under(said, [ending])) for ending in _NAMES)
    return (
        next(filter(None, given), "")[:_LONGEST_NAME]
        or local_name(iri).replace("_", " ").strip()
        or iri.value
    )


def names_in(said: Sequence[Description]) -> list[str]:
    """In every language. A title beside a name is more often `Dr` than another name."""
    endings = [*_NAMES[:-1], *_OTHER_NAMES] if _under(said, _NAMES[:-1]) else [*_NAMES, *_OTHER_NAMES]
    names = (term.value.strip() for term in _under(said, endings) if isinstance(term, Literal))
    return [name for name in names if 0 < len(name) <= _LONGEST_NAME]


def description_in(said: Sequence[Description]) -> str | None:
    standard = (one.properties[key] for key in DESCRIBING for one in said if key in one.properties)
    return best_text(next(standard, ()) or _under(said, _DESCRIPTIONS))


def texts_in(said: Iterable[Description]) -> list[str]:
    """All its values that are words."""
    values = (term for one in said for terms in one.properties.values() for term in terms)
    return sorted(
        {
            one.value
            for one in values
            if isinstance(one, Literal) and (one.language or one.datatype == XSD.string)
        }
    )


def classes_in(view: View, said: Iterable[Description]) -> list[NamedNode]:
    """What says most comes first: a kind before a stranger's class, a narrow one before a broad one."""
    vocabulary = vocabulary_of(view)
    return sorted(
        {kind for one in said for kind in one.nodes(RDF.type)} - set(_ANY_INDIVIDUAL),
        key=lambda kind: (kind not in vocabulary.kinds.by_iri, -len(vocabulary.ancestors(kind)), kind.value),
    )


def imported_classes(view: View) -> list[NamedNode]:
    graphs = [graph.stored_as for graph in view.user_graphs]
    found = (row[0] for row in view.select("imported_classes", graphs=graphs)) if graphs else ()
    return list(filter(is_individual_class, found))


def classes_called(view: View, name: str) -> list[NamedNode]:
    """A kind, or else the classes of that name that visible user graphs use without a definition."""
    vocabulary = vocabulary_of(view)
    try:
        return [vocabulary.kind(name).iri]
    except KgError as error:
        found = [
            one
            for one in imported_classes(view)
            if name == one.value or name_key(name) == name_key(local_name(one))
        ]
        if not found or "candidates" in error.details:
            raise
        return found
