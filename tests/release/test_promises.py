"""The interface may be added to. Nothing in it goes, changes its type or becomes required."""

from dataclasses import replace
from typing import Literal

import click
import pytest
from pydantic import create_model
from starlette.applications import Starlette
from starlette.routing import Route

from kg.operations.arguments import Reply, Request, unless_empty
from kg.operations.declaration import OPERATIONS
from tests.release.interface import arguments, commands, exported, interface, replies, routes
from tests.release.promises import PROMISED, breaches, read_promises, record


def test_every_promise_is_kept(memory):
    present = interface(memory.engine)
    assert {file.stem for file in PROMISED.iterdir()} == present.keys()
    for part, places in present.items():
        assert breaches(read_promises(PROMISED / f"{part}.txt"), places) == []


def taking(**fields):
    """An operation with these arguments in the items of a list."""
    item = create_model("Item", __base__=Request, **fields)
    request = create_model("Ask", __base__=Request, items=(list[item], []))
    return dict(arguments([replace(OPERATIONS["pin"], request=request, leading=())]))


def giving(**fields):
    """An operation with these result fields in the items of a list."""
    row = create_model("Row", __base__=Reply, **fields)
    reply = create_model("Rows", __base__=Reply, rows=list[row])
    return dict(replies([replace(OPERATIONS["pin"], reply=reply)]))


def command(*parameters):
    return dict(commands(click.Group(commands=[click.Command("pin", params=list(parameters))]), "kg"))


def serving(path, *methods):
    return dict(routes(Starlette(routes=[Route(path, function, methods=methods)]), {"paths": {}}))


def function(given):
    return dict(exported("kg.f", given))


def _one(a: int, b: int = 0): ...
def _swapped(b: int = 0, a: int = 0): ...
def _retyped(a: str, b: int = 0): ...
def _demanding(a: int, b: int = 0, *, c: int): ...
def _extended(a: int | None = None, b: int = 0, c: int = 0): ...


_LEFT_OUT = (int | None, unless_empty())
_FLAG, _VALUED = click.Option(["-a", "--all"], is_flag=True), click.Option(["-a", "--all"])


@pytest.mark.parametrize(
    ("before", "after", "breach"),
    [
        (taking(a=int), {}, "pin is gone"),
        (taking(a=int, b=int), taking(a=int), "pin > items > b is gone"),
        (taking(a=(int, 0)), taking(a=(str, "")), "pin > items > a was `integer` and is `string`"),
        (taking(a=(int, 0)), taking(a=int), "pin > items > a was `integer` and is `integer, required`"),
        (taking(a=int), taking(a=int, b=int), "pin > items > b is new and required"),
        (taking(a=Literal["x", "y"]), taking(a=Literal["x"]), "pin > items > a > = y is gone"),
        (giving(a=int, b=int), giving(a=int), "Row > b is gone"),
        (giving(a=list[int]), giving(a=list[str]), "Row > a was `array[integer]` and is `array[string]`"),
        (giving(a=int), giving(a=int | None), "Row > a was `integer` and is `integer | null`"),
        (giving(a=int), giving(a=_LEFT_OUT), "Row > a was `integer` and is `integer, sometimes`"),
        (command(_FLAG), command(click.Option(["--all"], is_flag=True)), "kg pin > -a is gone"),
        (command(_FLAG), command(_VALUED), "kg pin > --all was `flag` and is `text`"),
        (command(), command(click.Argument(["ref"])), "kg pin > position 1 is new and required"),
        (serving("/store", "PUT", "POST"), serving("/store", "POST"), "PUT /store is gone"),
        (function(_one), function(_swapped), "kg.f > position 1 was `a` and is `b`"),
        (function(_one), function(_retyped), "kg.f > a was `int, required` and is `str, required`"),
        (function(_one), function(_demanding), "kg.f > c is new and required"),
    ],
)
def test_a_removal_another_type_or_a_new_demand_is_a_breach(before, after, breach):
    assert breach in breaches(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, taking(a=int)),
        (taking(a=int), taking(a=(int, 0), b=(int, 0))),
        (taking(), taking(a=(create_model("Part", b=int) | None, None))),
        (taking(a=Literal["x"]), taking(a=Literal["x", "y"])),
        (giving(a=_LEFT_OUT), giving(a=int, b=str)),
        (command(), command(_FLAG, click.Argument(["ref"], required=False))),
        (serving("/store/{graph}", "PUT"), serving("/store/{name}", "PUT", "POST")),
        (function(_one), function(_extended)),
    ],
)
def test_an_addition_is_no_breach(before, after):
    assert before != after and breaches(before, after) == []


def test_additions_are_recorded_unless_something_else_is_a_breach(tmp_path):
    grown = {"operations": taking(a=int, b=(int, 0)), "replies": giving(a=int)}
    assert record({"operations": taking(a=int), "replies": giving(a=int)}, tmp_path) == []
    assert record(grown, tmp_path) == []

    broken = {"operations": taking(a=int, b=(int, 0), c=(int, 0)), "replies": giving(b=int)}
    assert record(broken, tmp_path) == ["Row > a is gone"]
    assert {file.stem: read_promises(file) for file in tmp_path.iterdir()} == grown
