import shutil

import pytest

from kg.documents.scribe import writing
from kg.memory.lineage import source_named
from kg.model.errors import KgError
from kg.model.scopes import Caller
from kg.storage.store import Intent
from tests.support.reads import every_read


def refusal(call, **arguments):
    with pytest.raises(KgError) as caught:
        call(**arguments)
    return caught.value


def recalled(memory, query, **arguments):
    return [hit["path"] for hit in memory.recall(query=query, **arguments)["hits"] if "path" in hit]


def test_writing_daily_twice_does_not_lose_the_first_text(memory):
    first = memory.write_document(path="Daily", body="A")

    refused = refusal(memory.write_document, path="Daily", body="B")
    assert (refused.code, "overwrite" in refused.message) == ("E_CONFLICT", True)
    assert refusal(memory.write_document, path="daily.MD", body="B").code == "E_CONFLICT"
    assert memory.write_document(path="Daily", body="A")["commit"] is None

    second = memory.write_document(path="Daily", body="B", overwrite=True)
    assert (second["ref"], second["revision"], second["outcome"]) == (first["ref"], 2, "updated")
    assert [memory.read_document(path="Daily", revision=n)["body"] for n in (1, 2)] == ["A", "B"]
    assert refusal(memory.read_document, path="Daily", revision=3).code == "E_NOT_FOUND"


@pytest.mark.parametrize(
    "body",
    ["", " \n", "\ufeff---\r\ntitle: T\r\n---\r\nx  \r\n", 'a\0b\t"\\ \u2028 😀\r', "---\n: [\n---\n007"],
)
def test_a_body_comes_back_byte_for_byte_also_after_a_rebuild(memory, vault, body):
    ref = memory.write_document(path="a.md", body=body)["ref"]
    memory.restart(lambda: shutil.rmtree(memory.directory / "graph"))

    read = memory.read_document(ref=ref)
    assert (read["body"], read["revision"]) == (body, 1)
    assert (vault / "a.md").read_bytes() == body.encode()
    assert memory.status()["degraded"] == []


def test_bad_front_matter_is_a_warning(memory):
    written = memory.write_document(path="a.md", body="---\ntitle: a: b\n---\n[[B]]")

    assert "line 2" in written["warnings"][0]
    assert (written["title"], written["unresolved"]) == ("a", ["B"])


def test_an_edit_needs_text_that_occurs_once(memory):
    memory.write_document(path="a.md", body="one\r\ntwo two\r\n")

    assert "does not occur" in refusal(memory.edit_document, path="a", old="six", new="").message
    assert "2 times" in refusal(memory.edit_document, path="a", old="two", new="2").message
    memory.edit_document(path="a", old="two", new="2", replace_all=True)
    memory.edit_document(path="a", old="one\n2", new="1\n2")
    assert memory.read_document(path="a")["body"] == "1\r\n2 2\r\n"


def test_the_list_is_newest_first_filtered_and_paged(memory):
    memory.write_document(path="p/a.md", body="#Work/plans", pinned=True)
    memory.write_document(path="p/b.md", body="---\ntags: [home]\n---\n", tags=["work"])
    memory.write_document(path="c.md", body="#workshop")
    memory.edit_document(path="p/a.md", old="#", new="x #")

    def paths(**arguments):
        return [one["path"] for one in memory.list_documents(**arguments)["documents"]]

    assert paths() == ["p/a.md", "c.md", "p/b.md"]
    assert paths(tag="#work") == paths(prefix="P/") == ["p/a.md", "p/b.md"]
    assert (paths(pinned=True), paths(tag="home")) == (["p/a.md"], ["p/b.md"])
    assert paths(cursor=memory.list_documents(limit=2)["next_cursor"]) == ["p/b.md"]


def test_recall_finds_the_passage_of_the_current_revision_only(memory):
    filler = "Nothing much happened on that day.\n\n" * 100
    first = memory.write_document(path="log.md", body=f"{filler}The zeppelin landed.")
    [hit] = memory.recall(query="zeppelin")["hits"]
    assert (hit["ref"], "zeppelin" in hit["text"], len(hit["text"]) < 1100) == (first["ref"], True, True)

    memory.edit_document(path="log.md", old="zeppelin", new="glider")

    assert (recalled(memory, "zeppelin"), recalled(memory, "glider")) == ([], ["log.md"])
    assert recalled(memory, "glider", as_of=first["commit"]) == []


def test_get_history_and_as_of_follow_revisions_and_moves(memory):
    first = memory.write_document(path="a.md", body="A")
    memory.write_document(path="a.md", body="B", overwrite=True)
    memory.move_document(path="a.md", to="b.md")

    assert [memory.get(ref="b.md")[name] for name in ("kind", "revision", "body")] == ["Document", 2, "B"]
    assert memory.read_document(path="a.md", as_of=first["commit"])["body"] == "A"
    assert refusal(memory.read_document, path="a.md").code == "E_NOT_FOUND"
    told = [commit["operation"] for commit in memory.history(ref=first["ref"])["commits"]]
    assert told == ["move_document", "write_document", "write_document"]


def test_forgetting_takes_every_revision_its_facts_and_its_file(memory, vault):
    first = memory.write_document(path="xyzzy/xyzzy.md", body="xyzzy one\n- [code] xyzzy two\n[[Other]]")
    memory.write_document(path="Other.md", body="Stays.")
    memory.edit_document(path="xyzzy", old="one", new="three")
    probes = [first["ref"], "Other", "code"]
    assert "xyzzy" in str(every_read(memory, probes))

    memory.forget(ref=first["ref"], cascade=True)

    for times in ({}, {"as_of": first["commit"]}):
        assert "xyzzy" not in str(every_read(memory, probes, **times))
    assert memory.sparql(query='ASK { ?s ?p ?o FILTER CONTAINS(STR(?o), "xyzzy") }')["boolean"] is False
    memory.restart()
    assert [file.name for file in vault.iterdir()] == ["Other.md"]


def test_forgetting_a_scope_empties_its_folder(memory, directory):
    memory.write_document(path="a/b.md", body="Secret", scope="crew")
    memory.forget_scope(scope="crew", confirm="crew")

    assert memory.list_documents()["documents"] == []
    assert list((directory / "vault" / "crew").iterdir()) == []


def test_a_hidden_document_looks_absent(memory):
    memory.write_document(path="Plan.md", body="xyzzy [[Mine]]")
    guest = memory.seen_by(Caller("guest"))

    assert guest.write_document(path="Mine.md", body="[[Plan]]")["unresolved"] == ["Plan"]
    assert "xyzzy" not in str(every_read(guest, ["Plan.md", "Mine"]))
    assert guest.backlinks(path="Mine")["backlinks"] == []


def test_a_document_is_edited_in_the_scope_that_holds_it(memory):
    memory.write_document(path="a.md", body="one", scope="crew")

    assert memory.edit_document(path="a.md", old="one", new="two")["scope"] == "crew"
    assert (
        refusal(memory.edit_document, path="a.md", old="two", new="", scope="personal").code == "E_NOT_FOUND"
    )


def propose(memory, path, body):
    def build(change):
        origin = source_named(change, "folder", change.scopes)
        with writing(change) as scribe:
            scribe.write(path, body, overwrite=True, trust="proposed", origin=origin)
        return {}

    memory.engine.services.store.write(Intent(memory.caller, "sync", memory.caller.write_scopes(None)), build)


def test_a_proposed_document_replaces_nothing_until_it_is_promoted(memory):
    memory.write_document(path="mine.md", body="Mine")
    assert refusal(lambda: propose(memory, "mine.md", "Theirs")).code == "E_CONFLICT"

    propose(memory, "theirs.md", "- [colour] teal")
    hits = memory.recall(query="teal")["hits"]
    assert {(hit["trust"], hit["source"]) for hit in hits} == {("proposed", "folder")}

    memory.promote(ref="theirs.md")
    assert [fact["trust"] for fact in memory.list_facts(subject="theirs")["facts"]] == ["asserted"]


def test_a_document_goes_with_its_only_source(memory):
    propose(memory, "theirs.md", "Text")
    [source] = memory.get(ref="theirs")["provenance"]["sources"]

    memory.forget(ref=source["ref"])

    assert memory.list_documents()["documents"] == []


def test_lint_finds_each_sort_of_fault(memory):
    text = " ".join(f"word{number}" for number in range(40))
    files = {
        "Ada.md": "- works_at [[Acme]]\n- works_at [[Globex]]\n- knows [[Nobody]]",
        "Acme.md": "- contradicts [[Memo]]",
        "Memo.md": "",
        "Globex.md": "[[Missing]] ![[logo.png]]",
        "a/Copy.md": text,
        "b/Copy.md": f"{text} more",
    }
    memory.import_documents(documents=[{"path": path, "body": body} for path, body in files.items()])

    lint = memory.lint_documents()

    def paths(findings):
        return [[one["path"] for one in finding["documents"]] for finding in findings]

    assert [one["path"] for one in lint["orphans"]] == ["a/Copy.md", "b/Copy.md"]
    assert [one["target"] for one in lint["dead_links"]] == ["Nobody", "Missing"]
    assert [(one["predicate"], one["target"]) for one in lint["dangling_edges"]] == [("knows", "Nobody")]
    assert paths(lint["contradictions"]) == [["Acme.md", "Memo.md"], ["Ada.md"]]
    assert paths(lint["near_duplicates"]) == [["a/Copy.md", "b/Copy.md"]]
    assert ["a/Copy.md", "b/Copy.md"] in paths(lint["name_collisions"])
    assert memory.lint_documents(limit=1)["counts"] == lint["counts"]
