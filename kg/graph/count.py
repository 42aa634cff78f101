"""How many records match a filter."""

from collections import Counter
from typing import Any

from pyoxigraph import Literal, NamedNode

from kg.filters.checks import Held
from kg.filters.fields import Field, Holds
from kg.filters.sources import Reader
from kg.graph.selecting import Selection, compile_selection, named_field, own_values, plain, query_deadline
from kg.model.values import from_literal, to_literal
from kg.operations.arguments import Answer, Limit, Name, Reply, optional, rare, unless_empty
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation


class Count(Selection):
    group_by: Name | None = optional("A field.")
    limit: Limit = rare("Most groups; the largest come first.", 100)


class Group(Reply):
    value: Any
    """Null for the records that lack the field."""
    ref: str | None = unless_empty()
    count: int


class Counted(Answer):
    count: int
    groups: list[Group]
    more_groups: int | None = unless_empty()
    warnings: list[str]


@operation(group="graph", effect=Effect.READ, listed=True, positional=["filter"])
def count(call: Call, request: Count) -> Counted:
    """Count exactly what find would list."""
    with call.reading(request) as view:
        reader = Reader(view, query_deadline(call).check)
        compiled = compile_selection(reader, request)
        records = compiled.matchers[request.type].all()
        reply = Counted(count=len(records), groups=[], warnings=compiled.warnings)
        if request.group_by:
            field = named_field(reader, request.type, request.group_by, reply.warnings)
            sizes = _sizes(reader, field, records)
            largest = sorted(sizes, key=lambda value: (-sizes[value], value is None, str(value)))
            reply.groups = [_group(reader, field, value, sizes[value]) for value in largest[: request.limit]]
            reply.more_groups = len(sizes) - len(reply.groups) or None
        return reply


def _sizes(reader: Reader, field: Field, records: set[NamedNode]) -> Counter[Held | None]:
    """A record with several values is in several groups."""
    values = field.values(reader, records)
    held = (own_values(reader.view, field, record, values.get(record, [])) for record in records)
    return Counter(value for some in held for value in {*map(_canonical, some)} or [None])


def _canonical(value: Held) -> Held:
    """`3` and `3.0` are one group, as they are equal in a filter."""
    if (
        isinstance(value, Literal)
        and isinstance(number := from_literal(value), float)
        and number.is_integer()
    ):
        return to_literal(int(number))
    return value


def _group(reader: Reader, field: Field, value: Held | None, size: int) -> Group:
    view = reader.view
    ref = view.iris.ref(value) if isinstance(value, NamedNode) and field.holds == Holds.END else None
    return Group(value=None if value is None else plain(view, field, value), ref=ref, count=size)
