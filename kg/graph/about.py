"""One entity on one card."""

from collections.abc import Iterator
from datetime import datetime

from pyoxigraph import Literal

from kg.graph.cards import Section, fit, plain
from kg.graph.edges import Link, edges_from, link_row
from kg.memory.entities import Entity, kind_name, read_entity
from kg.memory.paging import Pattern, facts_matching
from kg.memory.resolving import resolve_across_time
from kg.memory.rows import FactRow, fact_row
from kg.memory.standing import superseded_by
from kg.memory.surroundings import notes_about
from kg.memory.wording import predicate_words
from kg.model.errors import invalid, not_found, quoted
from kg.model.terms import RDFS
from kg.model.tokens import estimate_tokens
from kg.operations.arguments import Answer, Budget, Name, Read, TermName, optional, required
from kg.operations.declaration import Effect, operation
from kg.storage.periods import ASSERTED
from kg.storage.view import View

_NAME_CHARACTERS = 120
_TEXT_CHARACTERS = 240
_DESCRIPTION_CHARACTERS = 600


class About(Read):
    ref: Name = required("A name or a ref.")
    budget: Budget = optional("Most tokens in the card.", 2_000)
    kind: TermName | None = optional("Picks among namesakes.")


class Card(Answer):
    ref: str
    markdown: str
    tokens: int
    truncated: bool


@operation(group="graph", effect=Effect.READ)
def about(view: View, request: About) -> Card:
    """One Markdown card on an entity: what it is, its links, its values and where it comes up."""
    iri = resolve_across_time(view, request.ref, request.kind)
    if (entity := read_entity(view, iri)) is None:
        if view.descriptions(iri):
            raise invalid(f"{view.iris.ref(iri)} is not an entity. get reads any record.")
        raise not_found(f"{quoted(request.ref)} was not yet known then. Give a later as_of.")
    sections = [
        Section(None, _identity(view, entity), "get"),
        Section("Links", _links(view, entity), "list_facts"),
        Section("Values", _values(view, entity), "list_facts"),
        Section("Comes up in", _notes(view, entity), "recall for notes"),
    ]
    kind = kind_name(view, entity)
    markdown, truncated = fit(f"{entity.name} ({kind})" if kind else entity.name, sections, request.budget)
    return Card(
        ref=view.iris.ref(iri), markdown=markdown, tokens=estimate_tokens(markdown), truncated=truncated
    )


def _identity(view: View, entity: Entity) -> Iterator[str]:
    comments = (one.text(RDFS.comment) for one in view.imported(entity.iri))
    yield f"- Ref: {plain(view.iris.ref(entity.iri), _DESCRIPTION_CHARACTERS)}"
    for successor in superseded_by(view, entity.iri):
        yield f"- Superseded by: {plain(view.iris.ref(successor), _DESCRIPTION_CHARACTERS)}"
    if description := entity.description or next(filter(None, comments), None):
        yield f"- Description: {plain(description, _DESCRIPTION_CHARACTERS)}"
    yield from (f"- Also called: {plain(alias, _NAME_CHARACTERS)}" for alias in entity.aliases)
    yield from (f"- {plain(f'{one.type}: {one.value}', _TEXT_CHARACTERS)}" for one in entity.identifiers)


def _links(view: View, entity: Entity) -> Iterator[str]:
    for edge in edges_from(view, [entity.iri]):
        link = link_row(view, edge)
        subject, end = (plain(one.name, _NAME_CHARACTERS) for one in (link.subject, link.object))
        predicate = predicate_words(view, edge.predicate)
        yield f"- {subject} {plain(predicate, _NAME_CHARACTERS)} {end}{_remarks(link)}"


def _values(view: View, entity: Entity) -> Iterator[str]:
    for fact, period in facts_matching(view, Pattern(subject=entity.iri, values_only=True)):
        text = f"{predicate_words(view, period.predicate)}: {period.object.value}"
        yield f"- {plain(text, _TEXT_CHARACTERS)}{_remarks(fact_row(view, fact, period))}"
    for description in view.imported(entity.iri):
        for predicate, terms in description.properties.items():
            for term in terms if predicate not in (RDFS.label, RDFS.comment) else ():
                if isinstance(term, Literal):
                    yield f"- {plain(f'{predicate_words(view, predicate)}: {term.value}', _TEXT_CHARACTERS)}"


def _notes(view: View, entity: Entity) -> Iterator[str]:
    for note in notes_about(view, entity.iri):
        said = f"{note.author}: {note.text}" if note.author else note.text
        remarks = [_day(note.start(view)), view.iris.ref(note.iri)]
        remarks += [note.trust] if note.trust != ASSERTED else []
        remarks += [f"ended {_day(note.end)}"] if note.end <= view.clocks.at else []
        yield f"- {plain(said, _TEXT_CHARACTERS)} ({', '.join(remarks)})"


def _remarks(row: Link | FactRow) -> str:
    if row.valid_from is None:
        return ""
    since = _day(row.valid_from)
    remarks = [f"{since} to {_day(row.valid_until)}" if row.valid_until else f"from {since}"]
    remarks += [row.trust] if row.trust != ASSERTED else []
    remarks += ["contested"] if row.contested else []
    return f" ({', '.join(remarks)})"


def _day(moment: datetime) -> str:
    return moment.date().isoformat()
