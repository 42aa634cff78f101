from dataclasses import replace

import pytest

from kg.model.errors import KgError
from kg.operations.declaration import OPERATIONS, Effect


def refusal(call, **arguments):
    with pytest.raises(KgError) as raised:
        call(**arguments)
    return raised.value.code, raised.value.message


def test_the_list_names_every_operation_briefly(memory):
    entries = memory.list_operations()["operations"]
    assert sorted(entry["name"] for entry in entries) == sorted(OPERATIONS)
    assert all(set(entry) == {"name", "group", "effect", "description"} for entry in entries)


def test_a_group_narrows_the_list(memory):
    names = {entry["name"] for entry in memory.list_operations(group="System")["operations"]}
    assert "wait_for_idle" in names
    assert "recall" not in names


def test_a_name_gives_rare_arguments_too(memory):
    [entry] = memory.list_operations(name="recall")["operations"]
    assert {"query", "as_of", "scopes"} <= set(entry["input_schema"]["properties"])


def test_unknown_names_and_groups_get_near_ones(memory):
    assert "recall" in refusal(memory.list_operations, name="recal")[1]
    assert "memory" in refusal(memory.list_operations, group="memroy")[1]
    assert "group recall" in refusal(memory.list_operations, group="memory", name="recall")[1]
    code, message = refusal(memory.call_operation, name="remember_bach")
    assert (code, "remember_batch" in message) == ("E_NOT_FOUND", True)


def test_a_call_gives_the_inner_reply_as_it_is(memory):
    written = memory.call_operation(name="remember", arguments={"text": "Rex is a dog"})
    assert written["commit"] == "commits/1"
    asked = {"query": "dog", "explain": True}
    assert memory.call_operation(name="recall", arguments=asked) == memory.recall(**asked)
    assert memory.call_operation(name="recall", arguments='{"query": "dog"}')["hits"]
    assert memory.call_operation(name="wait_for_idle") == {"idle": True}


def test_a_call_gives_the_inner_refusal_as_it_is(memory):
    direct = refusal(memory.recall, qurey="dog")
    assert refusal(memory.call_operation, name="recall", arguments={"qurey": "dog"}) == direct


def test_a_call_does_not_reach_itself(memory):
    code, _ = refusal(memory.call_operation, name="call-operation", arguments={"name": "status"})
    assert code == "E_VALIDATION"


@pytest.mark.parametrize("effect", [Effect.ERASE, Effect.OPERATOR])
def test_a_call_reaches_nothing_that_erases_or_is_the_operators(memory, monkeypatch, effect):
    monkeypatch.setitem(OPERATIONS, "guarded", replace(OPERATIONS["remember"], name="guarded", effect=effect))
    code, _ = refusal(memory.call_operation, name="guarded", arguments={"text": "Rex is a dog"})
    assert (code, memory.last_commit) == ("E_PERMISSION", 0)
