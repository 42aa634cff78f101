"""One run of a connector. Each commit holds a batch of items, their marks and the watermark after them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pyoxigraph import NamedNode

from kg.memory.declarations import Declarations
from kg.memory.predicates import Predicates
from kg.model import limits
from kg.model.errors import KgError, not_found
from kg.model.scopes import Caller, Role
from kg.model.settings import Settings
from kg.model.terms import KGS
from kg.model.values import to_literal
from kg.sources.awaiting import await_extraction
from kg.sources.clearing import saving_reports
from kg.sources.connections import SYNC, Connection
from kg.sources.connectors.feed import Reading
from kg.sources.destination import acting
from kg.sources.interruption import Interruption
from kg.sources.items import Item
from kg.sources.ledger import Standing
from kg.sources.sync_report import Progress, SyncReport, report_in
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.job_table import Job, Result
from kg.storage.jobs import Jobs, Report
from kg.storage.store import Intent, Store

_BATCH_ITEMS = 50
_FAULTS_OF_AN_ITEM = ("E_VALIDATION", "E_NOT_FOUND", "E_CONFLICT", "E_TOO_LARGE")


@dataclass
class Run:
    store: Store
    settings: Settings
    caller: Caller
    connection: Connection
    max_items: int
    max_extractions: int
    job: str | None
    """None for a dry run."""
    save: Callable[[Result], None] = lambda result: None
    progress: Report = lambda done, total: None

    def run(self) -> SyncReport:
        with self.store.reading(self.caller, self._scope_names) as view:
            record = self.connection.record(view)
        self._report, self._done, self._total = self._report_so_far(record), 0, 0
        self._would_create: set[tuple[str, str | None]] = set()
        path, interruption = self.connection.real_path(self.settings), Interruption(self._tell)
        feed = self.connection.connector.read(
            Reading(self.settings, path, record.text(KGS.watermark), self._warn, self._skip, interruption)
        )
        self._total = feed.total
        if feed.present is not None:
            with self.store.reading(self.caller, self._scope_names) as view:
                missing = self.connection.ledger.missing(view, feed.present)
            for batch in _batches(Item(id, id, "", "") for id in missing):
                self._write(batch)
        for batch in _batches(feed.items):
            self._write_what_can_be(batch)
            self._done += len(batch)
            self._tell()
            if self._report.more:
                break
        self._done = self._total = self._done if self._report.more else self._total
        self._tell()
        return report_in(self._report.model_dump())

    @property
    def _scope_names(self) -> list[str]:
        return [self.caller.scope_name(scope) for scope in self.connection.scopes]

    def _report_so_far(self, record: Description) -> Progress:
        """A job that starts again after a crash keeps to its bounds, and counts what it had written."""
        last = record.value(KGS.lastRun) or {}
        counts = last["counts"] if self.job and last.get("job") == self.job else {}
        return Progress(**counts, watermark=record.text(KGS.watermark))

    def _tell(self) -> None:
        with self.store.reading(self.caller, self._scope_names) as view, saving_reports:
            if self.job and self._report.warnings and not self.connection.record(view):
                raise _disconnected()
            self._report.leave_out_forgotten(view, self.connection.ledger)
            self.save(self._report.model_dump())
        self.progress(self._done, self._total)

    def _skip(self, id: str, reason: str) -> None:
        """An item that was forgotten is not named again."""
        with self.store.reading(self.caller, self._scope_names) as view:
            is_forgotten = self.connection.ledger.is_forgotten(view, id)
        if is_forgotten:
            self._report.forgotten += 1
        else:
            self._report.skip(id, reason)

    def _warn(self, warning: str) -> None:
        self._report.warn(warning)

    def _write_what_can_be(self, batch: Sequence[Item]) -> None:
        """An item whose entities or facts are refused is still kept as text, and holds up no other."""
        if self._report.more:
            return
        try:
            self._write(batch)
        except KgError as error:
            if error.code not in _FAULTS_OF_AN_ITEM or not any(item.has_structure for item in batch):
                raise
            if half := len(batch) // 2:
                self._write_what_can_be(batch[:half])
                self._write_what_can_be(batch[half:])
                return
            plain = replace(batch[0], entities=(), facts=(), declared=Declarations())
            for note in self._write([plain]):
                # The refusal quotes the item, and a job's result must not.
                self._warn(
                    f"{note} is kept without its entities and facts, which were refused ({error.code}). "
                    "extract, with its text and the extractor outline, says why."
                )

    def _write(self, batch: Sequence[Item]) -> list[str]:
        """Returns the refs of the new notes. The report moves on only if the commit is made."""
        report, names = self._report.model_copy(deep=True), set(self._would_create)

        def build(change: Change) -> dict[str, Any]:
            if self.job and not self.connection.record(change.view):
                raise _disconnected()
            predicates, notes = Predicates(change), []
            for item in batch:
                if note := self._take(change, item, predicates, report, names):
                    notes.append(change.view.iris.ref(note))
                if report.more:
                    break
            if change.draft.delta:
                self._record(change, report)
            return {"notes": notes}

        reply = self.store.write(Intent(self.caller, SYNC, self.connection.scopes, not self.job), build)
        report.commit = reply["commit"] or report.commit
        self._report, self._would_create = report, set() if self.job else names
        return list(reply["notes"])

    def _take(
        self,
        change: Change,
        item: Item,
        predicates: Predicates,
        report: SyncReport,
        names: set[tuple[str, str | None]],
    ) -> NamedNode | None:
        """`names` has the entities that earlier batches of a dry run would have created."""
        ledger = self.connection.ledger
        if not item.text.strip():
            report.ended += bool(ledger.end(change, item.id))
            return None
        standing: Standing = ledger.standing(change.view, item)
        if standing in ("unchanged", "forgotten"):
            report.unchanged += standing == "unchanged"
            report.forgotten += standing == "forgotten"
            return None
        if report.notes >= self.max_items:
            report.more = True
            return None
        kept = ledger.keep(change, item, predicates)
        created = {(one.name, one.kind) for one in kept.written.entities if one.outcome == "created"} - names
        names |= created
        report.created += standing == "absent"
        report.updated += standing == "changed"
        report.notes += 1
        report.entities += len(created)
        report.facts += sum(fact.outcome == "created" for fact in kept.written.facts)
        report.watermark = item.watermark or report.watermark
        if report.extractions < self.max_extractions:
            report.extractions += 1
            await_extraction(change, kept.note, self.settings)
        return kept.note

    def _record(self, change: Change, report: SyncReport) -> None:
        counts = report.model_dump(
            include={"created", "updated", "ended", "notes", "entities", "facts", "extractions"}
        )
        saved = {
            KGS.watermark: report.watermark,
            KGS.fetchedAt: change.commit.time,
            KGS.lastRun: to_literal({"job": self.job, "counts": counts}),
        }
        change.set(self.connection.record(change.view).iri, saved, change.scopes)


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """What was read before a connector failed is still given, so that the next run starts after it."""
    batch, size = list[Item](), 0
    try:
        for item in items:
            batch.append(item)
            size += len(item.text)
            if len(batch) == _BATCH_ITEMS or size > limits.TEXT_CHARACTERS:
                yield batch
                batch, size = [], 0
    except KgError:
        yield batch
        raise
    yield batch


def _disconnected() -> KgError:
    return not_found("The connection has been forgotten. connect makes it again.")


def run_sync(store: Store, settings: Settings, jobs: Jobs, job: Job, report: Report) -> None:
    """Its result is the last report that it saved."""
    assert job.owner is not None
    caller, scopes = acting(job.owner, job.payload)
    with store.reading(caller) as view:
        view.caller.require(Role.EDITOR, scopes)
        if not (record := view.describe(NamedNode(job.payload["connection"]), scopes)):
            raise _disconnected()

    bounds = job.payload["max_items"], job.payload["max_extractions"]
    save = partial(jobs.revise_result, job.id)
    Run(store, settings, caller, Connection.of(record), *bounds, job.id, save, report).run()
