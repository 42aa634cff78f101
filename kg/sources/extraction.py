"""The job that turns one stored note into proposed entities and facts."""

import re
from typing import Any

from pyoxigraph import NamedNode

from kg.memory.declarations import Declarations
from kg.memory.entities import read_entity
from kg.memory.facts import read_fact
from kg.memory.job_records import RESULT_READERS
from kg.memory.notes import Note, as_note
from kg.memory.payloads import Payload
from kg.memory.rows import EntityRow, FactRow, entity_row, fact_row
from kg.memory.unextracted import Extractor
from kg.memory.writer import Writer
from kg.model.errors import KgError, not_found
from kg.model.scopes import Role, ScopeSet
from kg.model.settings import Settings
from kg.model.terms import KGS
from kg.operations.arguments import Reply, unless_empty
from kg.sources import language_model
from kg.sources.destination import acting
from kg.sources.interruption import Interruption
from kg.sources.outline import Outline, read_outline
from kg.storage.change import Change
from kg.storage.database import UnreachableError
from kg.storage.job_table import Job, Result
from kg.storage.jobs import Report
from kg.storage.periods import PROPOSED
from kg.storage.store import Intent, Store
from kg.storage.view import View

EXTRACT = "extract"

_PLACE = re.compile(r"^(?:facts\[(\d+)\]|entities\[\d+\]): ")


def default_extractor(settings: Settings) -> Extractor:
    return "model" if settings.extractor_url else "outline"


def run_extract(store: Store, settings: Settings, job: Job, report: Report) -> Result:
    assert job.owner is not None
    caller, scopes = acting(job.owner, job.payload)
    iri, outline = NamedNode(job.payload["note"]), None
    with store.reading(caller) as view:
        view.caller.require(Role.EDITOR, scopes)
        note = _stored(view, iri, scopes)
        start = note.start(view)
        system = language_model.instructions(view, start.date().isoformat())
    try:
        if job.payload["extractor"] == "outline":
            outline = read_outline(note.text)
            found = [language_model.Found.model_construct(entities=outline.entities, facts=outline.facts)]
        else:
            found = _ask_in_parts(settings, system, note.text, report)
        payload = Payload.model_construct(
            entities=[entity for part in found for entity in part.entities or ()],
            facts=[fact for part in found for fact in part.facts or ()],
            observed_at=start,
        )
        report(len(found), len(found))
        result = store.write(
            Intent(caller, EXTRACT, scopes), lambda change: _write(change, iri, payload, outline)
        )
    except UnreachableError:
        raise  # The job goes on when the database is back.
    except KgError as error:
        with store.reading(caller) as view:
            _stored(view, iri, scopes)  # If it was forgotten meanwhile, the reason must not quote it.
        raise KgError(error.code, f"{_explained(error, outline)} The text is kept as a note.") from None
    del result["warnings"]  # They quote names.
    return result


def _stored(view: View, iri: NamedNode, scopes: ScopeSet) -> Note:
    note = as_note(view.describe(iri, scopes))
    if note is None or note.is_withdrawn:
        raise not_found(f"{view.iris.ref(iri)} has been withdrawn or forgotten, so there is nothing to read.")
    return note


def _ask_in_parts(settings: Settings, system: str, text: str, report: Report) -> list[language_model.Found]:
    parts, found = list(language_model.parts(text)), list[language_model.Found]()
    interruption = Interruption(lambda: report(len(found), len(parts)))
    for part in parts:
        report(len(found), len(parts))
        found.append(language_model.ask(settings, system, part, interruption))
    return found


def _write(change: Change, note: NamedNode, payload: Payload, outline: Outline | None) -> dict[str, Any]:
    _stored(change.view, note, change.scopes)
    declared = outline.declared if outline else Declarations()
    written = Writer(change, payload, trust=PROPOSED).write_from(note, declared)
    change.set(note, {KGS.awaitsExtraction: None}, change.scopes)
    # The first mention of a record says whether it is new.
    return {
        "note": change.view.iris.ref(note),
        "entities": list({one.ref: [one.ref, one.outcome] for one in written.entities[::-1]}.values())[::-1],
        "facts": list({one.ref: [one.ref, one.outcome] for one in written.facts[::-1]}.values())[::-1],
        "skipped_lines": outline.skipped if outline else [],
    }


def _explained(error: KgError, outline: Outline | None) -> str:
    """An outline's author knows lines, not the places in a payload."""
    if outline is None:
        return error.message
    message = error.message.replace(
        "List it under entities, with its kind, or give it as a value.", "Write it as Name:Kind to create it."
    )
    return _PLACE.sub(lambda place: f"Line {outline.lines[int(place[1])]}: " if place[1] else "", message)


class ExtractedEntity(EntityRow):
    outcome: str


class ExtractedFact(FactRow):
    outcome: str


class Extraction(Reply):
    note: str
    commit: str | None
    entities: list[ExtractedEntity]
    facts: list[ExtractedFact]
    skipped_lines: list[int] | None = unless_empty()


def read_extraction(view: View, result: Result) -> Extraction:
    """What has since been forgotten is left out."""
    entities, facts = (
        [
            (iri, outcome)
            for ref, outcome in result[name]
            if (iri := view.iris.from_ref(ref) or NamedNode(ref))
        ]
        for name in ("entities", "facts")
    )
    return Extraction(
        note=result["note"],
        commit=result["commit"],
        entities=[
            ExtractedEntity(**dict(entity_row(view, entity)), outcome=outcome)
            for iri, outcome in entities
            if (entity := read_entity(view, iri))
        ],
        facts=[
            ExtractedFact(**dict(fact_row(view, fact, fact.nearest_period(view))), outcome=outcome)
            for iri, outcome in facts
            if (fact := read_fact(view, iri))
        ],
        skipped_lines=result["skipped_lines"] or None,
    )


RESULT_READERS[EXTRACT] = read_extraction
