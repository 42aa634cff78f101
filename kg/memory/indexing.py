"""What the search indexes hold for each record."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pyoxigraph import NamedNode

from kg.memory.asides import ASIDE_TYPES, Aside, aside_type
from kg.memory.documents import Document, as_document, split_front_matter
from kg.memory.entities import read_entity
from kg.memory.facts import Fact, as_fact
from kg.memory.feedback import learned_confidence
from kg.memory.individuals import is_individual, is_naming, texts_in
from kg.memory.lineage import recorded_at
from kg.memory.merges import members, survivor
from kg.memory.notes import Note, as_note
from kg.memory.wording import sentence
from kg.model.refs import local_name
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, OWL, PROV, RDF, RDFS, SKOS
from kg.model.timeline import Interval
from kg.model.times import BEGINNING, FOREVER
from kg.model.words import name_phrase
from kg.ontology.vocabulary import vocabulary_of
from kg.storage import graphs
from kg.storage.delta import Delta, Edits
from kg.storage.description import Description
from kg.storage.passages import ALWAYS, AUTHOR, CALLED, Entry
from kg.storage.view import View

PASSAGE_CHARACTERS = 1_000
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"[.!?]\s|[。\n]", r"\s")]
_NEVER = Interval(FOREVER, FOREVER)
_QUALIFIER = re.compile(r" \([^()]*\)$")


def index_entries(view: View, edits: Edits) -> Iterator[Entry]:
    """An entry for each record that `edits` touched, and for each whose text quotes a name that changed."""
    records: dict[tuple[NamedNode, ScopeSet], None] = {}
    owners = {graph.stored_as: [graph.scopes] for graph in view.user_graphs}
    for (graph, subject), edit in edits.items():
        if not isinstance(subject, NamedNode):
            continue
        # Of a graph that has gone, the scopes are no longer known.
        free = owners.get(graph, view.scope_sets) if graphs.is_user_graph(graph) else ()
        for scopes in [own] if (own := graphs.scopes_of_records(graph)) else free:
            records[subject, scopes] = None
            records.update(((iri, scopes), None) for iri in _dependents(view, subject, scopes, edit))
    for iri, scopes in records:
        if view.iris.collection(iri) in ("entities", "facts", "notes", *ASIDE_TYPES, None):
            yield _entry(view, iri, scopes)


def _dependents(view: View, iri: NamedNode, scopes: ScopeSet, edit: Delta) -> Iterator[NamedNode]:
    for quad in (*edit.removed, *edit.added):
        if quad.predicate == OWL.sameAs and isinstance(quad.object, NamedNode):
            yield survivor(view, quad.object, scopes)
    if any(is_naming(quad.predicate) for quad in edit.removed):
        yield from (one.iri for one in view.having(KGS.summarizes, iri, scopes))
        for member in members(view, iri, scopes):
            for end in (RDF.subject, RDF.object):
                yield from (fact.iri for fact in view.having(end, member, scopes))


def _entry(view: View, iri: NamedNode, scopes: ScopeSet) -> Entry:
    description = view.describe(iri, scopes)
    if type := aside_type(view, description):
        aside = Aside(description)
        passages, title = split_passages(aside.text), aside.title(view) or ""
        if title:
            passages[0] = f"{title}\n{passages[0]}"
        entry = Entry(iri, scopes, type, passages, span=Interval(BEGINNING, aside.end), title=title)
        return _in_conversation(view, entry, description) if type == "turn" and description else entry
    if fact := as_fact(description):
        return _fact_entry(view, fact)
    if note := as_note(description):
        return _note_entry(view, note)
    if document := as_document(description):
        return _document_entry(view, document)
    entity = read_entity(view, iri, scopes)
    if not entity or not (
        description or any(one.scopes == scopes and is_individual(one) for one in entity.imported)
    ):
        return Entry(iri, scopes)
    names = [entity.name, *entity.aliases]
    words = [*names, *(identifier.value for identifier in entity.identifiers)]
    kind = vocabulary_of(view).term(entity.kind) if entity.kind else None
    about = entity.description
    values = [text for text in texts_in(entity.imported) if text not in (*names, about)]
    heading = f"({kind.name if kind else local_name(entity.kind)})" if entity.kind else None
    text = " ".join(filter(None, [", ".join(words), heading, about, *values]))
    return Entry(
        iri,
        scopes,
        "entity",
        split_passages(text),
        names,
        span=_NEVER if description.terms(OWL.sameAs) else ALWAYS,
        learned=learned_confidence(description),
        keys=_name_keys(CALLED, words),
    )


def _in_conversation(view: View, entry: Entry, turn: Description) -> Entry:
    session = turn.required_node(PROV.wasDerivedFrom)
    return replace(entry, said=recorded_at(view, turn), conversation=session.value)


def _fact_entry(view: View, fact: Fact) -> Entry:
    periods = fact.periods(view)
    first = next(iter(periods), None)
    parts = [sentence(view, fact, first), fact.description, fact.evidence]
    ends = first or fact
    return Entry(
        fact.iri,
        fact.scopes,
        "fact",
        split_passages(". ".join(filter(None, parts))),
        span=Interval(periods[0].interval.start, periods[-1].interval.end) if periods else _NEVER,
        triple=(ends.subject, fact.predicate, ends.object if isinstance(ends.object, NamedNode) else None),
        learned=learned_confidence(fact.triples),
    )


def _note_entry(view: View, note: Note) -> Entry:
    """Each passage carries the title, since the later ones seldom name their subject."""
    texts = [*split_passages(note.text), *split_passages(note.summary or "")]
    title, author = note.title or "", note.author or ""
    return Entry(
        note.iri,
        note.scopes,
        "note",
        [f"{title}\n{text}" for text in texts] if title else texts,
        span=_NEVER if note.is_withdrawn else Interval(BEGINNING, note.end),
        title=title,
        said=note.start(view),
        conversation=note.conversation,
        learned=learned_confidence(note.triples),
        keys=[
            *_name_keys(CALLED, [title]),
            *_name_keys(AUTHOR, [author, *author.split()[:1]]),
            *(entity.value for entity in note.mentions),
        ],
    )


def document_passages(view: View, document: Document) -> list[str]:
    """Its prose, and then what else it is found by."""
    front_matter, prose = split_front_matter(document.body(view))
    entity = read_entity(view, document.iri, document.scopes)
    labels = [*(entity.aliases if entity else ()), *document.triples.texts(KGS.givenTag), front_matter]
    described = " ".join([*labels, *document.triples.texts(RDFS.comment)])
    return [*split_passages(prose), *split_passages(described)] or [document.path]


def _document_entry(view: View, document: Document) -> Entry:
    """Only its latest revision is searched."""
    if document.is_deleted:
        return Entry(document.iri, document.scopes)
    names = [document.title, *document.triples.texts(SKOS.altLabel)]
    file = document.path.rpartition("/")[2].removesuffix(".md")
    return Entry(
        document.iri,
        document.scopes,
        "entity",
        [f"{document.title}\n{text}" for text in document_passages(view, document)],
        names,
        title=document.title,
        learned=learned_confidence(document.triples),
        keys=_name_keys(CALLED, [*names, file]),
    )


def _name_keys(role: str, names: Iterable[str]) -> list[str]:
    """People write `Mercury` for `Mercury (planet)`."""
    phrases = (" ".join(name_phrase(_QUALIFIER.sub("", name))) for name in names)
    return sorted({role + phrase for phrase in phrases if phrase})


def split_passages(text: str) -> list[str]:
    """Pieces that a sentence model reads whole, cut at the strongest break in their second half."""
    passages, start = [], 0
    while len(text) - start > PASSAGE_CHARACTERS:
        earliest, latest = start + PASSAGE_CHARACTERS // 2, start + PASSAGE_CHARACTERS
        cuts = ([match.end() for match in pattern.finditer(text, earliest, latest)] for pattern in _BREAKS)
        end = next((found[-1] for found in cuts if found), latest)
        passages.append(text[start:end])
        start = end
    return [passage.strip() for passage in (*passages, text[start:]) if passage.strip()]
