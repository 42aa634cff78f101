"""Notes that are to be extracted unasked. The commit of each one marks it, so no crash loses its job."""

import threading
from contextlib import suppress
from typing import Any

from pyoxigraph import Literal, NamedNode

from kg.memory.unextracted import Extractor, unextracted_notes
from kg.model.errors import KgError
from kg.model.scopes import EVERYTHING, Caller
from kg.model.settings import Settings
from kg.model.terms import KGS, RDF
from kg.sources.clearing import clear_reasons
from kg.sources.connections import SYNC
from kg.sources.extraction import EXTRACT, default_extractor
from kg.storage.change import Change
from kg.storage.database import DATABASE_ERRORS
from kg.storage.jobs import QUEUE_EXTRACTIONS, Jobs
from kg.storage.store import Store

_CHOOSE_FOR_THEMSELVES = (EXTRACT, SYNC)
_queueing = threading.Lock()


def extraction_job(
    jobs: Jobs, user: str, note: NamedNode, extractor: Extractor, mandate: dict[str, Any]
) -> str:
    """The id of the user's one job for this note and extractor."""
    wanted = {"note": note.value, "extractor": extractor}
    with _queueing:
        return jobs.find(EXTRACT, user, wanted) or jobs.enqueue(EXTRACT, wanted | mandate, user)


def await_extraction(change: Change, note: NamedNode, settings: Settings) -> None:
    for description in change.view.descriptions(note):
        change.set(note, {KGS.awaitsExtraction: default_extractor(settings)}, description.scopes)


class Awaiting:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._are_new_marks = False
        self._queued: set[NamedNode] = set()
        """A note whose job has failed keeps its mark, and is not queued again by this process."""

    def mark(self, change: Change) -> None:
        """A consequence of every change."""
        new_notes = [iri for iri, _ in change.draft.pointing_at.get((RDF.type, KGS.Note), ())]
        if self._settings.extract_every_note and change.commit.operation not in _CHOOSE_FOR_THEMSELVES:
            for note in new_notes:
                await_extraction(change, note, self._settings)
        self._are_new_marks |= any(
            change.draft.pointing_at.get((KGS.awaitsExtraction, Literal(name)))
            for name in ("outline", "model")
        )

    def committed(self, jobs: Jobs) -> None:
        """Never raises: the commit is durable, and the next one or the next start finds its marks."""
        with suppress(*DATABASE_ERRORS):
            if self._are_new_marks:
                jobs.ensure(QUEUE_EXTRACTIONS)
                self._are_new_marks = False

    def resume(self, store: Store, jobs: Jobs) -> None:
        """Do what the last owner may have died before. A store that cannot do it yet must still open."""
        with suppress(*DATABASE_ERRORS, KgError):
            if store.layers.journal.erased_through == store.last_commit.number:
                clear_reasons(jobs, store)
            self.queue(store, jobs)

    def queue(self, store: Store, jobs: Jobs) -> None:
        """Each job is its note's author's, and works within the note's scopes and that user's own."""
        with store.reading(Caller.owner(), [EVERYTHING]) as view:
            marked = list(unextracted_notes(view))
        for note, extractor, user in sorted(marked, key=lambda one: one[0].iri.value):
            if note.iri not in self._queued:
                projects = (one.split(":", 2)[2] for one in sorted(note.scopes) if one.startswith("project:"))
                mandate = {"reads": [], "writes": sorted(note.scopes), "project": next(projects, None)}
                claims = store.access.presumed_claims(user, note.scopes)
                extraction_job(jobs, user, note.iri, extractor, mandate | claims)
        self._queued = {note.iri for note, _, _ in marked}
