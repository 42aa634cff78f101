"""A commit, as the journal lists it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Commit:
    number: int
    time: datetime
    actor: str
    operation: str

    @classmethod
    def from_row(cls, number: int, time: int, actor: str, operation: str) -> "Commit":
        return cls(number, _EPOCH + time * _MICROSECOND, actor, operation)

    @property
    def row(self) -> tuple[int, int, str, str]:
        return self.number, microseconds(self.time), self.actor, self.operation


BEFORE_ANY_COMMIT = Commit(0, _EPOCH, "", "")


def microseconds(moment: datetime) -> int:
    """Since 1970, which is how the journal stores a time."""
    return (moment - _EPOCH) // _MICROSECOND
