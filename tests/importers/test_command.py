import json

import pytest

from tests.importers.files import counts, entity, lines, workbook
from tests.support.shell import Shell


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    with Shell(tmp_path_factory.mktemp("importers") / "data") as opened:
        yield opened


def test_json_files_are_told_apart_by_their_content(shell, tmp_path):
    file = tmp_path / "export.json"
    file.write_text(json.dumps({"results": [{"memory": "Likes tea", "metadata": {"@id": "x"}}]}), "utf-16")
    assert counts(shell.json("import", file)) == (1, 0, 0)

    file.write_text(lines(entity("Rex", "dog", "Barks")))
    assert counts(shell.json("import", file)) == (1, 1, 0)
    assert shell.json("import", file)["commit"] is None

    file.write_text(json.dumps({"memory": "x", "@id": "urn:a", "@context": {"memory": "urn:memory"}}))
    assert shell.json("import", file)["triples"] == 1


def test_a_table_takes_its_mapping_as_flags(shell):
    text = "Nr;Name;Firm;Hired\n1;Ada;Acme;03/04/2024\n"
    mapping = ["--column", "Firm=link:Organization as works_at", "--column", "hired=date:DD/MM/YYYY"]

    reply = shell.json("import", "-", "--kind", "Person", "--key", "nr", *mapping, input=text)

    assert counts(reply) == (0, 2, 2)
    assert shell.json("get", "Ada")["properties"] == {"hired": "2024-04-03"}


def test_a_table_without_a_kind_can_only_be_looked_at(shell, tmp_path):
    file = tmp_path / "parts.xlsx"
    file.write_bytes(workbook(Parts=[["id", "name"], ["007", "Bolt"]]))

    assert "--kind" in shell.error("import", file)["message"]
    shown = shell.text("import", file, "--dry-run")
    assert all(word in shown for word in ("sheet: Parts", "identifier", "007"))


def test_a_file_of_many_commits_is_reported_as_a_whole(shell, tmp_path):
    file = tmp_path / "parts.csv"
    file.write_text("id,size\n" + "".join(f"p{number},{number}\n" for number in range(300)))

    assert counts(shell.json("import", file, "--kind", "Part")) == (0, 300, 300)
