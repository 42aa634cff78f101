"""A numbered stream of writes that reaches every layer, and what a store must hold after it."""

import shutil

from kg.model.terms import KGS


def write(number):
    """Each makes exactly one commit."""
    if number % 10 == 9:
        triples = "".join(f"[] <urn:test:write> {number} ; <urn:test:part> 0{part} .\n" for part in range(20))
        return "import_rdf", {"text": triples}
    if number % 10 == 4:
        return "define_kind", {"name": f"Kind{number}", "description": f"Sort {number}", "force": True}
    name, year = f"Person {number}", 1900 + number * 37 % 200
    return "remember", {
        "text": f"{name} took over billing in {year}.",
        "scope": ("personal", "team", ["team", "board"])[number % 3],
        "entities": [{"name": name, "kind": "Person"}, {"name": "Billing", "kind": "System"}],
        "facts": [
            {"subject": "Billing", "predicate": "owned_by", "object": name, "valid_from": str(year)},
            {"subject": name, "predicate": "badge", "value": number},
        ],
    }


def run(memory, numbers):
    for operation, arguments in map(write, numbers):
        assert memory.call(operation, **arguments)["commit"]


def assert_holds_exactly(memory, count):
    """Every part of the first `count` writes, and no part of any other."""

    def found(pattern):
        rows = memory.sparql(query=f"SELECT (STR(?n) AS ?number) {{ {pattern} }}", limit=100_000)["rows"]
        return sorted(int(number) for [number] in rows)

    def numbers(operation):
        return [number for number in range(count) if write(number)[0] == operation]

    assert memory.last_commit == count
    assert found("?person a kg:Person ; kg:badge ?n") == numbers("remember")
    assert found('?note kgs:text ?text BIND (STRBEFORE(STRAFTER(?text, " "), " ") AS ?n)') == numbers(
        "remember"
    )
    assert found(
        '?kind rdfs:comment ?text BIND (STRAFTER(?text, "Sort ") AS ?n) FILTER (?n != "")'
    ) == numbers("define_kind")
    assert found("[] <urn:test:write> ?n ; <urn:test:part> []") == sorted(numbers("import_rdf") * 20)


def derived_layers(memory):
    """All that Oxigraph and the index hold, but for the time of the last projection."""
    memory.engine.services.store.infer(lambda: None)
    layers = memory.engine.services.store.layers
    index = layers.text.database
    return {
        "quads": {
            quad for quad in layers.quads.match(None, None, None, None) if quad.predicate != KGS.projectedAt
        },
        "passages": sorted(index.rows("SELECT iri, scopes, type, position, start, end, text FROM passages")),
        "terms": sorted(index.rows("SELECT term, iri, scopes FROM postings JOIN passages ON id = doc")),
        "names": sorted(index.rows("SELECT iri, scopes, name FROM names")),
    }


def assert_a_rebuild_gives_the_same(memory):
    before = derived_layers(memory)
    memory.restart(lambda: [shutil.rmtree(memory.directory / layer) for layer in ("graph", "index")])
    assert derived_layers(memory) == before
