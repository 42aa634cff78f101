import pytest

from tests.support.facts import entities, say
from tests.support.memory import Memory
from tests.support.team import remember_team


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("team")) as memory:
        yield remember_team(memory)


def groups(memory, group_by, **arguments):
    return [(one["value"], one["count"]) for one in memory.count(group_by=group_by, **arguments)["groups"]]


def test_a_count_includes_sub_kinds(team):
    assert team.count(kind="person") == {"count": 3, "groups": [], "warnings": []}


@pytest.mark.parametrize("clocks", [{}, {"at": "2022"}, {"include_inactive": True}, {"as_of": "commits/1"}])
def test_facts_are_counted_as_list_facts_lists_them(team, clocks):
    assert team.count(type="fact", **clocks)["count"] == len(team.list_facts(**clocks)["facts"])


def test_groups_come_largest_first_and_null_holds_the_rest(team):
    assert groups(team, "kind") == [("Organization", 2), ("Person", 2), ("Engineer", 1)]
    assert groups(team, "works at", kind="Person") == [("Acme", 2), (None, 1)]
    assert groups(team, "confidence") == [(1, 4), (0.4, 1)]
    assert groups(team, "metadata.tags", type="note") == [("ci", 1), ("urgent", 1), (None, 1)]
    assert groups(team, "predicate", type="fact", filter="subject = Ben desk:*") == [("desk", 1)]


def test_a_group_of_a_record_has_its_ref(team):
    [group] = team.count(filter="works_at:*", group_by="works_at")["groups"]
    assert group["ref"] == team.get(ref="Acme")["ref"]


def test_groups_beyond_the_limit_are_counted(team):
    reply = team.count(group_by="name", limit=2)
    assert (reply["count"], len(reply["groups"]), reply["more_groups"]) == (5, 2, 3)


def test_grouping_by_an_unknown_field_warns(team):
    assert "Did you mean kind" in team.count(group_by="kinds")["warnings"][0]


def test_a_field_that_pins_lack_gives_a_warning(memory):
    memory.pin(text="Never deploy on a Friday.")
    assert "No pin has the field" in memory.count(type="pin", group_by="colour")["warnings"][0]
    assert "No pin has the field" in memory.count(type="pin", filter="colour = red")["warnings"][0]
    assert memory.count(type="pin", filter="metadata.colour = red")["count"] == 0


def test_an_entity_in_two_scopes_counts_once(memory):
    for scope in ("personal", "team"):
        memory.remember(entities=entities(Ada="Person"), scope=scope)
    assert (memory.count()["count"], groups(memory, "kind")) == (1, [("Person", 1)])
    assert groups(memory, "scope") == [("personal", 1), ("team", 1)]
    assert memory.count(filter="scope = team", scopes="personal")["count"] == 0


def test_a_count_as_of_each_commit_is_what_it_was_then(memory):
    questions = [
        *({"group_by": field} for field in ("kind", "name", "scope", "recorded_at")),
        *({"type": "note", "group_by": field} for field in ("text", "source", "recorded_at")),
        *({"type": "fact", "group_by": field} for field in ("source", "recorded_at")),
    ]
    steps = [
        lambda: memory.remember(text="One.", source="mail", entities=entities(Ada="Person", Bo="Person")),
        lambda: say(memory, "Tea", "is_from", "China"),
        lambda: memory.remember(text="Two.", source="chat", entities=entities(Ada="Person"), scope="team"),
        lambda: memory.update_entity(ref="Bo", name="Bob"),
        lambda: memory.update_entity(ref="China", kind="Place"),
        lambda: memory.remember(text="Three.", entities=entities(Robert="Person")),
        lambda: memory.merge(keep="Robert", drop="Bob"),
    ]
    answers = {}
    for step in steps:
        step()
        answers[f"commits/{memory.last_commit}"] = [memory.count(**question) for question in questions]
    assert len(answers) == len(steps)
    for commit, then in answers.items():
        assert [memory.count(**question, as_of=commit) for question in questions] == then
