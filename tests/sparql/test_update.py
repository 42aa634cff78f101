import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Store

from kg.model.errors import KgError
from kg.model.scopes import Caller, Role
from tests.support.examples import examples
from tests.support.memory import Memory

EX = "PREFIX : <urn:x:> "
ADA_AT_ACME = {
    "entities": [{"name": "Ada", "kind": "Person"}, {"name": "Acme", "kind": "Organization"}],
    "facts": [{"subject": "Ada", "predicate": "works_at", "object": "Acme"}],
}
ANA = Caller("ana", grants={"team:lab": Role.EDITOR})
BO = Caller("bo", grants={"team:lab": Role.READER})


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("update") / "data") as opened:
        opened.remember(**ADA_AT_ACME)
        yield opened


@pytest.fixture
def store(shared):
    """It holds one fact and no user graph."""
    update(shared, "DROP ALL")
    return shared


def update(memory, text, **arguments):
    return memory.sparql_update(update=EX + text, **arguments)


def column(memory, query, **arguments):
    return sorted(row[0] for row in memory.sparql(query=EX + query, **arguments)["rows"])


def user_graphs(memory, **arguments):
    return column(memory, 'SELECT ?g { GRAPH ?g {} FILTER(STRSTARTS(STR(?g), "urn:x:")) }', **arguments)


def refusal(memory, text, **arguments):
    before = memory.last_commit
    with pytest.raises(KgError) as caught:
        update(memory, text, **arguments)
    assert memory.last_commit == before
    return caught.value


def test_all_operations_of_a_request_are_one_attributed_commit(store):
    before = store.last_commit
    reply = update(
        store.seen_by(ANA),
        """INSERT DATA { :a :n 1 . GRAPH :g { :a :n 2, 3 } } ; PREFIX y: <urn:x:>
           DELETE { GRAPH y:g { ?s :n ?n } } INSERT { GRAPH :g { ?s :n ?m } }
           WHERE { ?s :n ?n FILTER(?n > 2) BIND(?n * 10 AS ?m) }""",
    )
    assert (reply["commit"], reply["added"], reply["removed"]) == (f"commits/{before + 1}", 3, 0)
    assert column(store, "SELECT ?n { :a :n ?n }") == [1, 2, 30]
    commit = f"<urn:kg:{reply['commit']}>"
    said = f'SELECT ?who {{ {commit} kgs:operation "sparql_update"; prov:wasAssociatedWith ?who }}'
    assert column(store, said) == ["urn:kg:agents/ana"]


def test_a_later_operation_that_fails_undoes_the_earlier_ones(store):
    assert refusal(store, "INSERT DATA { :a :n 1 } ; DROP GRAPH :missing").code == "E_NOT_FOUND"


def test_where_reads_the_agents_facts_and_counts_no_triple_twice(store):
    update(
        store,
        """INSERT { GRAPH :copy { ?who kg:works_at ?org } } WHERE { ?who kg:works_at ?org } ;
           INSERT { :staff :n ?n } WHERE { SELECT (COUNT(*) AS ?n) { ?who kg:works_at ?org } }""",
    )
    assert column(store, "SELECT ?n { :staff :n ?n }") == [1]
    assert column(store, "SELECT ?name { GRAPH :copy { ?who ?p ?o } ?who rdfs:label ?name }") == ["Ada"]


def test_shapes_refuse_an_update(store):
    text = "INSERT { ?org kg:works_at ?who } WHERE { ?who kg:works_at ?org }"
    assert "works_at" in refusal(store, text).message


@pytest.mark.parametrize(
    "text",
    [
        "DELETE WHERE { ?who kg:works_at ?org }",
        "DELETE WHERE { GRAPH ?g { ?who kg:works_at ?org } }",
        "DELETE WHERE { ?s ?p ?o }",
        "DELETE DATA { kg:Person a owl:Class }",
        "DROP SILENT GRAPH <urn:kg:graph/core>",
        "MOVE <urn:kg:graph/vocabulary> TO :g",
        "COPY DEFAULT TO <urn:kg:graph/current/personal:owner>",
        "INSERT DATA { GRAPH <urn:kg:graph/directory> { :a :b :c } }",
        "WITH <urn:kg:graph/core> INSERT { :a :b :c } WHERE {}",
        'INSERT DATA { :a kgs:text "x" }',
        'INSERT { :a ?p 1 } WHERE { BIND(IRI(CONCAT("urn:kg:sys", "tem#text")) AS ?p) }',
    ],
)
def test_an_update_aimed_at_the_memory_or_the_vocabulary_names_the_operations_to_use(store, text):
    message = refusal(store, text).message
    assert all(name in message for name in ("remember", "retract", "forget", "define_kind"))


def test_drop_all_takes_only_user_graphs(store):
    update(store, "INSERT DATA { :a :n 1 GRAPH :g { :a :n 2 } }")
    update(store, "DROP NAMED")
    assert column(store, "SELECT ?n { :a :n ?n }") == [1]
    assert update(store, "DROP ALL")["removed"] == 1
    assert store.sparql(query="ASK { ?who kg:works_at ?org . kg:Person a owl:Class }")["boolean"]
    assert store.status()["counts"]["user_graphs"] == 0


def test_an_imported_ontology_is_vocabulary_that_no_update_changes(memory):
    memory.import_rdf(text="<urn:x:Pizza> a <http://www.w3.org/2002/07/owl#Class> .", graph="urn:x:pizza")
    assert update(memory, "DROP ALL")["commit"] is None
    for text in ("DROP GRAPH :pizza", "DELETE WHERE { :Pizza ?p ?o }", "COPY DEFAULT TO :pizza"):
        assert "import_rdf" in refusal(memory, text).message


def test_an_empty_graph_exists_until_it_is_dropped(store):
    update(store, "CREATE GRAPH :g ; INSERT DATA { GRAPH :h { :a :n 1 } } ; CLEAR GRAPH :h")
    assert user_graphs(store) == ["urn:x:g", "urn:x:h"]
    assert refusal(store, "CREATE GRAPH :g").code == "E_CONFLICT"
    assert update(store, "CREATE SILENT GRAPH :g ; DROP SILENT GRAPH :none")["commit"] is None
    update(store, "DROP GRAPH :g")
    assert user_graphs(store) == ["urn:x:h"]
    assert refusal(store, "CLEAR GRAPH :g").code == "E_NOT_FOUND"


def test_deleting_from_the_default_graph_says_where_a_triple_was_left(store):
    update(store, "INSERT DATA { GRAPH :g { :a :n 1 } }")
    reply = update(store, "DELETE WHERE { :a :n ?n }")
    assert reply["commit"] is None and "urn:x:g" in reply["warnings"][0]


@pytest.mark.parametrize(
    "text", ["DELETE DATA { :a :n 1 }", "DELETE { :a :n ?n } WHERE { :a :n ?n FILTER(?n = 1) }"]
)
def test_deleting_a_value_takes_every_spelling_of_it(store, text):
    assert update(store, 'INSERT DATA { :a :n 01, "1"^^xsd:int, 2 }')["added"] == 3
    assert update(store, text)["removed"] == 2
    assert column(store, "SELECT ?n { :a :n ?n }") == [2]


def test_blank_nodes_stay_blank_and_are_new_in_each_update(store):
    for _ in range(2):
        update(store, "INSERT DATA { :a :p _:x. GRAPH :g { _:x :n 1 } }")
        update(store, 'INSERT { :a :made ?node } WHERE { BIND(BNODE("x") AS ?node) }')
    assert len(column(store, "SELECT ?x { :a :p ?x FILTER(isBlank(?x)) GRAPH :g { ?x :n 1 } }")) == 2
    assert len(column(store, "SELECT ?x { :a :made ?x }")) == 2
    assert update(store, "DELETE WHERE { GRAPH :g { ?x :n 1 } }")["removed"] == 2


def test_a_hidden_graph_does_not_exist_for_an_update(store):
    ana, bo = store.seen_by(ANA), store.seen_by(BO)
    update(ana, "INSERT DATA { GRAPH :secret { :a :n 1 } }")
    assert refusal(bo, "ADD :secret TO :mine").code == refusal(bo, "DROP GRAPH :secret").code == "E_NOT_FOUND"
    update(
        bo,
        """DROP ALL ; INSERT DATA { GRAPH :secret { :a :n 2 } } ;
           INSERT { :a :seen ?n } USING :secret WHERE { :a :n ?n } ;
           INSERT { :a :seen ?n } WHERE { GRAPH ?g { :a :n ?n } }""",
    )
    assert column(bo, "SELECT ?n { :a :seen ?n }") == [2]
    assert column(ana, "SELECT ?n { :a :n ?n }") == [1]


def test_a_graph_is_edited_in_its_own_scope_by_those_who_may(store):
    ana, bo = store.seen_by(ANA), store.seen_by(BO)
    update(ana, "INSERT DATA { GRAPH :team { :a :n 1 } }", scope="lab")
    assert update(ana, "INSERT DATA { GRAPH :team { :a :n 2 } }")["scope"] == "lab"
    for text in ("DELETE DATA { GRAPH :team { :a :n 1 } }", "DROP GRAPH :team", "MOVE :team TO :mine"):
        assert refusal(bo, text).code == "E_PERMISSION"
    assert refusal(bo, "INSERT DATA { :a :n 3 }", scope="lab").code == "E_PERMISSION"
    update(bo, "DROP ALL ; COPY :team TO :mine")
    update(ana, "DROP ALL", scope="personal")
    assert column(bo, "SELECT ?n { GRAPH ?g { :a :n ?n } }") == [1, 1, 2, 2]


def test_a_dropped_graph_has_a_past_that_the_next_owner_of_its_name_cannot_read(memory):
    ana, bo = memory.seen_by(ANA), memory.seen_by(BO)
    then = update(ana, "INSERT DATA { GRAPH :g { :a :n 1 } }")["commit"]
    update(ana, "DROP GRAPH :g")
    update(bo, "INSERT DATA { GRAPH :g { :a :n 2 } }")
    query = "SELECT ?n { GRAPH :g { :a :n ?n } }"
    assert (column(ana, query, as_of=then), column(bo, query, as_of=then)) == ([1], [])
    memory.restart()
    ana = memory.seen_by(ANA)
    assert user_graphs(ana) == []
    ana.import_rdf(text="<urn:x:a> <urn:x:n> 3 .", graph="urn:x:g")
    assert column(ana, query) == [3]


def test_forgetting_a_scope_erases_its_dropped_graphs_too(memory):
    then = update(memory, "INSERT DATA { GRAPH :g { :a :n 1 } }", scope="lab")["commit"]
    update(memory, "DROP GRAPH :g")
    memory.forget_scope(scope="lab", confirm="lab")
    update(memory, "CREATE GRAPH :g", scope="lab")
    assert column(memory, "SELECT ?n { :a :n ?n }", as_of=then) == []


def test_concurrent_counters_lose_no_update(store):
    update(store, "INSERT DATA { :c :n 0 }")
    step = "DELETE { :c :n ?n } INSERT { :c :n ?m } WHERE { :c :n ?n BIND(?n + 1 AS ?m) }"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: update(store, step), range(12)))
    assert column(store, "SELECT ?n { :c :n ?n }") == [12]


def test_an_endless_update_holds_up_no_write_and_ends_with_an_error(directory):
    endless = (
        "INSERT { :a :n ?n } WHERE { SELECT (COUNT(*) AS ?n) { ?a ?b ?c. ?d ?e ?f. ?g ?h ?i. ?j ?k ?l } }"
    )
    with Memory(directory, query_timeout=4) as memory, ThreadPoolExecutor(1) as pool:
        running = pool.submit(update, memory, endless)
        while not running.done() and not list(directory.glob("workers/*/*")):
            time.sleep(0.02)
        memory.remember(text="Written meanwhile.")
        assert not running.done()
        assert running.exception().code == "E_TIMEOUT"


@pytest.mark.parametrize(
    "text",
    [
        "LOAD <{url}>",
        "INSERT DATA {{ :a :n 1 }};load<{url}>INTO GRAPH :g",
        "LOAD:x;LOAD<{url}>",
        "LOADSILENT<{url}>",
        "INSERT {{ ?s ?p ?o }} WHERE {{ SERVICE <{url}> {{ ?s ?p ?o }} }}",
        "INSERT {{ ?s ?p ?o }} WHERE {{ ?s ?p 1SERVICE<{url}> {{ ?s ?p ?o }} }}",
    ],
)
def test_load_and_service_are_refused_and_send_no_request(store, text):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        assert refusal(store, text.format(url=url)).code in ("E_PERMISSION", "E_VALIDATION")
        assert "import_rdf" in update(store, f"LOAD SILENT <{url}>")["warnings"][0]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("CLEAR ALL ;\n\n  INSERT DATA { :a :n ?x }", "line 3"),
        ("CLEAR ALL ;\nINSERT DATA { no:a :n 1 }", "'no:' is not declared"),
        ("INSERT DATA { :a :n 1", "Balance"),
        ("CLEAR ALL ;;", "';'"),
        ("CLEAR GRAPH:g", "Put spaces"),
        ("PREFIX x <urn:x:> CLEAR ALL", "PREFIX ex:"),
        ("INSERT DATA { :a :n <<( :a :b :c )>> }", "RDF 1.2"),
        ("INSERT DATA { :a :n 1 {| :by :b |} }", "RDF 1.2"),
        pytest.param("INSERT {} WHERE " + "{" * 50_000 + "}" * 50_000, "flatten", id="deep"),
    ],
)
def test_a_malformed_update_is_refused_with_its_cause(store, text, said):
    assert said in refusal(store, text).message


def test_an_update_cannot_be_made_in_the_past(store):
    for past in ({"at": "2020"}, {"as_of": "commits/1"}):
        assert refusal(store, "INSERT DATA { :a :n 1 }", **past).code == "E_VALIDATION"


def test_a_dry_run_and_a_repeated_key_write_nothing(store):
    text = "INSERT DATA { [] :n 1 }"
    assert update(store, text, dry_run=True)["added"] == 1
    assert update(store, text, idempotency_key="once") == update(store, text, idempotency_key="once")
    assert column(store, "SELECT ?n { ?s :n ?n }") == [1]


GRAPHS = st.sampled_from([":g", ":h", "<urn:x:i>"])
TRIPLES = st.lists(
    st.sampled_from(
        [":a :n 1", ":a :n 2.5", ":b :n :a", ':b :n "} ; # {"', ":b :n '''GRAPH\n'''@en", ":a :n -1;"]
    ),
    max_size=3,
).map(" . # }\n".join)
OPERATIONS = st.one_of(
    st.builds(
        "{} DATA {{ GRAPH {} {{ {} }} }}".format, st.sampled_from(["INSERT", "delete"]), GRAPHS, TRIPLES
    ),
    st.builds("INSERT DATA {{ GRAPH {} {{ :c :n 1 }} . GRAPH {}{{{}}} }}".format, GRAPHS, GRAPHS, TRIPLES),
    st.builds("{} SILENT GRAPH {}".format, st.sampled_from(["CREATE", "CLEAR", "DROP"]), GRAPHS),
    st.builds(
        "CREATE SILENT GRAPH {1}; {0} {1} TO {2}".format, st.sampled_from(["ADD", "COPY"]), GRAPHS, GRAPHS
    ),
    st.builds("WITH {} DELETE {{ ?s :n ?o }} INSERT {{ ?o :n ?s }} WHERE {{ ?s :n ?o }}".format, GRAPHS),
    st.builds("INSERT {{ GRAPH {} {{ ?g :n $o }} }} WHERE {{ GRAPH ?g {{ :a :n ?o }} }}".format, GRAPHS),
    st.builds("DELETE WHERE {{ GRAPH {} {{ :a :n ?o }} }}".format, GRAPHS),
)


@examples(30)
@given(operations=st.lists(OPERATIONS, min_size=2, max_size=6))
def test_any_update_of_named_graphs_ends_as_it_does_in_plain_oxigraph(shared, operations):
    text, plain = " ;\n".join(["DROP ALL", *operations]), Store()
    plain.update(EX + text)
    update(shared, text)
    query = "SELECT (CONCAT(STR(?g), STR(?s), STR(?o)) AS ?quad) { GRAPH ?g { ?s :n ?o } }"
    assert column(shared, query) == sorted(row[0].value for row in plain.query(EX + query))


MENU = """@prefix : <urn:x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
:Pizza a owl:Class . :price a owl:FunctionalProperty . :napoli a :Pizza ; :price 8 ."""


def test_a_curator_updates_the_individuals_of_an_imported_ontology(memory):
    memory.import_rdf(text=MENU, graph="urn:x:menu")
    reply = update(
        memory,
        "WITH :menu DELETE { ?it :price ?old } INSERT { ?it :price 9 } WHERE { ?it :price ?old } ; DROP ALL ;"
        "WITH :menu INSERT { :roma a :Pizza ; :price ?same } WHERE { :napoli :price ?same }",
    )
    assert (reply["added"], reply["removed"]) == (3, 1)
    assert "every user reads" in reply["warnings"][0]
    roma = memory.get(ref="urn:x:roma")
    assert (roma["properties"], roma["scope"], roma["scopes"]) == ({"price": 9}, None, [])
    assert "left in <urn:x:menu>" in update(memory, "DELETE DATA { :roma :price 9 }")["warnings"][0]
    assert "single-valued" in refusal(memory, "INSERT DATA { GRAPH :menu { :roma :price 1 } }").message
    for axiom in (":Pasta a owl:Class", ':Pizza rdfs:label "pie"', ":roma rdfs:subClassOf :Pizza"):
        assert "import_rdf" in refusal(memory, f"INSERT DATA {{ GRAPH :menu {{ {axiom} }} }}").message
    assert refusal(memory.seen_by(ANA), "INSERT DATA { GRAPH :menu { :a :n 1 } }").code == "E_PERMISSION"


def test_dropping_ones_own_part_of_a_graph_says_that_the_ontology_stays(memory):
    memory.import_rdf(text=MENU, graph="urn:x:menu")
    memory.import_rdf(text="<urn:x:roma> a <urn:x:Pizza> .", graph="urn:x:menu")
    assert "stays" in update(memory, "DROP GRAPH :menu")["warnings"][0]
    assert column(memory, "SELECT ?it { ?it a :Pizza }") == ["urn:x:napoli"]


def test_retract_points_to_the_triple_that_it_cannot_end(store):
    update(store, "INSERT DATA { GRAPH :g { :a :n 1 } }")
    reply = store.retract(subject="urn:x:a", predicate="urn:x:n")
    [warning] = reply["warnings"]
    assert not reply["found"] and "urn:x:g" in warning and "sparql_update" in warning
