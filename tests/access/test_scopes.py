import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.model.errors import KgError
from kg.model.scopes import Role
from tests.support.examples import examples
from tests.support.memory import Memory


def signed_in(memory, user, project=None, **claimed):
    return memory.seen_by(memory.engine.services.access.caller(user, project, claimed))


def refusal(run, **arguments):
    try:
        run(**arguments)
    except KgError as error:
        return error.code
    return None


def roles(memory):
    return {scope["name"]: scope["role"] for scope in memory.list_scopes()["scopes"]}


def texts(memory):
    return {hit["text"] for hit in memory.recall(query="walrus", scopes="*", limit=100)["hits"]}


def test_whoever_creates_a_scope_is_its_admin_and_nobody_else_sees_it(memory):
    created = signed_in(memory, "ada").create_scope(name="eng", description="Engineering")
    assert (created["scope"], created["role"], created["commit"]) == ("eng", "admin", None)
    assert signed_in(memory, "ada").list_scopes()["scopes"][1] == {
        "name": "eng",
        "role": "admin",
        "members": ["ada"],
        "description": "Engineering",
        "public": False,
    }
    assert roles(signed_in(memory, "bob")) == {"personal": "admin"}


@pytest.mark.parametrize("name", ["eng", "ENG", "\uff45ng", "written", "Crossed", "claimed", "forgotten"])
def test_creating_a_scope_never_gives_a_role_in_one_that_exists(memory, name):
    memory.register_scope(name="eng")
    memory.remember(text="walrus", scope="written")
    memory.remember(text="walrus", scope=["crossed", "written"])
    memory.remember(text="walrus", scope="forgotten")
    memory.forget_scope(scope="forgotten", confirm=True)
    signed_in(memory, "bob", claimed=Role.EDITOR)
    assert refusal(signed_in(memory, "ada").create_scope, name=name) == "E_CONFLICT"
    assert roles(signed_in(memory, "ada")) == {"personal": "admin"}


def test_scopes_come_in_pages_when_a_limit_is_given(memory):
    for name in ("b", "a"):
        memory.create_scope(name=name)
    first = memory.list_scopes(limit=2)
    second = memory.list_scopes(limit=2, cursor=first["next_cursor"])

    assert [scope["name"] for scope in first["scopes"] + second["scopes"]] == ["personal", "a", "b"]
    assert (second["next_cursor"], memory.list_scopes()["next_cursor"]) == (None, None)
    assert refusal(signed_in(memory, "ada").list_scopes, cursor=first["next_cursor"]) == "E_VALIDATION"


def test_reserved_names_make_no_scope(memory):
    for name in ["personal", "Project", "personal:bob", "project:x", "team:eng", "a,b", "*", " ", "a\nb"]:
        assert refusal(signed_in(memory, "ada").create_scope, name=name) == "E_VALIDATION"


def test_a_dry_run_creates_nothing_and_a_repeated_request_gets_its_first_reply(memory):
    ada = signed_in(memory, "ada")
    ada.create_scope(name="eng", dry_run=True)
    assert "eng" not in roles(signed_in(memory, "ada"))
    assert ada.create_scope(name="eng", idempotency_key="k") == ada.create_scope(
        name="eng", idempotency_key="k"
    )


def test_everyone_reads_a_public_scope_but_only_members_see_who_writes_it(memory):
    memory.register_scope(name="wiki", public=True)
    memory.grant(user="ada", scope="wiki", role="editor")
    signed_in(memory, "ada").remember(text="walrus", scope="wiki")
    bob = signed_in(memory, "bob")
    assert texts(bob) == {"walrus"}
    assert bob.status()["scopes"][1]["members"] == []
    assert refusal(bob.remember, text="x", scope="wiki") == "E_PERMISSION"
    memory.update_scope(name="wiki", public=False)
    assert texts(bob) == set()


def test_a_mapped_project_is_the_teams_scope_for_its_editors_only(memory):
    memory.register_scope(name="eng")
    memory.grant(user="ada", scope="eng", role="editor")
    signed_in(memory, "ada", "billing").remember(text="walrus before")
    memory.map_project(name="Billing", scope="eng")
    assert signed_in(memory, "ada", "billing").remember(text="walrus after")["scope"] == "eng"
    assert signed_in(memory, "ada", "billing").remember(text="x", scope="project")["scope"] == "eng"
    assert len(signed_in(memory, "ada", "billing").recall(query="walrus")["hits"]) == 2
    assert signed_in(memory, "bob", "billing").remember(text="x")["scope"] == "project"
    assert texts(signed_in(memory, "bob", "billing")) == set()
    memory.unmap_project(name="billing")
    assert signed_in(memory, "ada", "billing").remember(text="y")["scope"] == "project"


def test_status_does_not_change_with_what_others_do(memory):
    def seen():
        status = signed_in(memory, "ada").status()
        return {name: value for name, value in status.items() if name not in ("usage", "disk_bytes")}

    mine = signed_in(memory, "ada").remember(text="mine")["commit"]
    before = seen()
    signed_in(memory, "bob").create_scope(name="secret")
    signed_in(memory, "bob").remember(text="walrus", scope="secret")
    signed_in(memory, "bob").recall(query="walrus")
    assert seen() == before
    assert before["last_commit"] == mine


def test_a_forgotten_scope_leaves_the_owners_status_until_it_is_used_again(memory):
    memory.create_scope(name="made")
    for name in ("made", "written"):
        memory.remember(text="x", scope=[name, "kept"])
        memory.remember(text="x", scope="kept")
        memory.forget_scope(scope=name, confirm=name)
    assert [scope["name"] for scope in memory.status()["scopes"]] == ["personal", "kept"]
    memory.remember(text="y", scope="made")
    assert "made" in roles(memory)


def test_a_token_for_the_owner_opens_their_own_scopes_and_no_other(memory):
    memory.remember(text="walrus at home")
    memory.remember(text="walrus at work", scope="eng")
    signed_in(memory, "ada").remember(text="walrus of ada")
    made = memory.create_token(user="owner")
    remote = signed_in(memory, memory.engine.services.access.user_of_token(made["token"]))
    assert made["warnings"]
    assert texts(remote) == {"walrus at home"}
    assert not remote.status()["caller"]["curator"]
    assert refusal(remote.grant, user="owner", scope="eng") == "E_PERMISSION"


def test_only_the_owner_can_name_another_users_personal_scope(memory):
    signed_in(memory, "ada").remember(text="walrus")
    assert (
        refusal(signed_in(memory, "bob").forget_scope, scope="personal:ada", confirm=True) == "E_PERMISSION"
    )
    assert texts(signed_in(memory, "bob", **{"personal:ada": Role.ADMIN})) == set()
    assert memory.forget_scope(scope="personal:ada", confirm=True)["found"]
    assert texts(signed_in(memory, "ada")) == set()


USERS, SCOPES = ["ada", "bob", "Ada"], ["a", "b", "c"]
RANK = {"none": 0, "reader": 1, "editor": 2, "admin": 3}
STEPS = st.lists(
    st.tuples(
        st.sampled_from(
            ["create", "reader", "editor", "editor", "admin", "revoke", "publish", "write", "write"]
        ),
        st.sampled_from(USERS),
        st.lists(st.sampled_from(SCOPES), min_size=1, max_size=2, unique=True),
    ),
    min_size=15,
    max_size=40,
)


def check_against_a_model(directory, steps):
    granted, is_public, notes = {}, {"a": False}, {}

    def role(user, scope):
        return granted.get((user, scope), "reader" if is_public.get(scope) else "none")

    def holds(user, least, scopes):
        return all(RANK[role(user, scope)] >= RANK[least] for scope in scopes)

    with Memory(directory) as memory:
        memory.register_scope(name="a")
        for number, (step, user, scopes) in enumerate(steps):
            caller, scope = signed_in(memory, user), scopes[0]
            if step == "create":
                assert refusal(caller.create_scope, name=scope) == (
                    "E_CONFLICT" if scope in is_public else None
                )
                if scope not in is_public:
                    is_public[scope], granted[user, scope] = False, "admin"
            elif step == "write":
                allowed, text = holds(user, "editor", scopes), f"walrus {number}"
                assert refusal(caller.remember, text=text, scope=scopes) == (
                    None if allowed else "E_PERMISSION"
                )
                notes |= {text: scopes} if allowed else {}
            elif scope not in is_public:
                assert refusal(memory.grant, user=user, scope=scope) == "E_NOT_FOUND"
            elif step == "revoke":
                memory.revoke(user=user, scope=scope)
                granted.pop((user, scope), None)
            elif step == "publish":
                is_public[scope] = not is_public[scope]
                memory.update_scope(name=scope, public=is_public[scope])
            else:
                memory.grant(user=user, scope=scope, role=step)
                granted[user, scope] = step
        memory.restart()
        for user in USERS:
            held = {scope: role(user, scope) for scope in SCOPES if holds(user, "reader", [scope])}
            assert roles(signed_in(memory, user)) == {"personal": "admin", **held}
            readable = {text for text, scopes in notes.items() if holds(user, "reader", scopes)}
            assert texts(signed_in(memory, user)) == readable


@examples(12)
@given(STEPS)
def test_any_history_of_grants_leaves_each_user_exactly_their_roles_and_notes(tmp_path_factory, steps):
    check_against_a_model(tmp_path_factory.mktemp("grants"), steps)


@pytest.mark.slow
@settings(max_examples=300)
@given(STEPS)
def test_many_histories_of_grants_do_so(tmp_path_factory, steps):
    check_against_a_model(tmp_path_factory.mktemp("grants"), steps)
