"""Sessions and guidance as people read them."""

from collections.abc import Callable, Iterator
from typing import Any

from kg.doors.cli.terminal import cell, indented, lines_of, outline

Reply = dict[str, Any]


def _started(reply: Reply) -> Iterator[str]:
    yield f"{reply['outcome']}  {cell(reply['session'])}  {reply['ref']}  in {cell(reply['scope'])}"
    yield from _entries(reply["standing"])
    if more := reply.get("more_standing"):
        yield f"{more} more stand: raise --limit."


def _turn_added(reply: Reply) -> Iterator[str]:
    yield f"Turn {reply['number']} of {cell(reply['session'])}  {reply['ref']}"
    if ways := reply.get("guidance"):
        yield from _guidance(ways)


def _guidance(reply: Reply) -> Iterator[str]:
    if not reply["transitions"]:
        yield f"No transition leads on from {cell(reply['procedure']['name'])}."
    for way in reply["transitions"]:
        arrow = f"{cell(way['subject']['name'])} --{cell(way['predicate'])}--> {cell(way['object']['name'])}"
        counts = ", ".join(f"{count} {outcome}" for outcome, count in way["outcomes"].items() if count)
        yield f"{way['hop']}. {arrow}  ({counts or 'untried'})  {way['ref']}"
        yield from indented(outline({name: way[name] for name in ("condition", "advice", "pitfall")}), "   ")
        yield from indented(_dismissed(way["dismissed"]), "   ")
    if more := reply.get("more_transitions"):
        yield f"{more} more: raise --per-hop."
    yield from _entries(reply["lessons"])
    yield from _dismissed(reply["dismissed"])


def _session(reply: Reply) -> Iterator[str]:
    state = cell(list(filter(None, [reply["state"], reply["outcome"]])))
    yield f"{cell(reply['session'])} ({state})  {reply['ref']}  in {cell(reply['scope'])}"
    yield from _entries(reply["entries"])
    trace = " > ".join(step["name"] for step in reply["trace"])
    yield from outline({"trace": trace, "remembered": reply["remembered"]})
    for turn in reply["turns"]:
        yield f"{turn['number']}. {cell(turn['role'])}  {turn['said_at']}"
        yield from indented(lines_of(turn["text"]), "   ")


def _entries(entries: list[Reply]) -> Iterator[str]:
    for entry in entries:
        retired = " (retired)" if entry.get("retired_at") else ""
        yield f"{cell(entry['section'])}{retired}: {cell(entry['content'])}  {entry['ref']}"


def _dismissed(proposals: list[Reply]) -> Iterator[str]:
    return (f"dismissed: {cell(one['text'])}  {cell(one['reason'])}".rstrip() for one in proposals)


LAYOUTS: dict[str, Callable[[Reply], Iterator[str]]] = {
    "guidance": _guidance,
    "session_add_turn": _turn_added,
    "session_get": _session,
    "session_start": _started,
}
