"""The catalog's operations as MCP tools."""

from collections.abc import Collection, Iterable
from typing import Any

from mcp.types import Tool, ToolAnnotations

from kg.doors.catalog import Entry, catalog
from kg.model.errors import forbidden, invalid, quoted

ALL_GROUPS = "all"

_RARE = "x-rare"
_REACH_OUTSIDE = {"preserve"}
# The server enforces these and says so when they are broken; in a schema they only fill the model's context.
_LEFT_OUT = {"title", "additionalProperties", "maxLength", "maxItems", "maxProperties", "minimum", "maximum"}


def read_groups(names: Iterable[str]) -> frozenset[str]:
    """Each name may itself be a list with commas."""
    groups = frozenset(part.strip().lower() for name in names for part in name.split(",") if part.strip())
    known = sorted({entry.group for entry in catalog().values() if entry.effect != "operator"})
    for group in groups - {ALL_GROUPS, *known}:
        raise invalid(
            f"There is no tool group {quoted(group)}. Choose among {', '.join(known)} or {ALL_GROUPS}."
        )
    return groups


def list_tools(groups: Collection[str]) -> list[Tool]:
    return [_tool(entry) for entry in catalog().values() if _is_listed(entry, groups)]


def check_callable(name: str, groups: Collection[str]) -> None:
    """An unlisted tool answers as it would through call_operation: unless it erases, or is an operator's."""
    entry = catalog().get(name.replace("-", "_"))
    if entry is None or _is_listed(entry, groups):
        return
    if entry.effect == "operator":
        raise forbidden(
            f"{entry.name} is for the operator. Run it with the kg command on the server's machine."
        )
    if entry.effect == "erase":
        raise forbidden(
            f"{entry.name} erases, so it must be a listed tool. Add the tool group {entry.group}."
        )


def short_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Without rare arguments, at any depth. They are still accepted, and list_operations shows them."""
    short = {key: value for key, value in schema.items() if key not in _LEFT_OUT}
    if "properties" in short:
        short["properties"] = {
            name: short_schema(part) for name, part in schema["properties"].items() if not part.get(_RARE)
        }
    if "items" in short:
        short["items"] = short_schema(short["items"])
    if "anyOf" in short:
        short["anyOf"] = list(map(short_schema, short["anyOf"]))
    return short


def _is_listed(entry: Entry, groups: Collection[str]) -> bool:
    return entry.effect != "operator" and (entry.listed or entry.group in groups or ALL_GROUPS in groups)


def _tool(entry: Entry) -> Tool:
    hints = ToolAnnotations(
        read_only_hint=entry.effect == "read",
        destructive_hint=entry.effect == "erase",
        open_world_hint=entry.name in _REACH_OUTSIDE,
    )
    return Tool(
        name=entry.name,
        description=entry.description,
        input_schema=short_schema(entry.schema),
        annotations=hints,
    )
