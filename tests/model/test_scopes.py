import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.errors import KgError
from kg.model.scopes import Caller, Role

teams = st.sampled_from(["team:a", "team:b", "team:c"])
scope_sets = st.frozensets(teams, min_size=1)
grants = st.dictionaries(teams, st.sampled_from(Role))
users = st.text("ab:%3A", min_size=1, max_size=4)


@given(grants, st.lists(scope_sets), st.none() | st.lists(st.sampled_from("abc*")))
def test_no_scopes_argument_shows_a_set_unless_every_scope_of_it_is_held(granted, existing, asked):
    held = {scope for scope, role in granted.items() if role >= Role.READER}
    wanted = held if not asked or "*" in asked else held & {f"team:{name}" for name in asked}
    seen = Caller("ana", grants=granted).readable(existing, asked)
    assert seen == [scopes for scopes in existing if scopes <= wanted]


@given(grants, scope_sets, scope_sets, st.sampled_from(Role))
def test_an_intersection_needs_the_role_in_both_parts(granted, first, second, role):
    caller = Caller("ana", grants=granted)
    assert caller.may(role, first | second) == (caller.may(role, first) and caller.may(role, second))


@given(users, users, users)
def test_no_user_name_reaches_the_own_scopes_of_another(user, other, project):
    theirs = Caller(other, project)
    for name in ("personal", "project"):
        assert (Caller(user).role(theirs.scope_id(name)) > Role.NONE) == (user == other)


@given(st.text(max_size=12) | st.sampled_from(["Personal", "PROJECT", "project: x", "personal:ben"]))
def test_a_scope_is_shown_by_a_name_that_leads_back_to_it(name):
    caller = Caller("ana", "apollo")
    try:
        scope = caller.scope_id(name)
    except KgError as error:
        assert error.code == "E_VALIDATION"
    else:
        assert caller.scope_id(caller.scope_name(scope)) == scope
        assert Caller("ben").role(scope) == Role.NONE


def test_writes_go_to_the_project_if_there_is_one():
    for caller, default in ((Caller.owner("apollo"), "project"), (Caller.owner(), "personal")):
        assert caller.label(caller.write_scopes(None)) == default


def test_other_projects_are_left_out_only_inside_a_project():
    apollo, gemini = (Caller.owner(project).write_scopes(None) for project in ("apollo", "gemini"))
    assert Caller.owner("apollo").readable([apollo, gemini], None) == [apollo]
    assert Caller.owner("apollo").readable([apollo, gemini], ["project:gemini"]) == [gemini]
    assert Caller.owner("apollo").readable([apollo, gemini], ["*"]) == [apollo, gemini]
    assert Caller.owner().readable([apollo, gemini], None) == [apollo, gemini]


@pytest.mark.parametrize("name", ["", "*", "a,b", "line\nbreak", "x" * 201, "project", "project:"])
def test_a_name_that_cannot_be_written_to_is_refused(name):
    with pytest.raises(KgError, match="E_VALIDATION"):
        Caller.owner().write_scopes([name])
