import gzip
import os
import pty
import subprocess

import pytest

from tests.interchange.files import PREFIXES
from tests.support.server import Server
from tests.support.shell import KG, Shell

CATALOG = """<?xml version="1.0"?>
<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
  <group xml:base=""><uri name="http://example.org/listed" uri="my%20parts/a.owl"/></group>
  <uri name="http://example.org/remote" uri="http://example.org/remote.owl"/>
</catalog>"""


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    with Shell(tmp_path_factory.mktemp("files") / "data") as opened:
        yield opened


def test_imports_are_found_through_the_catalog_and_among_sibling_files(shell, tmp_path):
    (tmp_path / "my parts").mkdir()
    files = {
        "main.ttl": f"{PREFIXES} :main a owl:Ontology ; owl:imports :listed, :remote .",
        "catalog-v001.xml": CATALOG,
        "my parts/a.owl": "Ontology(<http://example.org/listed> Import(<http://example.org/beside>))",
        "any.omn": "Ontology: <http://example.org/beside> Import: <http://example.org/main> Class: A",
        "a-user.ttl": f"{PREFIXES} :user a owl:Ontology ; owl:imports <http://example.org/beside> .",
        "beside.xml": "<broken",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    reply = shell.json("import", tmp_path / "main.ttl")
    assert [one["graph"].rpartition("/")[2] for one in reply["graphs"]] == ["main", "listed", "beside"]
    assert ["example.org/remote" in warning for warning in reply["warnings"]] == [True]


def test_export_writes_the_format_of_the_files_extension_or_exact_text_to_a_pipe(shell, tmp_path):
    shell.text("import", "-", "--graph", "urn:g", input='<urn:a> <urn:b> "\u202ec" .')
    assert shell.text("export", "urn:g", "--format", "nt") == '<urn:a> <urn:b> "\u202ec" .\n'
    assert "Wrote 1 triples" in shell.text("export", "--graph", "urn:g", "-o", tmp_path / "g.OWL.gz")
    assert gzip.decompress((tmp_path / "g.OWL.gz").read_bytes()).startswith(b"<?xml")
    assert shell.json("import", tmp_path / "g.OWL.gz", "--graph", "urn:g")["commit"] is None
    assert (
        "cannot be written" in shell.error("export", "--ontology", "-o", tmp_path / "no" / "o.ttl")["message"]
    )


def test_a_terminal_gets_a_progress_bar(shell, tmp_path):
    (tmp_path / "one.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    ours, theirs = pty.openpty()
    command = [*KG, "import", tmp_path / "one.nt", "--data", shell.directory]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, check=True, timeout=120)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        assert b"#####" in terminal.read(10_000)


def test_deep_turtle_is_refused_and_the_next_import_works(memory):
    with pytest.raises(Exception, match="E_VALIDATION"):
        memory.import_rdf(text=f"{PREFIXES} :a :b {'<<( :a :b ' * 100_000} :c {')>> ' * 100_000} .")
    assert memory.import_rdf(text=f"{PREFIXES} :a :b :c .")["commit"] == "commits/1"


def test_protege_opens_the_vocabulary_from_a_url(directory, judge):
    with Server(directory) as server:
        server.call("define_kind", name="Squad", description="A small team.")
        reply = server.get(
            "/ontology", {"Accept": "application/rdf+xml, application/xml; q=0.7, */*; q=0.09"}
        )
        assert reply.headers["Content-Type"].startswith("application/rdf+xml")
        assert judge.violations(reply.body.decode()) == []
        assert "Declaration(Class(<urn:kg:term#Squad>))" in judge.axioms(reply.body.decode())
        assert server.get("/ontology", individuals="true").headers["Content-Type"].startswith("text/turtle")
        assert server.get("/ontology", format="csv").refusal == (400, "E_VALIDATION")
