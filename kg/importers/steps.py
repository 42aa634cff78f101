"""What a file says, in the terms that every importer shares. A worker makes it, and the owner writes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from kg.memory.entities import Identifier
from kg.memory.payloads import Payload

Value = str | int | float | bool | date


@dataclass(frozen=True)
class Thing:
    """An entity as the file means it: by its key if it has one, else by its name and kind."""

    name: str
    kind: str | None = None
    key: Identifier | None = None
    likely_kind: str | None = None
    """What to create it as, if it has no kind and nothing has its name."""


@dataclass(frozen=True)
class Step:
    """The least that is written or skipped as a whole."""

    place: str

    @property
    def records(self) -> int:
        return 1


@dataclass(frozen=True)
class EntityStep(Step):
    thing: Thing
    is_unfit: bool = False
    """Its kind would not take it."""


@dataclass(frozen=True)
class NoteStep(Step):
    payload: Payload
    about: Thing | None = None
    id_field: str | None = None
    """The metadata key whose value a later wording of the same memory shares."""


@dataclass(frozen=True)
class RelationStep(Step):
    subject: Thing
    predicate: str
    object: Thing
    objection: str | None = None
    """Why it cannot be a fact of its own predicate."""

    @property
    def sentence(self) -> str:
        return f"{self.subject.name} {self.predicate.replace('_', ' ')} {self.object.name}"


@dataclass(frozen=True)
class LinkStep(Step):
    """One cell that names other entities."""

    thing: Thing
    predicate: str
    targets: Sequence[Thing]


@dataclass(frozen=True)
class RowStep(Step):
    thing: Thing
    has_name: bool
    """False if its key only stands in for one."""
    aliases: Sequence[str]
    identifiers: Sequence[Identifier]
    description: str | None
    values: Mapping[str, Sequence[Value]]
    """By predicate. An empty cell has none."""
    links: Sequence[LinkStep]

    @property
    def records(self) -> int:
        return 1 + len(self.links) + sum(map(len, self.values.values()))


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    skipped: int = 0

    def skip(self, place: str, reason: str) -> None:
        self.skipped += 1
        self.warnings.append(f"Skipped {place}: {reason}")
