"""The arguments that every write shares."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller, Role


def test_a_key_gives_the_first_reply_again_also_after_a_restart(memory):
    first = memory.remember(text="Rex is a dog", idempotency_key="k")
    memory.restart()
    assert memory.remember(text="Rex is a dog", idempotency_key="k", dry_run=False) == first
    assert (first["note"]["outcome"], memory.last_commit) == ("created", 1)


@pytest.mark.parametrize("other", [{"text": "Rex is a cat"}, {"text": "Rex is a dog", "scope": "team"}])
def test_a_key_with_another_payload_is_a_conflict(memory, other):
    memory.remember(text="Rex is a dog", idempotency_key="k")
    with pytest.raises(KgError, match=r"E_CONFLICT.*'k'"):
        memory.remember(**other, idempotency_key="k")
    assert memory.last_commit == 1


def test_keys_belong_to_their_caller(memory):
    for user in ("ana", "ben"):
        assert memory.seen_by(Caller(user)).remember(text=f"I am {user}", idempotency_key="k")["commit"]


def test_a_key_is_kept_when_its_write_changed_nothing(memory):
    memory.remember(text="Rex is a dog")
    assert memory.remember(text="Rex is a dog", idempotency_key="k")["commit"] is None
    with pytest.raises(KgError, match="E_CONFLICT"):
        memory.remember(text="Rex is a cat", idempotency_key="k")


def test_a_refusal_and_a_dry_run_leave_their_key_unused(memory):
    with pytest.raises(KgError, match="no kind"):
        memory.remember(entities=[{"name": "Rex", "kind": "Dog"}], idempotency_key="k")
    memory.remember(text="Rex is a cat", idempotency_key="k", dry_run=True)
    assert memory.remember(text="Rex is a dog", idempotency_key="k")["commit"] == "commits/1"


def test_racing_retries_commit_once(memory):
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: memory.remember(text="Once", idempotency_key="k"), range(8)))
    assert replies == replies[:1] * 8
    assert memory.last_commit == 1


def test_a_dry_run_answers_and_leaves_no_trace(memory):
    before = memory.describe_ontology()
    ada = memory.remember(entities=[{"name": "Ada", "kind": "Person"}], scope="new", dry_run=True)
    kind = memory.define_kind(name="Recipe", description="How to cook a dish.", dry_run=True)
    imported = memory.import_rdf(text="<urn:x:a> <urn:x:p> 1 .", dry_run=True)
    assert (ada["entities"][0]["outcome"], kind["outcome"], imported["triples"]) == ("created", "created", 1)
    assert {reply["commit"] for reply in (ada, kind, imported)} == {None}
    assert (memory.last_commit, memory.describe_ontology()) == (0, before)


def test_a_write_needs_the_editor_role_in_every_scope_also_as_a_dry_run(memory):
    ana = memory.seen_by(Caller("ana", grants={"team:a": Role.EDITOR, "team:b": Role.READER}))
    assert ana.remember(text="Mine", scope="a")["scope"] == "a"
    for dry_run in (False, True):
        with pytest.raises(KgError, match=r"E_PERMISSION.*editor"):
            ana.remember(text="Ours", scope=["a", "b"], dry_run=dry_run)
