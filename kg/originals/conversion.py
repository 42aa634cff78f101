"""The job that turns an original into notes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from pyoxigraph import Literal, NamedNode

from kg.memory.job_records import RESULT_READERS
from kg.memory.records import provenance
from kg.model.errors import KgError, invalid
from kg.model.scopes import EVERYTHING, Caller, Role, ScopeSet
from kg.model.settings import Settings
from kg.model.terms import KGS
from kg.operations.arguments import Reply
from kg.originals.converters import convert
from kg.originals.keeping import add_note
from kg.originals.records import Conversion, Original
from kg.storage.blobs import Blobs
from kg.storage.change import Change
from kg.storage.job_table import Job, Result
from kg.storage.jobs import Jobs, Report
from kg.storage.store import Intent, Store
from kg.storage.view import View
from kg.storage.workers import JobDeadline, WorkerPool

CONVERT = "convert"
NOTE_CHARACTERS = 200_000
_queueing = threading.Lock()


def queue_conversion(jobs: Jobs, caller: Caller, original: NamedNode, scopes: ScopeSet) -> str:
    user, payload = caller.user, _payload(original, scopes) | caller.for_job
    with _queueing:
        waiting = (job for job in jobs.in_states("queued", "running") if job.owner == user)
        known = next((job.id for job in waiting if (job.kind, job.payload) == (CONVERT, payload)), None)
        return known or jobs.enqueue(CONVERT, payload, user)


def resume_conversions(store: Store, jobs: Jobs) -> None:
    """A job is lost if the owner dies between the commit and the queue, or if state/ is deleted."""
    unfinished = jobs.in_states("queued", "running", "failed", "cancelled")
    known = {job.payload["original"] for job in unfinished if job.kind == CONVERT}
    with store.reading(Caller.owner(), [EVERYTHING]) as view:
        for record in view.having(KGS.conversion, Literal("pending")):
            if record.iri.value not in known and (made := provenance(view, record)):
                claims = store.access.presumed_claims(made.actor or "", record.scopes)
                jobs.enqueue(CONVERT, _payload(record.iri, record.scopes) | claims, made.actor)


def _payload(original: NamedNode, scopes: ScopeSet) -> dict[str, Any]:
    return {"original": original.value, "scopes": sorted(scopes)}


def run_conversion(store: Store, blobs: Blobs, settings: Settings, job: Job, report: Report) -> Result:
    iri, scopes = NamedNode(job.payload["original"]), frozenset(job.payload["scopes"])
    writer = Caller.of_job(job.owner or "", job.payload, dict.fromkeys(scopes, Role.EDITOR))

    def write(edit: Callable[[Change, Original], None]) -> None:
        def build(change: Change) -> dict[str, Any]:
            if original := _unconverted(change.view, iri, scopes):
                edit(change, original)
            return {}

        store.write(Intent(writer, CONVERT, scopes), build)

    with store.reading(writer, [EVERYTHING]) as view:
        view.caller.require(Role.EDITOR, scopes)
        original = _unconverted(view, iri, scopes)
    try:
        text = _text_of(original, store, blobs, settings, report) if original else ""
    except KgError as error:
        write(partial(_conclude, state="failed", reason=error.message))
        raise
    # A commit for each note, since indexing them all at once would hold up every other request.
    parts = list(note_sized(text))
    for number, part in enumerate(parts, 1):
        report(number - 1, len(parts))
        write(partial(_add_part, text=part, number=number, is_last=number == len(parts)))
    if not parts:
        write(partial(_conclude, state="no_text"))
    report(len(parts) or 1, len(parts) or 1)
    return {"original": iri.value}


def _unconverted(view: View, iri: NamedNode, scopes: ScopeSet) -> Original | None:
    """None if it has been forgotten meanwhile, or the job is running again after its commit."""
    original = Original(view.describe(iri, scopes))
    return original if original.conversion in ("pending", "failed") else None


def _text_of(original: Original, store: Store, blobs: Blobs, settings: Settings, report: Report) -> str:
    deadline = JobDeadline(
        "conversion", "convert_timeout", settings.convert_timeout, report=lambda: report(0, 1)
    )
    # A process for each file: it takes no worker from the queries, and never holds two users' files.
    pool = WorkerPool(store.directory / "workers" / CONVERT, 1, settings.worker_memory_mb)
    with closing(pool), pool.lease(deadline) as worker:
        try:
            return worker.run(deadline, convert, blobs.read(original.digest), original.format)
        except KgError as error:
            if error.code == "E_VALIDATION" and not worker.is_alive:
                raise invalid("The file crashed its converter. Save it anew and preserve that.") from None
            raise


def _add_part(change: Change, original: Original, text: str, number: int, is_last: bool) -> None:
    if original.is_replaced:
        _conclude(change, original, "skipped")
        return
    if number > (original.triples.value(KGS.partsWritten) or 0):
        add_note(change, original, original.filename, text, original.trust)
        change.set(original.iri, {KGS.partsWritten: number}, change.scopes)
    _conclude(change, original, "converted" if is_last else "pending")


def _conclude(change: Change, original: Original, state: Conversion, reason: str | None = None) -> None:
    change.set(original.iri, {KGS.conversion: state, KGS.reason: reason}, change.scopes)


def note_sized(text: str, most: int = NOTE_CHARACTERS) -> Iterator[str]:
    """Cut at the last paragraph, line or word that fits."""
    while len(text) > most:
        breaks = (text.rfind(gap, most // 2, most + 1) for gap in ("\n\n", "\n", " "))
        cut = next((place for place in breaks if place > 0), most)
        yield text[:cut]
        text = text[cut:].lstrip()
    if text:
        yield text


class Converted(Reply):
    original: str | None
    """None if it has been forgotten."""
    conversion: Conversion | None
    notes: list[str]


def _read_result(view: View, result: Result) -> Converted:
    for original in map(Original, view.descriptions(NamedNode(result["original"]))):
        notes = [view.iris.ref(note.iri) for note in original.notes(view)]
        return Converted(original=view.iris.ref(original.iri), conversion=original.conversion, notes=notes)
    return Converted(original=None, conversion=None, notes=[])


RESULT_READERS[CONVERT] = _read_result
