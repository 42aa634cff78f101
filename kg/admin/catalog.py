"""The way from MCP's few default tools to every other operation."""

from typing import Any

from pydantic import ConfigDict

from kg.model.errors import KgError, did_you_mean, forbidden, invalid, quoted
from kg.model.names import near_names
from kg.operations.arguments import Reply, Request, TermName, optional, required, unless_empty
from kg.operations.call import Call
from kg.operations.declaration import OPERATIONS, Effect, Operation, find_operation, operation

_OTHER_WAYS = {
    Effect.ERASE: "erases, so the host must be able to ask first. Call it as a tool of its own, which "
    "`kg mcp --tools all` lists",
    Effect.OPERATOR: "is for the operator. Run it with kg admin, on the server's machine",
}


class ListOperations(Request):
    group: TermName | None = optional("Only this group.")
    name: TermName | None = optional("One operation, with all its arguments.")


class OperationEntry(Reply):
    name: str
    group: str
    effect: str
    description: str
    input_schema: dict[str, Any] | None = unless_empty()


class OperationList(Reply):
    operations: list[OperationEntry]


class CallOperation(Request):
    name: TermName = required("A name from list_operations.")
    arguments: dict[str, Any] = optional("That operation's arguments.", {})


class InnerReply(Reply):
    """The reply of the operation that was called, as it is."""

    model_config = ConfigDict(extra="allow")

    def __getitem__(self, name: str) -> Any:
        return (self.model_extra or {})[name]


@operation(group="system", effect=Effect.READ, listed=True, positional=["group"])
def list_operations(call: Call, request: ListOperations) -> OperationList:
    """List every operation, also those that are not tools. With a name, give all its arguments."""
    chosen = list(OPERATIONS.values()) if request.group is None else _in_group(request.group)
    if request.name is None:
        chosen.sort(key=lambda one: (one.group, one.name))
        return OperationList(operations=[_short_entry(one) for one in chosen])
    named = find_operation(request.name)
    if named not in chosen:
        raise invalid(f"{named.name} is in the group {named.group}. Leave the group out.")
    return OperationList(operations=[_full_entry(named)])


def _in_group(name: str) -> list[Operation]:
    if found := [one for one in OPERATIONS.values() if one.group == name.lower()]:
        return found
    groups = sorted({one.group for one in OPERATIONS.values()})
    advice = did_you_mean(near_names(name, groups)) or f" The groups are: {', '.join(groups)}."
    raise invalid(f"There is no group {quoted(name)}.{advice}", groups=groups)


def _short_entry(one: Operation) -> OperationEntry:
    first_sentence = one.description.partition(". ")[0].removesuffix(".") + "."
    return OperationEntry(name=one.name, group=one.group, effect=one.effect, description=first_sentence)


def _full_entry(one: Operation) -> OperationEntry:
    return _short_entry(one).model_copy(update={"description": one.description, "input_schema": one.schema})


@operation(group="system", effect=Effect.WRITE, listed=True, positional=["name", "arguments"])
def call_operation(call: Call, request: CallOperation) -> InnerReply:
    """Run any operation from list_operations, except those that erase."""
    inner = find_operation(request.name)
    if inner.function is call_operation:
        raise invalid("call_operation cannot call itself. Give the name of the operation to run.")
    try:
        if other_way := _OTHER_WAYS.get(inner.effect):
            raise forbidden(f"{inner.name} {other_way}.")
        return InnerReply.model_validate(inner.run(call, request.arguments))
    except KgError as error:
        error.inner_operation = inner.name
        raise
