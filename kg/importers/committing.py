"""Writes a plan in as many commits as it takes. A step that the store refuses costs only itself."""

import hashlib
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from kg.importers.recorder import Recorder
from kg.importers.requests import FileImport, FileImported
from kg.importers.steps import EntityStep, Plan, RelationStep, RowStep, Step
from kg.model import limits
from kg.model.errors import KgError, invalid, quoted, unavailable
from kg.ontology.definitions import ANY_KIND
from kg.operations.arguments import Write, Written, foreign_cursor, make_cursor, read_cursor
from kg.operations.call import Call
from kg.storage.change import Change

_COMMIT_RECORDS = 500
"""Other writers wait while one commit is built."""
_WRITING_PER_READING = 5
"""Each request reads the file again, so it writes for at least this many times as long."""
_COUNTS = {"notes", "entities", "facts", "ended"}
_ABOUT_THE_DATA = ("E_CONFLICT", "E_NOT_FOUND")


class _Part(Write):
    """Stands for the request in a commit's receipt, so that the file is hashed only once."""

    digest: str


class _PartWritten(Written):
    counts: dict[str, int]


class Importer:
    """Make it before the file is read."""

    def __init__(self, call: Call, operation: str, request: FileImport) -> None:
        self._call, self._operation, self._request = call, operation, request
        self._began = time.monotonic()
        self._scope = call.caller.label(call.caller.write_scopes(request.scope))
        meaning = request.model_dump_json(exclude={"idempotency_key", "cursor", "pause_after"})
        self._digest = hashlib.sha256(meaning.encode()).hexdigest()
        self._counts = Counter[str](dict.fromkeys([*_COUNTS, "skipped"], 0))
        self._warnings: list[str] = []
        self._commit: str | None = None

    def run(self, plan: Plan) -> FileImported:
        position, pause = self._start(), self._pause()
        if position == 0:
            self._counts["skipped"] += plan.skipped
            self._warnings += (
                plan.warnings if plan.steps else [*plan.warnings, "The file holds nothing to import."]
            )
        for part in self._parts(plan.steps[position:]):
            if self._call.abandoned.is_set():
                raise unavailable("The import was interrupted. Run it again to bring in the rest.")
            self._write(part, str(position))
            position += len(part)
            if self._request.dry_run or time.monotonic() >= pause:
                break
        return self._reply(position, len(plan.steps))

    def _start(self) -> int:
        if self._request.cursor is None:
            return 0
        digest, position = read_cursor(self._request.cursor, 2)
        if digest != self._digest or not position.isdecimal():
            raise foreign_cursor()
        return int(position)

    def _pause(self) -> float:
        now = time.monotonic()
        return now + max(
            self._request.pause_after or float("inf"), _WRITING_PER_READING * (now - self._began)
        )

    def _parts(self, steps: Sequence[Step]) -> Iterator[list[Step]]:
        """A dry run is one part, since a second would not see what the first has drafted."""
        most = limits.BATCH_RECORDS if self._request.dry_run else _COMMIT_RECORDS
        part, records = list[Step](), 0
        for step in steps:
            if part and records + step.records > most:
                yield part
                part, records = [], 0
            part.append(step)
            records += step.records
        if part:
            yield part

    def _write(self, steps: Sequence[Step], label: str) -> None:
        """A refused commit changes nothing, so halving it finds the steps at fault."""
        try:
            reply = self._commit_part(steps, label)
        except KgError as error:
            if error.code != "E_VALIDATION":
                raise
            if half := len(steps) // 2:
                self._write(steps[:half], f"{label}a")
                self._write(steps[half:], f"{label}b")
            else:
                self._rescue(steps[0], error.message, label)
            return
        self._counts.update(reply["counts"])
        self._warnings += reply["warnings"]
        self._commit = reply["commit"] or self._commit

    def _rescue(self, step: Step, reason: str, label: str) -> None:
        if isinstance(step, RelationStep) and not step.objection:
            self._write([replace(step, objection=reason)], f"{label}r")
        elif isinstance(step, EntityStep) and not step.is_unfit:
            self._warnings.append(
                f"{quoted(step.thing.name)} ({step.place}) is kept as a {ANY_KIND}. {reason}"
            )
            self._write([replace(step, is_unfit=True)], f"{label}r")
        elif isinstance(step, RowStep) and step.links:
            self._write([replace(step, links=()), *step.links], f"{label}r")
        else:
            self._counts["skipped"] += 1
            self._warnings.append(f"Skipped {step.place}: {reason}")

    def _commit_part(self, steps: Sequence[Step], label: str) -> dict[str, Any]:
        call, request = self._call, self._request

        def build(change: Change) -> _PartWritten:
            recorder = Recorder(
                change, request.filename or self._operation, strict=call.services.settings.strict
            )
            try:
                recorder.write(steps)
            except KgError as error:
                raise invalid(error.message) if error.code in _ABOUT_THE_DATA else error from None
            return _PartWritten(counts=recorder.counts)

        key = request.idempotency_key or call.retry_key
        part = _Part.model_construct(
            scope=request.scope,
            dry_run=request.dry_run,
            idempotency_key=key and f"{key}/{label}",
            digest=self._digest,
        )
        return call.write(self._operation, part, build)

    def _reply(self, position: int, total: int) -> FileImported:
        warnings, is_paused = (
            list(dict.fromkeys(self._warnings)),
            position < total and not self._request.dry_run,
        )
        if (more := len(warnings) - limits.IMPORT_WARNINGS) > 0:
            warnings[limits.IMPORT_WARNINGS :] = [f"There are {more:,} more warnings."]
        if position < total and self._request.dry_run:
            warnings.append(
                f"The whole file was read, but the counts cover its first {position / total:.0%}."
            )
        return FileImported.model_validate(
            {
                **self._counts,
                "commit": self._commit,
                "scope": self._scope,
                "warnings": warnings,
                "next_cursor": make_cursor(self._digest, str(position)) if is_paused else None,
                "done": position / total if is_paused else None,
            }
        )
