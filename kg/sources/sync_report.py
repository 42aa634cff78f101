"""What a run of a connector has done."""

from pydantic import Field

from kg.memory.job_records import RESULT_READERS
from kg.model.errors import quoted
from kg.operations.arguments import Reply
from kg.sources.connections import SYNC
from kg.sources.ledger import Ledger
from kg.storage.job_table import Result
from kg.storage.view import View

WARNINGS_CLEARED = "Warnings that might quote what was erased were cleared by a forget."
_WARNINGS_SHOWN = 50


class SyncReport(Reply):
    """Items by what became of them, then the records that are new."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    ended: int = 0
    """They have left the source."""
    forgotten: int = 0
    """They were forgotten here, and stay out."""
    notes: int = 0
    entities: int = 0
    facts: int = 0
    extractions: int = 0
    more: bool = False
    """True if max_items was reached and others are waiting."""
    watermark: str | None = None
    commit: str | None = None
    """The last one."""
    warnings: list[str] = Field(default_factory=list)


class Progress(SyncReport):
    """A report as its job keeps it."""

    skipped: dict[str, str] = Field(default_factory=dict)
    """The id of each item that a warning names, with that warning."""

    def warn(self, warning: str) -> None:
        if len(self.warnings) < _WARNINGS_SHOWN:
            self.warnings.append(warning)
        elif len(self.warnings) == _WARNINGS_SHOWN:
            self.warnings.append("Further warnings are left out.")

    def skip(self, id: str, reason: str) -> None:
        self.warn(warning := f"Skipped {quoted(id)}: {reason}")
        if warning in self.warnings:
            self.skipped[id] = warning

    def leave_out_forgotten(self, view: View, ledger: Ledger) -> None:
        gone = {self.skipped.pop(id) for id in list(self.skipped) if ledger.is_forgotten(view, id)}
        if gone:
            kept = [one for one in self.warnings if one not in {*gone, WARNINGS_CLEARED}]
            self.warnings = [*kept, WARNINGS_CLEARED]


def report_in(result: Result) -> SyncReport:
    return SyncReport(**{name: result[name] for name in result.keys() & SyncReport.model_fields.keys()})


RESULT_READERS[SYNC] = lambda view, result: report_in(result)
