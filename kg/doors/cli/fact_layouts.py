"""Facts as people read them, one a row, wherever a reply lists them."""

from collections.abc import Callable, Iterator
from typing import Any

from kg.doors.cli.terminal import cell, indented, table

Reply = dict[str, Any]

_TRIPLE = ["subject", "predicate", "object", "from", "until"]


def day(time: str | None) -> str:
    return time.partition("T")[0] if time else ""


def caveats(record: Reply) -> list[str]:
    usual = (None, "asserted", "active", "fresh")
    found = [record[name] for name in ("trust", "state", "freshness") if record.get(name) not in usual]
    return found + [one for one in ("contested", "corrected") if record.get(one) or record.get(f"{one}_by")]


def fact_table(facts: list[Reply]) -> Iterator[str]:
    rows = [[*_triple(fact), fact["scope"], _origin(fact)] for fact in facts]
    yield from table([*_TRIPLE, "scope", "ref"], rows) if rows else ["There are no such facts."]


def _triple(fact: Reply) -> list[Any]:
    end = fact["object"]["name"] if fact.get("object") else fact.get("value")
    return [
        fact["subject"]["name"],
        fact["predicate"],
        end,
        day(fact["valid_from"]),
        day(fact["valid_until"]),
    ]


def _origin(fact: Reply) -> str:
    """A triple of a user graph has no ref."""
    return f"{fact['ref'] or fact.get('graph', '')} {cell(caveats(fact))}"


def _neighbors(reply: Reply) -> Iterator[str]:
    rows = [
        [one["hops"], one["entity"]["name"], one["entity"]["kind"], *_triple(one["via"]), _origin(one["via"])]
        for one in reply["neighbors"]
    ]
    yield from table(["hops", "neighbor", "kind", *_TRIPLE, "ref"], rows) if rows else ["Nothing is linked."]
    if reply["truncated"]:
        yield "There is more: raise --limit."


def _path(reply: Reply) -> Iterator[str]:
    if not reply["found"]:
        yield "The search gave up before it found a chain." if reply["truncated"] else "No chain links them."
        return
    yield " - ".join(cell(entity["name"]) for entity in reply["entities"])
    if rows := [[*_triple(fact), _origin(fact)] for fact in reply["facts"]]:
        yield from ("", *table([*_TRIPLE, "ref"], rows))


def _difference(reply: Reply) -> Iterator[str]:
    changes = [name for name in ("began", "ended", "corrected") if reply[name]]
    for name in changes:
        yield from (f"{name}:", *indented(fact_table(reply[name])))
    if not changes:
        yield "Nothing changed."


LAYOUTS: dict[str, Callable[[Reply], Iterator[str]]] = {
    "diff": _difference,
    "list_facts": lambda reply: fact_table(reply["facts"]),
    "neighbors": _neighbors,
    "path": _path,
}
