"""The Markdown of a render. It is for people, and nothing in it depends on the day that it is written."""

import re
from collections.abc import Iterable, Sequence

from kg.memory.entities import kind_name, read_entity
from kg.memory.facts import Fact
from kg.memory.notes import Note
from kg.memory.wording import name_of, predicate_words
from kg.model.renders import mark_of
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, PROV
from kg.model.timeline import Interval
from kg.model.times import format_time
from kg.storage.description import Description
from kg.storage.periods import PROPOSED
from kg.storage.view import View

_MARKUP = re.compile(r"[\\`*\[\]<>|~]")
_ABOUT = (
    "A render of one scope of a kg store. `kg import` on this folder merges it into another store.\n"
    "It reads the Turtle files. The Markdown files are for people, and edits to them are not read."
)


def page(path: str, blocks: Iterable[str]) -> str:
    """The mark comes last, since a document's front matter must come first."""
    return "\n\n".join([*(block.rstrip("\n") for block in blocks if block), mark_of(path)]) + "\n"


def index_blocks(insights: Sequence[Description], pins: Sequence[Description]) -> list[str]:
    def listed(heading: str, some: Sequence[Description]) -> list[str]:
        lines = sorted(f"- {_inline(one.text(KGS.text) or '')}" for one in some if stands(one))
        return [f"## {heading}", "\n".join(lines)] if lines else []

    return ["# Memory", _ABOUT, *listed("Pins", pins), *listed("Insights", insights)]


def stands(record: Description) -> bool:
    return not any(map(record.terms, (KGS.endedAt, KGS.withdrawn, PROV.wasInvalidatedBy)))


def entity_blocks(view: View, record: Description, facts: Sequence[Fact]) -> list[str]:
    entity = read_entity(view, record.iri, record.scopes)
    assert entity is not None
    details = {
        "Kind": kind_name(view, entity),
        "Also called": ", ".join(entity.aliases),
        "Identifiers": ", ".join(map(str, entity.identifiers)),
        "Trust": PROPOSED if entity.trust == PROPOSED else None,
    }
    return [
        f"# {_inline(entity.name)}",
        _inline(entity.description or ""),
        "\n".join(f"- {name}: {_inline(value)}" for name, value in details.items() if value),
        "## Facts",
        "\n".join(sorted(line for fact in facts for line in _fact_lines(view, fact, record.scopes))),
    ]


def _fact_lines(view: View, fact: Fact, scopes: ScopeSet) -> list[str]:
    return [
        f"- {_inline(predicate_words(view, one.predicate))} {_inline(name_of(view, one.object, scopes))} "
        f"({_during(one.interval)}{', proposed' if one.trust == PROPOSED else ''})"
        for one in fact.periods(view)
        if not one.interval.is_empty
    ]


def _during(interval: Interval) -> str:
    start = f"from {interval.start.date()}"
    return f"{start} until {interval.until.date()}" if interval.until else start


def note_blocks(record: Description) -> list[str]:
    note = Note(record)
    remarks = [
        format_time(note.observed_at or record.required_time(PROV.generatedAtTime)),
        note.author,
        PROPOSED if note.trust == PROPOSED else None,
        f"ended {ended.date()}" if (ended := record.time(KGS.endedAt)) else None,
    ]
    said = ", ".join(filter(None, remarks))
    quoted = "\n".join(f"> {line}".rstrip() for line in note.text.splitlines())
    return [f"## {_inline(f'{note.title} ({said})' if note.title else said)}\n{quoted}"]


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
