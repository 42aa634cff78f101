"""Short ways to state facts and to read them back."""

import pytest

from kg.memory.payloads import Payload
from kg.memory.writer import Writer
from kg.model.errors import KgError
from kg.storage.periods import PROPOSED
from kg.storage.store import Intent


def entities(**kinds):
    return [{"name": name, "kind": kind} for name, kind in kinds.items()]


def fact(subject, predicate, end, valid_from=None, valid_until=None, **more):
    times = {"valid_from": valid_from, "valid_until": valid_until}
    return {"subject": subject, "predicate": predicate, "object": end, **times, **more}


def say(memory, subject, predicate, end, valid_from=None, valid_until=None, scope=None, **more):
    """State one fact between Concepts, which are made as needed. Gives what the reply says of the fact."""
    kinds = {"subject_kind": "Concept", "object_kind": "Concept"}
    stated = fact(subject, predicate, end, valid_from, valid_until, **kinds, **more)
    return memory.remember(facts=[stated], scope=scope)["facts"][0]


def end_of(row):
    return row["object"]["name"] if "object" in row else row["value"]


def values(memory, subject, predicate, **read):
    return [end_of(row) for row in memory.list_facts(subject=subject, predicate=predicate, **read)["facts"]]


def periods(memory, subject, predicate, **read):
    """Each value with the years in which it starts and ends."""
    rows = memory.list_facts(subject=subject, predicate=predicate, include_inactive=True, **read)["facts"]
    return [
        (end_of(row), int(row["valid_from"][:4]), row["valid_until"] and int(row["valid_until"][:4]))
        for row in rows
    ]


def plain_values(memory, subject, predicate, **read):
    """The same as `values`, as an analyst's query finds them."""
    query = f'SELECT ?name {{ ?s rdfs:label "{subject}" ; kg:{predicate}/rdfs:label ?name }} ORDER BY ?name'
    rows = memory.sparql(query=query, **read)["rows"]
    return [row["name"] if isinstance(row, dict) else row[0] for row in rows]


def refusal(memory, operation, **arguments):
    """The error, having checked that it left no commit behind."""
    before = memory.last_commit
    with pytest.raises(KgError) as caught:
        memory.call(operation, **arguments)
    assert memory.last_commit == before
    return caught.value


def propose(memory, **payload):
    """Commit a payload as a connector would bring it. Gives what `remember` would."""
    caller = memory.caller

    def build(change):
        return Writer(change, Payload(**payload), trust=PROPOSED).write().model_dump(mode="json")

    return memory.engine.services.store.write(Intent(caller, "propose", caller.write_scopes(None)), build)
