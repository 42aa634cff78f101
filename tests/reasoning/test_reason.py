import time

import pytest

from kg.model.scopes import Caller, Role
from tests.support.facts import entities, fact, refusal
from tests.support.inference import EX, count, delete, insert
from tests.support.memory import Memory

UNCLES = ":uncle owl:propertyChainAxiom (:parent :brother) . :ann :parent :bo . :bo :brother :cy ."
SLOW = " ".join(f":n{number} owl:sameAs :n{number + 1} ." for number in range(300))

# Each is stated in one graph, apart from the others. The last item is who is at fault.
INCONSISTENT = [
    ("nothing", ":a1 a :Void . :Void rdfs:subClassOf owl:Nothing", ["a1"]),
    (
        "disjoint_classes",
        ":Cat owl:disjointWith :Dog . :barks rdfs:domain :Dog . :b1 a :Cat ; :barks 1",
        ["b1"],
    ),
    ("disjoint_classes", ":Odd owl:complementOf :Even . :c1 a :Odd, :Even", ["c1"]),
    (
        "disjoint_classes",
        "[] a owl:AllDisjointClasses ; owl:members (:X :Y :Z) . :d1 a :Y, :Z . :d2 a :X",
        ["d1"],
    ),
    (
        "disjoint_properties",
        ":likes owl:propertyDisjointWith :hates . :e1 :likes :e2 ; :hates :e2",
        ["e1", "e2"],
    ),
    ("different_individuals", ":f1 owl:differentFrom :f2 . :f2 owl:sameAs :f1", ["f1", "f2"]),
    ("irreflexive", ":above a owl:IrreflexiveProperty . :g1 :above :g1 . :g2 :above :g1", ["g1"]),
    ("asymmetric", ":older a owl:AsymmetricProperty . :h1 :older :h2 . :h2 :older :h1", ["h1", "h2"]),
    (
        "negative_assertion",
        "[] owl:sourceIndividual :i1 ; owl:assertionProperty :met ; owl:targetIndividual :i2 . :i1 :met :i2",
        ["i1", "i2"],
    ),
    ("max_cardinality", ":j1 a [ owl:onProperty :child ; owl:maxCardinality 0 ] ; :child :j2", ["j1", "j2"]),
    ("single_value", ":born a owl:FunctionalProperty . :k1 :born 1815, 1816 . :k2 :born 1, 1.0", ["k1"]),
]


def finished(memory, ref):
    assert memory.wait_for_idle(timeout=120)["idle"]
    return memory.get(ref=ref)


def reasoned(memory, **arguments):
    job = finished(memory, memory.reason(**arguments)["ref"])
    assert (job["type"], job["state"], job["error"]) == ("job", "done", None)
    assert job["progress"]["done"] == job["progress"]["total"]
    return job


def until_in_its_worker(memory, ref):
    for _ in range(600):
        if memory.get(ref=ref)["progress"]["done"]:
            return
        time.sleep(0.05)
    raise AssertionError("the job did not start")


def test_the_closure_is_queryable_until_a_premise_goes(memory):
    insert(memory, UNCLES + ':bo :age 40 . :age rdfs:range xsd:integer . :cy a kg:Person ; :name "Cy"')
    commit, job = memory.last_commit, reasoned(memory)
    result = job["result"]
    assert (result["consistent"], result["duplicates"], memory.last_commit) == (True, [], commit)
    assert count(memory, f"GRAPH <{result['graph']}> {{ ?s ?p ?o }}") == result["inferred"]
    assert (count(memory, ":ann :uncle :cy"), count(memory, "?s owl:sameAs ?o")) == (1, 0)
    assert count(memory, ":cy a <https://schema.org/Person>") == 1
    assert count(memory, ":ann :uncle :cy", at="2020") == 0
    assert memory.why(triple={"subject": EX.ann, "predicate": EX.uncle, "object": EX.cy})["rule"] == "owl2_rl"

    insert(memory, ":ann :uncle :cy", scope="other")
    memory.compact_store()
    memory.restart()
    assert (count(memory, ":ann :uncle :cy"), count(memory, ":ann :uncle :cy", scopes="personal")) == (1, 1)

    delete(memory, ":bo :brother :cy")
    assert count(memory, ":ann :uncle :cy", scopes="personal") == 0
    assert memory.get(ref=job["ref"])["result"]["graph"] is None


def test_every_inconsistency_names_who_is_at_fault(memory):
    insert(memory, " . ".join(triples for _, triples, _ in INCONSISTENT))
    result = reasoned(memory)["result"]
    found = {(one["rule"], tuple(one["refs"])) for one in result["inconsistencies"]}
    assert found == {(rule, tuple(EX + name for name in names)) for rule, _, names in INCONSISTENT}
    assert not result["consistent"]


def test_only_equal_keys_make_duplicates(memory):
    insert(
        memory,
        ":Car owl:hasKey (:plate) . :a a :Car ; :plate 1 . :b a :Car ; :plate 1 . :c a :Car ; :plate 2",
    )
    assert [one["names"] for one in reasoned(memory)["result"]["duplicates"]] == [["a", "b"]]


def test_duplicates_are_not_merged_and_leave_the_result_when_forgotten(memory):
    for scope, employer in (("a", "Acme"), ("b", "Quillon")):
        known = entities(Ada="Person", **{employer: "Organization"})
        memory.remember(entities=known, facts=[fact("Ada", "works_at", employer)], scope=scope)
    refs = [memory.get(ref=name)["ref"] for name in ("Acme", "Quillon")]
    job = reasoned(memory)
    assert [(one["refs"], one["names"]) for one in job["result"]["duplicates"]] == [
        (refs, ["Acme", "Quillon"])
    ]
    assert memory.get(ref="Quillon")["ref"] == refs[1]

    memory.forget(ref="Quillon", cascade=True)
    assert finished(memory, job["ref"])["result"]["duplicates"] == []
    assert refs[1] not in str(memory.engine.services.jobs.of("owner"))
    assert count(memory, "?s owl:sameAs ?o") == 0


def test_a_job_reads_what_its_owner_may_and_is_theirs_alone(memory):
    insert(memory, UNCLES, scope="a")
    insert(memory, ":di :parent :bo", scope="b")
    insert(memory, ":ed :parent :bo", scope="hidden")
    both = memory.seen_by(Caller("both", grants={"team:a": Role.READER, "team:b": Role.READER}))
    one = memory.seen_by(Caller("one", grants={"team:a": Role.READER}))
    ref = reasoned(both)["ref"]
    assert [count(reader, "?s :uncle ?o") for reader in (memory, both, one)] == [2, 2, 0]

    assert (one.list_jobs()["jobs"], [job["ref"] for job in both.list_jobs(state="done")["jobs"]]) == (
        [],
        [ref],
    )
    for operation in ("get", "cancel_job", "retry_job"):
        assert refusal(one, operation, ref=ref).code == "E_NOT_FOUND"
    assert refusal(both, "retry_job", ref=ref).code == "E_CONFLICT"


def test_a_long_job_holds_nothing_up_survives_a_restart_and_can_be_cancelled_and_retried(directory):
    with Memory(directory, workers=1) as memory:
        insert(memory, SLOW)
        ref = memory.reason()["ref"]
        until_in_its_worker(memory, ref)
        assert count(memory, "?s owl:sameAs ?o") == 300
        memory.restart()
        assert not memory.wait_for_idle(timeout=0.1)["idle"]
        assert memory.cancel_job(ref=ref)["state"] == "cancelled"

        delete(memory, SLOW)
        memory.retry_job(ref=ref)
        assert finished(memory, ref)["state"] == "done"


def test_nothing_is_kept_if_a_premise_goes_while_it_runs(memory):
    insert(memory, UNCLES + " ".join(SLOW.split(" ")[: 4 * 30]))
    ref = memory.reason()["ref"]
    until_in_its_worker(memory, ref)
    delete(memory, ":bo :brother :cy")
    result = finished(memory, ref)["result"]
    assert (count(memory, ":ann :uncle :cy"), result["graph"]) == (0, None)
    assert "Run reason again" in result["warnings"][0]


@pytest.mark.parametrize(
    ("triples", "timeout", "cause"),
    [(SLOW, 0.5, "reason_timeout"), (":a owl:maxCardinality :secret", 60, "malformed")],
    ids=["too slow", "malformed"],
)
def test_a_failure_is_the_jobs_error(directory, triples, timeout, cause):
    with Memory(directory, reason_timeout=timeout) as memory:
        insert(memory, triples)
        job = finished(memory, memory.reason()["ref"])
        assert (job["state"], job["result"]) == ("failed", None)
        assert cause in job["error"]
