"""Replies as people read them. An operation without a layout of its own is shown as an outline."""

from collections.abc import Callable, Iterator
from typing import Any

from kg.doors.cli import access_layouts, fact_layouts, session_layouts
from kg.doors.cli.fact_layouts import caveats, day, fact_table
from kg.doors.cli.terminal import cell, indented, lines_of, outline, table

Reply = dict[str, Any]


def lay_out(operation: str, reply: Reply) -> Iterator[str]:
    yield from _LAYOUTS.get(operation, _outlined)(_without(reply, "warnings", "explain", "next_cursor"))
    if cursor := reply.get("next_cursor"):
        yield f"There is more: --cursor {cursor}"
    for query in (reply.get("explain") or {}).get("queries", ()):
        yield from ("", *lines_of(query))


def remarks(operation: str, reply: Reply) -> Iterator[str]:
    """What goes to stderr, so that a pipe gets the answer alone."""
    yield from warnings_of(reply)
    if operation in ("compile_context", "compile_transcript"):
        yield from _compiled(reply)
    if operation == "recall":
        yield from reply["degraded"]
    if operation in ("sparql", "sql", "run_query") and reply["truncated"]:
        yield f"There are more rows. {reply.get('more', '')}"


def warnings_of(reply: Reply) -> Iterator[str]:
    return (f"Warning: {warning}" for warning in reply.get("warnings") or ())


def _outlined(reply: Reply) -> Iterator[str]:
    """An outline leaves out what is empty, and a listing may have nothing else."""
    yield from list(outline(reply)) or ["There are none."]


def _content(reply: Reply) -> Iterator[str]:
    yield reply["content"]


def _compiled(reply: Reply) -> Iterator[str]:
    for one in reply["decisions"]:
        if one["handle"] and one["action"] != "duplicate":
            yield f"{one['index']:4}  {one['action']:9}  {one['rule']:11}  {one['handle']}"
    yield f"{reply['tokens']:,} of {reply['savings']['tokens_in']:,} tokens, at {reply['risk']} risk."


def _remembered(reply: Reply) -> Iterator[str]:
    for item in reply.get("items", [reply]):
        if note := item["note"]:
            yield _written(note)
        for entity in item["entities"]:
            yield f"{_written(entity)}  {_named(entity)}"
            yield from (f"{'':11}is it {_named(near)}, {near['ref']}?" for near in entity["candidates"])
        yield from map(_written, item["facts"])
    if original := reply.get("original"):
        yield _written(original)
    scope = cell(reply["scope"])
    yield f"Saved in {scope} as {reply['commit']}." if reply["commit"] else "Nothing was written."


def _written(record: Reply) -> str:
    ended = f"  supersedes {cell(record['superseded'])}" if record.get("superseded") else ""
    return f"{record['outcome']:9}  {record['ref']}{ended}"


def _saved_queries(reply: Reply) -> Iterator[str]:
    for query in reply["queries"]:
        parameters = ", ".join(one["name"] for one in query["parameters"])
        yield f"{cell(query['name'])}({parameters})  {cell(query['scope'])}  {query['csv_url']}"
        if query["description"]:
            yield f"  {cell(query['description'])}"
    if not reply["queries"]:
        yield "There are no saved queries."


def _recalled(reply: Reply) -> Iterator[str]:
    if not reply["hits"]:
        yield "Nothing was found."
    for rank, hit in enumerate(reply["hits"], 1):
        first, *rest = lines_of(hit["text"])
        yield f"{rank:2}. {first}"
        yield from indented([*rest, " · ".join(map(cell, filter(None, _about_hit(hit))))], "    ")
        yield from indented(outline(hit.get("lanes") or {}), "    ")


def _about_hit(hit: Reply) -> list[Any]:
    start = hit["valid_from"] or hit.get("recorded_at")
    period = day(start) + (f" to {day(hit['valid_until'])}" if hit["valid_until"] else "")
    score = f"score {hit['score']:.2f}"
    return [hit["ref"], hit.get("author"), period, hit["scope"], hit["source"], caveats(hit), score]


def _found(reply: Reply) -> Iterator[str]:
    items = reply["items"]
    if not items:
        yield "Nothing matches."
    elif items[0]["type"] == "pin":
        columns = ["ref", "state", "text", "corrects"]
        yield from table(columns, [[item.get(column) for column in columns] for item in items])
    elif items[0]["type"] == "fact":
        yield from fact_table(items)
    else:
        columns = ["name", "kind", "ref", "properties"] if items[0]["type"] == "entity" else ["ref", "text"]
        yield from table(columns, [[item[column] or None for column in columns] for item in items])


def _record(reply: Reply) -> Iterator[str]:
    yield f"{_named(reply)}  {reply['ref']}" if reply["type"] == "entity" else reply["ref"]
    if text := reply.get("text"):
        yield from ("", *lines_of(text), "")
    details = _without(reply, "type", "ref", "name", "kind", "text", "facts", "provenance", "scopes")
    details |= {name: _labelled(reply[name]) for name in ("notes", "mentions") if name in reply}
    yield from indented(outline(details))
    if origin := reply.get("provenance"):
        yield f"  recorded: {origin['recorded_at']} by {cell(origin['actor'])} in {origin['commit']}"
        yield from indented(outline(_without(origin, "recorded_at", "actor", "commit", "operation")))
    if reply.get("facts"):
        yield from ("", *fact_table(reply["facts"]))


def _labelled(records: list[Reply]) -> str:
    return "\n".join(f"{record['ref']}  {cell(record['name'])}" for record in records)


def _rows(reply: Reply) -> Iterator[str]:
    if "boolean" in reply:
        yield cell(reply["boolean"])
    else:
        yield from table(reply["columns"], reply["rows"])


def _status(reply: Reply) -> Iterator[str]:
    counts, caller, latency = reply["counts"], reply["caller"], reply["recall_latency_ms"]
    jobs = [
        f"{job['kind']} {job['state']}, {job['done']} of {job['total']}" for job in reply["queues"]["jobs"]
    ]
    calls = sum(reply["usage"]["calls"].values())
    summary = {
        "user": caller["user"],
        "project": caller["project"],
        "scopes": [f"{scope['name']} ({scope['role']})" for scope in reply["scopes"]],
        "counts": ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.items()),
        "last commit": reply["last_commit"],
        "embedder": reply["models"]["embedder"] or "none",
        "passages to embed": reply["queues"]["passages_to_embed"] or None,
        "jobs": jobs,
        "more jobs": reply["queues"].get("more_jobs"),
        "calls": f"{calls:,} in {reply['usage']['days']} days",
        "recall": latency and f"{latency['p50']:.0f} ms median, {latency['p95']:.0f} ms at p95",
        "disk": ", ".join(f"{layer} {size / 1e6:.1f} MB" for layer, size in reply["disk_bytes"].items()),
        "degraded": reply["degraded"],
    }
    return outline(summary)


def _ontology(reply: Reply) -> Iterator[str]:
    for heading, trait in (("kinds", "parents"), ("predicates", "cardinality")):
        if terms := reply[heading]:
            rows = [[term[name] for name in ("name", "count", trait, "description")] for term in terms]
            yield from (*table([heading, "count", trait, "description"], rows), "")
    yield from outline(_without(reply, "kinds", "predicates"))


def _reports(reply: Reply) -> Iterator[str]:
    columns = ["ref", "state", "count", "severity", "category", "instruction"]
    rows = [[group[column] for column in columns] for group in reply["reports"]]
    yield from table(columns, rows) if rows else ["You have made no reports."]


def _queue(reply: Reply) -> Iterator[str]:
    if not reply["items"]:
        yield "There is nothing to review."
    for item in reply["items"]:
        lines = [item["reason"], *([item["text"]] if "text" in item else ())]
        for entity in item.get("entities", ()):
            lines += [f"{entity['ref']}  {_named(entity)}", *indented(entity.get("facts", []))]
        lines += [f"{note['ref']}  {note['name']}" for note in item.get("notes", ())]
        facts = fact_table(item["facts"]) if "facts" in item else ()
        call = f"to accept: {item['suggestion']['operation']} {cell(item['suggestion']['arguments'] or None)}"
        yield from (item["ref"], *indented([*map(cell, lines), *facts, call.rstrip()]), "")


def _named(entity: Reply) -> str:
    return cell(entity["name"]) + (f" ({cell(entity['kind'])})" if entity["kind"] else "")


def _without(reply: Reply, *names: str) -> Reply:
    return {name: value for name, value in reply.items() if name not in names}


_LAYOUTS: dict[str, Callable[[Reply], Iterator[str]]] = {
    **access_layouts.LAYOUTS,
    **fact_layouts.LAYOUTS,
    **session_layouts.LAYOUTS,
    "about": lambda reply: iter(lines_of(reply["markdown"])),
    "brief": lambda reply: iter(lines_of(reply["markdown"])),
    "compile_context": _content,
    "compile_transcript": _content,
    "retrieve_fragment": _content,
    "describe_ontology": _ontology,
    "review_reports": _reports,
    "find": _found,
    "get": _record,
    "recall": _recalled,
    "remember": _remembered,
    "remember_batch": _remembered,
    "review": _queue,
    "sparql": _rows,
    "sql": _rows,
    "run_query": _rows,
    "list_queries": _saved_queries,
    "export_results": lambda reply: iter(lines_of(reply["text"])),
    "status": _status,
}
