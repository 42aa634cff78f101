"""What stands around an entity: its properties, and the notes that mention it."""

from collections.abc import Iterator
from typing import Any

from pyoxigraph import Literal, NamedNode

from kg.memory.entities import Entity
from kg.memory.facts import Fact
from kg.memory.merges import members
from kg.memory.notes import Note
from kg.memory.paging import Page, Pattern, page_of_facts
from kg.memory.standing import superseded_by
from kg.model import limits
from kg.model.names import name_key
from kg.model.terms import KGS, RDFS
from kg.model.values import from_literal
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.periods import ASSERTED
from kg.storage.view import View

_VALUES_SHOWN = 20


def properties_of(view: View, entity: Entity, first_page: Page | None = None) -> dict[str, Any]:
    """A first page of its facts spares a query if it holds them all. Of contested values the latest shows."""
    name, values = vocabulary_of(view).name, {}
    given: dict[NamedNode, set[Literal]] = {}
    for description in entity.imported or view.imported(entity.iri):
        for predicate, terms in description.properties.items():
            if predicate != RDFS.label and (literals := [one for one in terms if isinstance(one, Literal)]):
                given.setdefault(predicate, set()).update(literals)
    for predicate, some in given.items():
        shown = [from_literal(one) for one in sorted(some, key=str)[:_VALUES_SHOWN]]
        values[name(predicate)] = shown if len(shown) > 1 else shown[0]
    page, spelled = first_page, dict[NamedNode, tuple[str, Any]]()
    if page is None or page.next_cursor or view.clocks.include_inactive:
        pattern = Pattern(subject=entity.iri, properties_only=True)
        page = page_of_facts(view.without_inactive(), pattern, limits.PAGE_ITEMS)
    for fact, period in page.facts:
        if fact.replaces and isinstance(period.object, Literal) and period.trust == ASSERTED:
            spelled[period.predicate] = _as_spelled(fact, name(period.predicate)), from_literal(period.object)
    replaced = {name(predicate) for predicate in spelled}
    return {key: value for key, value in values.items() if key not in replaced} | dict(spelled.values())


def _as_spelled(fact: Fact, name: str) -> str:
    """The key that the property was given under, unless its predicate now has another name."""
    given = fact.triples.text(KGS.spelledAs)
    return given if given and name_key(given) == name_key(name) else name


def notes_about(view: View, entity: NamedNode) -> Iterator[Note]:
    """The latest recorded first."""
    iris = {iri for member in members(view, entity) for iri in view.subjects(KGS.mentions, member)}
    for iri in sorted(iris, key=str, reverse=True):
        for note in map(Note, view.descriptions(iri)):
            if note.is_shown(view) and (view.clocks.include_inactive or not superseded_by(view, iri)):
                yield note
