"""The whole server, composed: one data directory and every operation on it."""

import importlib
import logging
import pkgutil
import sqlite3
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from kg.access.operating import run_for_operator
from kg.admin.backup.contents import back_up_before_upgrade
from kg.context.compiler.erasing import erase_handles
from kg.corrections.citations import erase_citing_records
from kg.corrections.erasing import erase_dangling_facts
from kg.documents.linking import follow_entities
from kg.documents.vault import Touched, Vault
from kg.memory.following import follow_terms
from kg.memory.indexing import index_entries
from kg.memory.slots import follow_vocabulary
from kg.model import limits
from kg.model.errors import KgError
from kg.model.settings import Settings
from kg.ontology.usage import keep_names
from kg.ontology.validation import validate
from kg.operations.call import Call, Services
from kg.operations.declaration import Effect, find_operation
from kg.operations.tickets import Tickets
from kg.originals.conversion import CONVERT, resume_conversions, run_conversion
from kg.originals.records import unnamed_blobs
from kg.reasoning.reason import run_reason
from kg.reasoning.report import CLEAR_FINDINGS, REASON, clear_findings, note_erasure
from kg.recall.reembedding import Reembedder
from kg.recall.reranker import Reranker
from kg.sources.awaiting import Awaiting
from kg.sources.clearing import clear_reasons
from kg.sources.connections import SYNC
from kg.sources.extraction import EXTRACT, run_extract
from kg.sources.syncing import run_sync
from kg.storage.audit import Audit
from kg.storage.blobs import Naming
from kg.storage.choosing import open_backend
from kg.storage.compilations import Compilations
from kg.storage.database import UnreachableError
from kg.storage.job_table import Job
from kg.storage.jobs import EMBED, INDEX_IMPORTS, QUEUE_EXTRACTIONS, Jobs, Report
from kg.storage.store import Rules, Store
from kg.storage.usage import Usage
from kg.storage.workers import WorkerPool
from kg.upkeep.insights.retiring import retire_findings
from kg.upkeep.summaries.erasure import erase_summaries

log = logging.getLogger(__name__)

_FEATURES = (
    "ontology",
    "memory",
    "recall",
    "documents",
    "corrections",
    "graph",
    "sparql",
    "interchange",
    "importers",
    "rendering",
    "originals",
    "reasoning",
    "sources",
    "context",
    "sessions",
    "upkeep",
    "access",
    "admin",
)
_SLOW_TO_IMPORT = (
    "kg.access.oidc",
    "kg.importers.tables.workbook",
    "kg.reasoning.owl_rl",
    "kg.ontology.shacl",
)


def _declare_operations() -> None:
    """Importing a feature's modules is what puts its operations in the table."""
    for feature in _FEATURES:
        package = importlib.import_module(f"kg.{feature}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.startswith(_SLOW_TO_IMPORT):
                importlib.import_module(module.name)


_declare_operations()


def _follow_up(store: Store, jobs: Jobs, embedders: Reembedder) -> None:
    """Never raises: the commit before it is durable, and what is not queued now can be later."""
    if store.layers.backlog.size:
        _queue_indexing(jobs)
    embedders.in_use.catch_up()


def _queue_indexing(jobs: Jobs) -> None:
    with suppress(sqlite3.Error):
        jobs.ensure(INDEX_IMPORTS)


def _index_imports(store: Store, embedders: Reembedder, job: Job, report: Report) -> None:
    store.index_backlog(report)
    embedders.in_use.catch_up()


class Engine:
    """Whoever makes one must hold the directory's lock."""

    def __init__(self, directory: Path, settings: Settings) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        with ExitStack() as opened:
            touched = Touched()
            awaiting = Awaiting(settings)

            def committed() -> None:
                awaiting.committed(jobs)
                _follow_up(store, jobs, embedders)

            def erased() -> None:
                workers.retire()
                note_erasure(jobs)
                clear_reasons(jobs, store)

            rules = Rules(
                consequences=[
                    follow_entities,
                    keep_names,
                    follow_terms,
                    follow_vocabulary,
                    erase_dangling_facts,
                    erase_citing_records,
                    erase_summaries,
                    retire_findings,
                    awaiting.mark,
                ],
                validate=partial(validate, strict=settings.strict),
                index_entries=index_entries,
                revised=touched.note,
                committed=committed,
                erasing=lambda view, quads: erase_handles(compilations, view, quads),
                erased=erased,
            )
            backend = open_backend(directory, settings.journal)
            opened.callback(backend.close)
            backend.upgrade(back_up_before_upgrade)
            store = Store(backend, settings, rules)
            opened.callback(store.close)
            audit = Audit(backend.audit_file)
            opened.callback(audit.close)
            usage = Usage(directory / "state" / "usage.sqlite")
            opened.callback(usage.close)
            compilations = Compilations(directory / "state" / "compilations.sqlite")
            opened.callback(compilations.close)
            jobs = Jobs(backend.jobs_file, backend.shared_jobs(), store.follow)
            opened.callback(jobs.close)
            workers = WorkerPool(directory / "workers", settings.workers, settings.worker_memory_mb)
            opened.callback(workers.close)
            embedders = Reembedder(settings, store, jobs)
            opened.callback(embedders.close)
            reranker = Reranker(settings)
            opened.callback(reranker.close)
            store.follow()
            vault = Vault(store, touched)
            opened.callback(vault.close)
            store.follower.start(vault.flush, recovered=partial(resume_conversions, store, jobs))
            opened.callback(store.follower.close)
            reserve = settings.disk_reserve_mb * limits.MIB
            blobs = backend.open_blobs(reserve, Naming(partial(unnamed_blobs, store), store.between_writes))
            resume_conversions(store, jobs)
            jobs.start(
                {
                    EMBED: lambda job, report: embedders.in_use.run_job(job, report),
                    INDEX_IMPORTS: partial(_index_imports, store, embedders),
                    CONVERT: partial(run_conversion, store, blobs, settings),
                    REASON: partial(run_reason, store, settings),
                    CLEAR_FINDINGS: lambda *_: clear_findings(store, jobs),
                    EXTRACT: partial(run_extract, store, settings),
                    SYNC: partial(run_sync, store, settings, jobs),
                    QUEUE_EXTRACTIONS: lambda *_: awaiting.queue(store, jobs),
                }
            )
            _follow_up(store, jobs, embedders)
            note_erasure(jobs)  # The last owner may have died just after one.
            awaiting.resume(store, jobs)
            tickets = Tickets(settings.upload_timeout)
            self.services = Services(
                settings,
                store,
                jobs,
                workers,
                usage,
                embedders,
                reranker,
                vault,
                blobs,
                tickets,
                compilations,
                audit,
                clear_findings=partial(clear_findings, store, jobs),
            )
            self.url = ""
            """Where it is served over HTTP, once it is."""
            self._opened = opened.pop_all()

    def run(self, name: str, arguments: dict[str, Any], call: Call) -> dict[str, Any]:
        """The only error that it raises is `KgError`."""
        try:
            operation, vault = find_operation(name), self.services.vault
            if self.services.store.layers.backlog.is_long:
                # No read finishes it, and its job may have failed, or a read may have applied its commit.
                _queue_indexing(self.services.jobs)
            if operation.effect == Effect.ERASE:
                vault.notice(None)  # A file that was just renamed would bring its forgotten text back.
            if operation.effect == Effect.OPERATOR:
                reply = run_for_operator(operation, call, arguments)
            else:
                reply = operation.run(call, arguments)
            if operation.effect == Effect.ERASE:
                self.services.blobs.sweep()
            if operation.effect != Effect.READ:
                vault.flush()
            return reply
        except KgError:
            raise
        except Exception as error:
            log.exception("%s failed", name)
            raise KgError(
                "E_INTERNAL",
                f"{name} failed inside kg ({type(error).__name__}). The server's log says where.",
            ) from error

    @property
    def is_busy(self) -> bool:
        services = self.services
        try:
            return services.embedders.state == "running" or bool(services.jobs.in_states("queued", "running"))
        except UnreachableError:
            return False

    def stop_waiting(self) -> None:
        """Requests that wait for another server fail from now on, so that this one can stop."""
        self.services.store.backend.stop_waiting()

    def close(self) -> None:
        self.stop_waiting()
        self._opened.close()
