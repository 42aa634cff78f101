import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model.errors import KgError
from tests.support.examples import examples
from tests.support.memory import Memory


def facts(memory, **arguments):
    listed = memory.list_facts(limit=1000, **arguments)["facts"]
    return sorted(
        (one["subject"]["name"], one["predicate"], one["object"]["name"] if "object" in one else one["value"])
        for one in listed
    )


def leads_to(memory, path):
    return [link["path"] for link in memory.read_document(path=path)["links"]]


@pytest.mark.parametrize(
    "link",
    [
        "[[people/ada]]",
        "[[ADA.md]]",
        "[[Ada King|her]]",
        "![[countess#Early life]]",
        "[[ada#^block]]",
        "[[../people/ada]]",
        "[her](../people/ada.md)",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_link_resolves_whichever_end_comes_first(memory, link, order):
    files = [("x/Log.md", f"See {link}."), ("people/ada.md", "---\naliases: [Countess]\n---\n# Ada King")]
    for path, body in files[::order]:
        memory.write_document(path=path, body=body)

    assert facts(memory) == [("Log", "links_to", "Ada King")]
    assert [one["path"] for one in memory.backlinks(path="people/ada")["backlinks"]] == ["x/Log.md"]


def test_of_two_namesakes_the_one_beside_the_link_is_meant(memory):
    memory.write_document(path="a/Log.md", body="[[Index]]")
    memory.write_document(path="b/Index.md", body="# B")
    memory.write_document(path="a/Index.md", body="# A")

    assert facts(memory) == [("Log", "links_to", "A")]


def test_a_link_to_an_entity_is_a_mention_also_when_the_entity_comes_later(memory):
    memory.remember(entities=[{"name": "Ada", "kind": "Person", "aliases": ["Countess"]}], scope="crew")
    written = memory.write_document(path="Log.md", body="[[countess]] met [[Ben]].")
    assert ([edge["predicate"] for edge in written["edges"]], written["unresolved"]) == (
        ["mentions"],
        ["Ben"],
    )

    memory.remember(entities=[{"name": "Ben", "kind": "Person"}])

    assert facts(memory) == [("Log", "mentions", "Ada"), ("Log", "mentions", "Ben")]
    assert [one["path"] for one in memory.backlinks(path="Ben")["backlinks"]] == ["Log.md"]


def test_facts_end_when_their_lines_go_and_the_others_stay(memory):
    memory.write_document(path="B.md", body="")
    first = memory.write_document(
        path="A.md", body="- [idea] Fly #air (maybe)\n- [idea] Sail\n- depends_on [[B]]"
    )
    before = facts(memory)
    assert before == [
        ("A", "depends_on", "B"),
        ("A", "idea", "Fly #air"),
        ("A", "idea", "Sail"),
        ("A", "links_to", "B"),
    ]

    memory.write_document(path="A.md", body="- [idea] Sail", overwrite=True)

    assert facts(memory) == [("A", "idea", "Sail")]
    assert facts(memory, include_inactive=True) == facts(memory, as_of=first["commit"]) == before


def test_a_fact_that_was_also_stated_directly_outlives_its_line(memory):
    memory.write_document(path="A.md", body="- [idea] Sail")
    memory.remember(facts=[{"subject": "A", "predicate": "idea", "value": "Sail"}])
    memory.write_document(path="A.md", body="", overwrite=True)

    assert facts(memory) == [("A", "idea", "Sail")]


def test_a_typed_link_joins_the_things_that_its_predicate_takes(memory):
    memory.write_document(path="Ada.md", body="- works at [[Acme]]\n- see also [[Acme]]\n- [works_at] home")
    memory.write_document(path="Acme.md", body="")

    ada = memory.get(ref="Ada")
    assert (ada["kind"], [one["kind"] for one in ada["shadowed"]]) == ("Person", ["Document"])
    assert facts(memory, subject="Ada") == [("Ada", "works_at", "Acme")]
    assert (
        memory.write_document(path="Ada.md", body=memory.read_document(path="Ada")["body"])["commit"] is None
    )


def test_a_typed_link_that_cannot_fit_is_a_plain_one(memory):
    memory.remember(entities=[{"name": "Porto", "kind": "Place"}])

    written = memory.write_document(path="Ada.md", body="- works_at [[Porto]]")

    assert "does not fit" in written["warnings"][0]
    assert facts(memory) == [("Ada", "mentions", "Porto")]


def test_a_move_rewrites_links_and_leaves_code_alone(memory, vault):
    ref = memory.write_document(path="a/Old.md", body="# Old\n[up](../Log.md)")["ref"]
    body = "[[old|o]] ![[a/Old#H]] [x](a/Old.md) `[[Old]]`\r\n\r\n```\r\n[[Old]]\r\n```\r\n"
    memory.write_document(path="Log.md", body=body)

    moved = memory.move_document(path="a/Old.md", to="b/c/New one.md")

    wanted = (
        "[[New one|o]] ![[b/c/New one#H]] [x](b/c/New%20one.md) `[[Old]]`\r\n\r\n```\r\n[[Old]]\r\n```\r\n"
    )
    assert (moved["ref"], (vault / "Log.md").read_bytes()) == (ref, wanted.encode())
    assert (leads_to(memory, "Log"), leads_to(memory, "New one")) == (["b/c/New one.md"], ["Log.md"])
    assert not (vault / "a").exists()


def test_a_move_steals_no_link_and_replaces_no_document(memory):
    for path, body in {"x/Log.md": "[[Plan]]", "y/Plan.md": "", "Other.md": ""}.items():
        memory.write_document(path=path, body=body)

    memory.move_document(path="Other.md", to="x/Plan.md")

    assert leads_to(memory, "Log") == ["y/Plan.md"]
    with pytest.raises(KgError, match="E_CONFLICT"):
        memory.move_document(path="x/Log.md", to="Y/plan")


PATHS = st.sampled_from(["a.md", "b.md", "x/a.md", "x/c.md", "y/x/b.md"])
LINES = st.sampled_from(["[[a]]", "[[b]]", "[[x/b]]", "- uses [[c]]", "[[T]]", "# T", "- [is] so"])
STEPS = st.tuples(PATHS, PATHS | st.lists(LINES, max_size=3))


@examples(12)
@given(st.lists(STEPS, min_size=3, max_size=10))
def test_the_facts_depend_on_the_documents_and_not_on_their_history(tmp_path_factory, steps):
    with Memory(tmp_path_factory.mktemp("links")) as memory:
        for path, step in steps:
            try:
                if isinstance(step, list):
                    memory.write_document(path=path, body="\n".join(step), overwrite=True)
                else:
                    memory.move_document(path=path, to=step)
            except KgError as error:
                assert error.code in ("E_NOT_FOUND", "E_CONFLICT", "E_VALIDATION")
        for row in memory.list_documents()["documents"]:
            again = {"path": row["path"], "body": memory.read_document(ref=row["ref"])["body"]}
            assert memory.write_document(**again)["commit"] is None


@pytest.mark.parametrize("wrong", [False, True])
def test_a_retracted_fact_returns_only_when_its_line_is_written_again(memory, wrong):
    def write(body):
        memory.write_document(path="Plan", body=body, overwrite=True)
        return facts(memory, predicate="risk")

    write("- [risk] Rain")
    memory.retract(ref=memory.list_facts(predicate="risk")["facts"][0]["ref"], wrong=wrong)

    assert write("Intro\n\n- [risk] Rain") == write("Intro") == []
    assert write("- [risk] Rain") == [("Plan", "risk", "Rain")]
    assert write("Intro") == []
    assert write("- [risk] Rain") == [("Plan", "risk", "Rain")]


def test_an_edit_elsewhere_does_not_bring_back_a_superseded_fact(memory):
    kinds = {"Ada": "Person", "Acme": "Organization", "Globex": "Organization"}
    memory.remember(entities=[{"name": name, "kind": kind} for name, kind in kinds.items()])
    memory.write_document(path="Ada", body="Draft\n\n- works_at [[Acme]]")
    memory.remember(facts=[{"subject": "Ada", "predicate": "works_at", "object": "Globex"}])

    memory.edit_document(path="Ada", old="Draft", new="Final")

    assert facts(memory, predicate="works_at") == [("Ada", "works_at", "Globex")]


def test_a_typed_line_may_list_targets_and_html_code_links_nothing(memory):
    for name in "ABCD":
        memory.write_document(path=name, body="")
    memory.write_document(path="Plan", body="- needs [[A]], [[B]] and [[C]]\n\n<code>[[D]]</code>")

    assert facts(memory, predicate="needs") == [("Plan", "needs", name) for name in "ABC"]
    assert leads_to(memory, "Plan") == ["A", "B", "C"]


def test_a_category_is_any_short_label_but_a_tasks_state_or_a_date(memory):
    labels = ["tech/db", "Q&A", "3d", "注", "x", "/", "2024-01-02"]
    memory.write_document(path="Plan", body="".join(f"- [{one}] About {one}\n" for one in labels))

    assert sorted(value for _, _, value in facts(memory)) == sorted(f"About {one}" for one in labels[:4])


def test_an_edit_is_refused_if_its_text_occurs_twice_by_overlapping(memory):
    memory.write_document(path="Log", body="ok\nok\nok\n")
    with pytest.raises(KgError, match="occurs 2 times"):
        memory.edit_document(path="Log", old="ok\nok", new="failed")


def test_a_link_names_every_way_in_which_its_target_is_written(memory):
    memory.write_document(path="people/Ada.md", body="Ada")
    memory.write_document(path="index.md", body="[[Ada]] [[ada]] [her](people/Ada.md) [[Ada|again]]")

    [link] = memory.read_document(path="index.md")["links"]

    assert (link["target"], link["other_targets"]) == ("Ada", ["ada", "people/Ada.md"])


@pytest.mark.parametrize("line", ["- [pin] 4711\n", "- depends_on [[Billing]]\n"])
def test_a_forgotten_fact_stays_out_until_its_line_is_written_anew(memory, line):
    memory.write_document(path="Billing.md", body="")
    memory.write_document(path="Shop.md", body=f"Open.\n\n{line}")
    before = facts(memory)
    [doomed] = [one for one in memory.list_facts()["facts"] if one["predicate"] != "links_to"]
    memory.forget(ref=doomed["ref"])
    left = facts(memory)

    memory.edit_document(path="Shop.md", old="Open.", new="Closed.")
    memory.move_document(path="Shop.md", to="old/Shop.md")
    assert facts(memory) == left != before

    memory.edit_document(path="old/Shop.md", old=line, new="Gone.")
    memory.edit_document(path="old/Shop.md", old="Gone.", new=line)
    assert facts(memory) == before


def test_a_list_that_was_pasted_with_no_break_spaces_still_declares_its_facts(memory):
    memory.write_document(path="Ada.md", body="-\xa0[home]\xa0Porto\r\n-\xa0[tea]\xa0green")
    assert facts(memory) == [("Ada", "home", "Porto"), ("Ada", "tea", "green")]


@pytest.mark.parametrize("prefix", ["people/", "/people", "./People/"])
def test_a_prefix_may_start_at_the_root(memory, prefix):
    memory.write_document(path="people/Ada.md", body="")
    assert len(memory.list_documents(prefix=prefix)["documents"]) == 1
