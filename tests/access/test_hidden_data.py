"""Two stores differ only in what Ana may not read. Nothing that she asks or writes tells them apart."""

from contextlib import ExitStack, closing
from itertools import product

import pytest
from pyoxigraph import NamedNode

from kg.model.scopes import Caller, Role
from kg.operations.declaration import OPERATIONS
from kg.storage.graphs import stand_in_graph
from tests.support.model import need_model
from tests.support.questions import READS, SPARQL
from tests.support.server import Server
from tests.support.twins import INSIDER, Twins
from tests.support.writes import TOUR, Words, outcome

_TRIPLES = {"Accept": "application/n-triples, application/sparql-results+json"}
_GRAPHS = [
    "$graph",
    "urn:example:$own",
    "urn:kg:graph/records/team:secret",
    "urn:kg:graph/default/team:secret",
]
_ROUTES = [
    *(("/sparql", {"query": query}) for query in SPARQL),
    *(("/sparql", {"query": SPARQL[0], "default-graph-uri": graph}) for graph in _GRAPHS),
    *(("/store", {"graph": graph}) for graph in _GRAPHS),
    ("/store", {"default": ""}),
    ("/ontology", {}),
    ("/ontology", {"individuals": "true"}),
    ("/queries/$name.csv", {}),
    ("/api/v1/$note", {}),
    ("/api/v1/$original", {}),
]


def fetched(server, path, parameters):
    response = server.get(path, _TRIPLES, **parameters)
    text = response.body.decode().replace(server.url, "")
    answer = {"status": response.status, "media_type": response.headers["Content-Type"], "text": text}
    return answer | {"error": response.status != 200}


def read_over_http(twins):
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(side.memory.directory, auth=True)) for side in twins.sides]
        servers = [server.user("ana") for server in servers]
        for pair in twins.vocabularies()[1:3]:
            for path, parameters in _ROUTES:
                replies = [
                    fetched(server, words.fill(path), words.fill(parameters))
                    for server, words in zip(servers, pair, strict=True)
                ]
                twins.compare(path, parameters, replies)


def check(twins, share):
    with closing(twins):
        twins.build()
        twins.read(share)
        twins.undo()
        twins.read(share / 2)
        twins.write_with_hidden_words()
    read_over_http(twins)
    assert not twins.differences, "\n".join(twins.differences)
    assert {"/sparql", "/store", "/ontology", *(one.name for one in READS)} <= twins.answered
    assert {"merge", "share", "set_summary", "import_rdf", "forget", "forget_scope"} <= twins.hidden_commits


def test_hidden_data_changes_no_answer(tmp_path):
    check(Twins(tmp_path, seed=0, minds_order=False), share=0.06)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 7))
def test_hidden_data_changes_no_answer_to_any_question(tmp_path, seed):
    check(Twins(tmp_path, seed, more_hidden_tours=3, minds_order=False), share=1)


@pytest.mark.slow
def test_hidden_data_changes_no_answer_found_by_meaning(tmp_path):
    check(Twins(tmp_path, seed=7, more_hidden_tours=1, minds_order=False, embedder=need_model()), share=0.3)


def test_a_graph_does_not_tell_that_a_hidden_one_had_its_name_first(tmp_path):
    stand_in = stand_in_graph(NamedNode("urn:example:a"), frozenset({"personal:ana"}))
    patterns = [f"{{ GRAPH {stand_in} {{ ?s ?p ?o }} }}", f"FROM {stand_in} {{ ?s ?p ?o }}"]
    patterns += [f"FROM NAMED {stand_in} {{ GRAPH ?g {{ ?s ?p ?o }} }}", "{ GRAPH ?g { ?s a kg:Person } }"]
    asked = [
        *((name, {"explain": True}) for name in ("describe_ontology", "count", "find")),
        *(("sparql", {"query": f"SELECT * {pattern} ORDER BY ?s ?p"}) for pattern in patterns),
        ("export_rdf", {"graph": stand_in.value}),
        ("validate", {"graph": stand_in.value}),
        ("import_rdf", {"text": "<urn:example:c> a <urn:kg:term#Person> .", "graph": stand_in.value}),
        ("sparql_update", {"update": f"INSERT {{ ?s ?p 1 }} USING {stand_in} WHERE {{ ?s ?p ?o }}"}),
        ("sparql_update", {"update": f"DROP GRAPH {stand_in}"}),
    ]
    with closing(Twins(tmp_path, seed=0)) as twins:
        hidden = twins.fuller.memory.seen_by(INSIDER)
        hidden.import_rdf(text="<urn:example:x> a <urn:kg:term#Person> .", graph="urn:example:a")
        for side, name in product(twins.sides, ("urn:example:a", "urn:example:b")):
            side.memory.import_rdf(text=f"<{name}1> a <urn:kg:term#Person> .", graph=name, scope="personal")
        for name, arguments in asked:
            twins.compare(name, arguments, [outcome(side.memory, name, arguments) for side in twins.sides])
    assert not twins.differences, "\n".join(twins.differences)


def test_a_rendered_record_does_not_tell_that_a_hidden_scope_has_its_ref(tmp_path):
    [files] = [step.arguments["files"] for step in TOUR if step.operation == "import_rendered"]
    with closing(Twins(tmp_path, seed=0)) as twins:
        owner = twins.fuller.memory.seen_by(Caller.owner())
        owner.import_rendered(files=files, scope="secret")
        refs = []
        for side in twins.sides:
            side.memory.import_rendered(files=files, scope="personal")
            refs.append([note["ref"] for note in side.memory.find(type="note")["items"]])
    assert refs[0] == refs[1] != []


def test_the_comparison_notices_a_hidden_record_once_it_is_readable(tmp_path):
    reads = [OPERATIONS[name] for name in ("count", "find", "recall", "sparql", "describe_ontology")]
    with closing(Twins(tmp_path, seed=0)) as twins:
        words = Words(twins.hidden[0][1], scope="secret")
        twins.fuller.memory.seen_by(INSIDER).remember(**words.arguments(TOUR[0]))
        twins.read(0.2, reads)
        assert twins.differences == []
        twins.fuller.memory.caller = Caller("ana", grants={**twins.ana.grants, "team:secret": Role.READER})
        twins.read(0.2, reads)
    assert {one.split()[0] for one in twins.differences} == {one.name for one in reads}
