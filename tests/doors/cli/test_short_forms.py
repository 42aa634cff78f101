import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg import KgError
from kg.doors.cli.project import project_of, remote_name
from kg.doors.cli.terminal import table
from kg.model.arrows import parse_fact
from kg.model.scopes import Caller


@pytest.mark.parametrize(
    ("written", "name", "kind"),
    [
        ("Ada", "Ada", None),
        ("Ada King:Person", "Ada King", "Person"),
        ("東京:place", "東京", "place"),
        ("std::vector", "std::vector", None),
        ("std::vector:Component", "std::vector", "Component"),
        ("Standup 10:30", "Standup 10:30", None),
        ("Dune: Part Two", "Dune: Part Two", None),
        ("https://example.org/a", "https://example.org/a", None),
        ("urn:example:ada", "urn:example:ada", None),
        ("re:Invent:Event", "re:Invent", "Event"),
        ('"re:Invent"', "re:Invent", None),
        ("git push --force:Procedure", "git push --force", "Procedure"),
        ('"a --b--> c":Topic', "a --b--> c", "Topic"),
    ],
)
def test_either_end_of_a_fact_is_a_name_and_perhaps_a_kind(written, name, kind):
    fact = parse_fact(f"{written} --works at--> {written}")
    assert (fact["subject"], fact.get("subject_kind"), fact["predicate"]) == (name, kind, "works at")
    assert (fact["object"], fact.get("object_kind")) == (name, kind)


@pytest.mark.parametrize(
    "text", ["", "Ada", "--knows--> Bo", "Ada --knows-->", "A -- --> B", "A --x--> B --y--> C"]
)
def test_what_is_not_one_fact_is_refused_with_an_example(text):
    with pytest.raises(KgError, match="Write it like"):
        parse_fact(text)


names = st.text(st.sampled_from("aZ é:->/\n"), min_size=1)


@given(names, names)
def test_any_quoted_name_survives(subject, object):
    fact = parse_fact(f'"{subject}":Person --knows--> "{object}"')
    assert fact == {"subject": subject, "subject_kind": "Person", "predicate": "knows", "object": object}


@pytest.mark.parametrize(
    "url",
    [
        "git@example.org:acme/app.git",
        "https://Example.org/acme/app/",
        "https://ada:s3cr@t@example.org/acme/app.git",
        "ssh://git@example.org:2222/acme/app.git",
    ],
)
def test_every_way_to_reach_a_remote_names_one_project_without_the_password(url):
    assert remote_name(url) == "example.org/acme/app"


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True)


def test_the_project_is_the_remote_or_else_the_main_work_tree(tmp_path):
    assert project_of(tmp_path) is None
    (tmp_path / "app" / "src").mkdir(parents=True)
    git(tmp_path / "app", "init")
    git(tmp_path / "app", "commit", "--allow-empty", "-m", "Start")
    git(tmp_path / "app", "worktree", "add", "../branch")
    assert project_of(tmp_path / "app" / "src") == project_of(tmp_path / "branch") == str(tmp_path / "app")
    git(tmp_path / "app", "remote", "add", "fork", "git@example.org:ada/app.git")
    assert project_of(tmp_path / "branch") == "example.org/ada/app"
    git(tmp_path / "app", "remote", "add", "origin", "git@example.org:acme/app.git")
    assert project_of(tmp_path / "branch") == "example.org/acme/app"


def test_any_work_tree_gives_a_valid_project_name(tmp_path):
    (tmp_path / ("long, " * 40) / ".git").mkdir(parents=True)
    project = project_of(tmp_path / ("long, " * 40))
    assert Caller.owner(project).project
    assert "," not in project


def test_a_table_lines_up_wide_characters_and_keeps_a_row_on_one_line():
    assert list(table(["city", "n"], [["東京都", 1], ["a\nb", None]])) == [
        "city    n",
        "------  -",
        "東京都  1",
        "a b",
    ]
