"""Short ways to state premises and to see what follows."""

import rdflib
from pyoxigraph import NamedNode, Quad

from kg.storage.store import Intent

EX = rdflib.Namespace("http://example.org/")
PREFIX = f"PREFIX : <{EX}> "


def rewrite_graph(memory, scope_names, triples):
    """Make these the whole of one user graph. Without scopes it is store-wide, like a curator's ontology."""
    scopes = frozenset(map(memory.caller.scope_id, scope_names))

    def build(change):
        graph = change.user_graph(NamedNode(EX["graph/" + "-".join(scope_names)]))
        quads = [Quad(*map(NamedNode, triple), graph.stored_as) for triple in triples]
        change.write_user_graph(graph, quads, replace=True)
        return {}

    memory.engine.services.store.write(Intent(memory.caller, "import_rdf", scopes), build)


def insert(memory, triples, **arguments):
    return memory.sparql_update(update=f"{PREFIX} INSERT DATA {{ {triples} }}", **arguments)


def delete(memory, triples, **arguments):
    return memory.sparql_update(update=f"{PREFIX} DELETE DATA {{ {triples} }}", **arguments)


def count(memory, pattern, **read):
    [[number]] = memory.sparql(query=f"{PREFIX} SELECT (COUNT(*) AS ?n) {{ {pattern} }}", **read)["rows"]
    return number
