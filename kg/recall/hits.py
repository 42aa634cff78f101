"""From a passage that matched to its record. The index only proposes a hit: the view decides."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field
from pyoxigraph import NamedNode

from kg.memory.anchors import Anchors
from kg.memory.asides import Aside, AsideType, aside_type
from kg.memory.decay import Decay
from kg.memory.documents import Document, as_document
from kg.memory.entities import kind_name, read_entity
from kg.memory.facts import Fact, as_fact
from kg.memory.indexing import PASSAGE_CHARACTERS, document_passages
from kg.memory.lineage import fresh_until, recorded_at, source_label
from kg.memory.notes import Note, as_note
from kg.memory.pins import Pin, as_pin, corrected_item, correction_of
from kg.memory.sessions import session_name
from kg.memory.standing import contested_by
from kg.memory.wording import sentence
from kg.model.terms import KGS, OWL, PROV
from kg.model.timeline import Interval
from kg.model.words import clipped
from kg.operations.arguments import Reply, ScopeLabel, Time, unless_empty
from kg.recall.search import Search
from kg.recall.validity import entity_holds, note_currency, note_holds, periods_asked
from kg.storage.description import Description
from kg.storage.passages import Passage
from kg.storage.periods import ASSERTED, Period
from kg.storage.view import View

RecordType = Literal["note", "fact", "entity", AsideType]

_OPENING_CHARACTERS = 200


class LaneScore(Reply):
    raw: float | None
    share: float


class Hit(Reply):
    ref: str
    type: RecordType
    text: str
    score: float = 0
    scope: ScopeLabel
    metadata: dict[str, Any] = Field(default_factory=dict)
    evidence: str | None = None
    valid_from: Time | None = None
    valid_until: Time | None = None
    recorded_at: Time | None = unless_empty()
    """Of an entity or a document's revision, which have no valid time."""
    trust: str
    source: str | None
    freshness: str | None = None
    changed_files: list[str] | None = unless_empty()
    outdated: bool | None = unless_empty()
    """True for a note none of whose facts hold at the time asked."""
    demoted: bool | None = unless_empty()
    """True for an insight that the caller had not used for a while."""
    title: str | None = unless_empty()
    path: str | None = unless_empty()
    """Of a document."""
    author: str | None = unless_empty()
    session: str | None = unless_empty()
    """The name of the session that it is part of, or was last remembered in."""
    truncated: bool | None = unless_empty()
    """True if `text` is only the passage that matched. `get` gives the whole."""
    contested_by: list[str] | None = unless_empty()
    corrected_by: str | None = unless_empty()
    """The correction whose words `text` is. `get` still gives the record's own."""
    lanes: dict[str, LaneScore] | None = unless_empty()


class HitReader:
    """Serves one search: it reads each passage's record once."""

    def __init__(self, search: Search, anchors: Anchors, decay: Decay | None) -> None:
        self._search, self._view, self._anchors = search, search.view, anchors
        self._decay = decay
        self._read: dict[int, Hit | None] = {}

    def read(self, passage: Passage) -> Hit | None:
        """None if the record does not hold at the time asked."""
        if passage.id not in self._read:
            self._read[passage.id] = self._as_corrected(passage)
        return self._read[passage.id]

    def ends(self, passage: Passage) -> list[NamedNode]:
        """The records that a fact joins, if it holds."""
        ends = (end for period in self._periods(passage) for end in (period.subject, period.object))
        return [end for end in ends if isinstance(end, NamedNode)]

    def spans(self, passage: Passage) -> list[Interval]:
        """Each stretch of the time asked in which a fact holds."""
        return [period.interval for period in self._periods(passage)]

    def _periods(self, passage: Passage) -> list[Period]:
        fact = as_fact(self._view.describe(passage.iri, passage.scopes))
        return periods_asked(self._search, fact, passage) if fact else []

    def _as_corrected(self, passage: Passage) -> Hit | None:
        """An item is found by its own words or by its correction's, and shown in the latter."""
        view = self._view
        if (pin := as_pin(view.describe(passage.iri, passage.scopes))) and pin.corrects:
            return self._item_of(pin, passage)
        hit = self._hit_for(passage)
        return _corrected(view, hit, latest) if hit and (latest := correction_of(view, passage.iri)) else hit

    def _item_of(self, correction: Pin, passage: Passage) -> Hit | None:
        view = self._view
        if (item := corrected_item(view, correction)) is None:
            return None
        homes = (one.scopes for one in (*view.descriptions(item), *view.imported(item)))
        hits = (self._hit_for(replace(passage, iri=item, scopes=scopes)) for scopes in homes)
        return next((_corrected(view, hit, correction) for hit in hits if hit), None)

    def _hit_for(self, passage: Passage) -> Hit | None:
        view = self._view
        record = view.describe(passage.iri, passage.scopes)
        if type := aside_type(view, record):
            return self._judged_aside(Aside(record), type, passage)
        if fact := as_fact(record):
            shown = periods_asked(self._search, fact, passage)
            return _fact_hit(view, fact, shown, passage) if shown else None
        if note := as_note(record):
            return self._judged_note(note, passage) if note_holds(self._search, note) else None
        if not (record or view.imported(record.iri)) or not entity_holds(self._search, record.iri):
            return None
        if document := as_document(record):
            return _document_hit(view, document, passage)
        return _entity_hit(view, record, passage)

    def _judged_aside(self, aside: Aside, type: AsideType, passage: Passage) -> Hit | None:
        if (hit := _aside_hit(self._view, aside, type, passage)) and type == "insight" and self._decay:
            hit.demoted = self._decay.has_demoted(aside) or None
        return hit

    def _judged_note(self, note: Note, passage: Passage) -> Hit | None:
        if (currency := note_currency(self._search, note, passage)) == "wrong":
            return None
        hit = _note_hit(self._view, note, passage)
        hit.outdated = currency == "outdated" or None
        if freshness := self._anchors.check(note):
            hit.freshness, hit.changed_files = freshness.state, freshness.changed or None
        elif until := fresh_until(self._view, note.triples):
            hit.freshness = "fresh" if self._view.clocks.at < until else "stale"
        return hit


def _corrected(view: View, hit: Hit, correction: Pin) -> Hit:
    hit.text, hit.corrected_by = clipped(correction.text, PASSAGE_CHARACTERS), view.iris.ref(correction.iri)
    hit.truncated = hit.text != correction.text or None
    hit.title = hit.author = hit.evidence = hit.outdated = None
    return hit


def _fact_hit(view: View, fact: Fact, shown: list[Period], passage: Passage) -> Hit:
    period = next((one for one in shown if view.clocks.at in one.interval), shown[-1])
    whole = ". ".join(filter(None, [sentence(view, fact, period), fact.description]))
    return _hit(
        view,
        fact.triples,
        type="fact",
        **_text(whole, passage),
        metadata=fact.attributes,
        evidence=fact.evidence and clipped(fact.evidence, PASSAGE_CHARACTERS),
        valid_from=period.interval.start,
        valid_until=period.interval.until,
        trust=period.trust,
        contested_by=[view.iris.ref(rival) for rival in contested_by(view, fact, period)] or None,
    )


def _note_hit(view: View, note: Note, passage: Passage) -> Hit:
    text, title, held = note.text, note.title, Interval(note.start(view), note.end)
    truncated = len(text) > PASSAGE_CHARACTERS
    return _hit(
        view,
        note.triples,
        type="note",
        text=passage.text.removeprefix(f"{title}\n" if title else "") if truncated else text,
        truncated=truncated or None,
        metadata=note.metadata,
        valid_from=held.start,
        valid_until=held.until,
        trust=note.trust,
        title=title,
        author=note.author,
    )


def _aside_hit(view: View, aside: Aside, type: AsideType, passage: Passage) -> Hit | None:
    if not aside.text or not aside.is_shown(view):
        return None
    held = Interval(recorded_at(view, aside.triples), aside.end)
    return _hit(
        view,
        aside.triples,
        type=type,
        **_text(aside.text, passage),
        metadata=aside.triples.value(KGS.metadata) or {},
        valid_from=held.start,
        valid_until=held.until,
        trust=aside.triples.text(KGS.trust) or ASSERTED,
        title=aside.title(view),
        author=aside.triples.text(KGS.author),
    )


def _document_hit(view: View, document: Document, passage: Passage) -> Hit | None:
    """Under `as_of`, a passage that was written later is no hit."""
    text, passages = passage.text.partition("\n")[2], document_passages(view, document)
    is_later = view.clocks.as_of and text not in passages and not correction_of(view, document.iri)
    if document.is_deleted or is_later:
        return None
    is_short = sum(map(len, passages)) <= PASSAGE_CHARACTERS
    text = "\n\n".join(passages) if is_short else text
    return _hit(
        view,
        document.triples,
        type="entity",
        text=text if document.title in text else f"{document.title}\n{text}",
        truncated=not is_short or None,
        recorded_at=recorded_at(view, document.revision(view).triples),
        trust=document.trust,
        title=document.title,
        path=document.path,
    )


def _entity_hit(view: View, record: Description, passage: Passage) -> Hit | None:
    if record.terms(OWL.sameAs) or not (entity := read_entity(view, record.iri)):
        return None
    kind = kind_name(view, entity)
    heading = ", also ".join([f"{entity.name} ({kind})" if kind else entity.name, *entity.aliases])
    whole = ": ".join(filter(None, [heading, entity.description]))
    return _hit(
        view,
        record,
        type="entity",
        **_text(whole, passage),
        recorded_at=recorded_at(view, record) if record.terms(PROV.wasGeneratedBy) else None,
        trust=record.text(KGS.trust) or ASSERTED,
    )


def _hit(view: View, record: Description, **fields: Any) -> Hit:
    return Hit(
        ref=view.iris.ref(record.iri),
        scope=view.caller.label(record.scopes),
        source=source_label(view, record),
        session=session_name(view, record),
        **fields,
    )


def _text(whole: str, passage: Passage) -> dict[str, Any]:
    """A long fact or entity keeps its opening, which says what the passage is about."""
    if len(whole) <= PASSAGE_CHARACTERS:
        return {"text": whole}
    if passage.position == 0:
        return {"text": clipped(whole, PASSAGE_CHARACTERS), "truncated": True}
    return {"text": f"{clipped(whole, _OPENING_CHARACTERS)} {passage.text}", "truncated": True}
