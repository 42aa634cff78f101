"""Random histories agree with an independent model at every `at` and `as_of`."""

import random

import pytest

from tests.corrections.year_model import SINGLE_VALUED, YEARS, Model, Said
from tests.support.facts import entities, fact, propose

SUBJECTS, OBJECTS = ["S1", "S2", "S3"], ["O1", "O2", "O3"]
PLAIN_TRIPLES = """
SELECT ?subject ?predicate ?object {
  VALUES ?predicate { kg:owned_by kg:depends_on }
  ?s ?predicate ?o . ?s rdfs:label ?subject . ?o rdfs:label ?object
}"""


class History:
    def __init__(self, memory, seed):
        self.memory, self.model, self.random = memory, Model(), random.Random(seed)
        memory.remember(entities=entities(**dict.fromkeys(SUBJECTS + OBJECTS, "Concept")))
        self.beliefs = {1: set()}

    def step(self):
        moves = [self.state] * 8 + [self.propose, self.merge, self.unmerge]
        moves += [self.retract, self.withdraw, self.promote, self.forget] if self.model.said else []
        self.random.choice(moves)()
        self.beliefs[self.memory.last_commit] = self.model.rows()

    def _new(self, trust):
        choose, name = self.random.choice, self.model.name
        start = choose(YEARS[:-1])
        end = choose([None, None, choose(range(start + 1, YEARS.stop))])
        triple = (
            choose(SUBJECTS[:2] + SUBJECTS),
            choose([SINGLE_VALUED] * 3 + ["depends_on"]),
            choose(OBJECTS),
        )
        years = range(start, end or YEARS.stop)
        said = Said(name(triple[0]), triple[1], name(triple[2]), years, self.memory.last_commit + 1, trust)
        return said, fact(*triple, str(start), end and str(end))

    def state(self):
        said, given = self._new("asserted")
        repeats = self.model.adds_nothing(said)
        if repeats and said.predicate == SINGLE_VALUED:
            return  # What a restatement leads to has a test of its own, over every order of arrival.
        [written] = self.memory.remember(facts=[given])["facts"]
        assert written["outcome"] == ("unchanged" if repeats else "created")
        self._keep(said, written)

    def propose(self):
        said, given = self._new("proposed")
        self._keep(said, propose(self.memory, facts=[given])["facts"][0])

    def _keep(self, said, written):
        if written["outcome"] == "created":
            said.ref = written["ref"]
            self.model.said.append(said)

    def retract(self):
        said = self.random.choice(self.model.said)
        year = self.random.choice(range(said.years.start + 1, YEARS.stop))
        shortens = any(self.model.holds(said, later) for later in range(year, YEARS.stop))
        assert self.memory.retract(ref=said.ref, valid_until=str(year))["found"] == shortens
        said.ended = year if shortens else said.ended

    def withdraw(self):
        said = self.random.choice(self.model.said)
        assert self.memory.retract(ref=said.ref, wrong=True)["found"] != said.withdrawn
        said.withdrawn = True

    def promote(self):
        said = self.random.choice(
            [one for one in self.model.said if one.trust == "proposed"] or self.model.said
        )
        self.memory.promote(ref=said.ref)
        if said.trust == "proposed":
            said.trust, said.order = "asserted", self.memory.last_commit

    def merge(self):
        keep, drop = self.random.sample(self.random.choice([SUBJECTS, OBJECTS]), 2)
        if self.model.name(keep) != self.model.name(drop):
            self.memory.merge(keep=keep, drop=drop)
            self.model.merged_into[self.model.name(drop)] = self.model.name(keep)

    def unmerge(self):
        if self.model.merged_into:
            drop = self.random.choice(sorted(self.model.merged_into))
            self.memory.unmerge(ref=drop)
            del self.model.merged_into[drop]

    def forget(self):
        said = self.random.choice(self.model.said)
        self.memory.forget(ref=said.ref)
        self.model.forget(said)
        for commit, rows in self.beliefs.items():
            self.beliefs[commit] = {row for row in rows if row[1] != said.ref}

    def expected(self, commit, year):
        return sorted(row[1:] for row in self.beliefs[commit] if row[0] == year)

    def check_list_facts(self, commit, year, **read):
        rows = self.memory.list_facts(limit=1000, **read)["facts"]
        found = [
            (r["ref"], r["subject"]["name"], r["predicate"], r["object"]["name"], r["trust"]) for r in rows
        ]
        expected = self.expected(commit, year)
        if subject := read.get("subject"):
            expected = [
                row for row in expected if row[1] == self.memory.get(ref=subject, **_clocks(read))["name"]
            ]
        assert sorted(found) == expected

    def check_plain_triples(self, commit, year, **read):
        rows = self.memory.sparql(query=PLAIN_TRIPLES, **read)["rows"]
        found = [(subject, predicate.rpartition("#")[2], end) for subject, predicate, end in rows]
        assert sorted(found) == sorted(
            row[1:4] for row in self.expected(commit, year) if row[4] == "asserted"
        )


def _clocks(read):
    return {name: read[name] for name in ("at", "as_of") if name in read}


def run(memory, seed, steps, share_of_pasts_in_sparql):
    history = History(memory, seed)
    for _ in range(steps):
        history.step()
        history.check_list_facts(memory.last_commit, YEARS[-1])
        if history.random.random() < 5 * share_of_pasts_in_sparql:
            history.check_plain_triples(memory.last_commit, YEARS[-1])
    for commit in history.beliefs:
        for year in YEARS:
            clocks = {"at": str(year), "as_of": f"commits/{commit}"}
            history.check_list_facts(commit, year, **clocks)
            history.check_list_facts(commit, year, subject=SUBJECTS[year % 3], **clocks)
            if history.random.random() < share_of_pasts_in_sparql:
                history.check_plain_triples(commit, year, **clocks)


@pytest.mark.parametrize("seed", range(2))
def test_a_short_history_agrees_with_the_model(memory, seed):
    run(memory, seed, steps=25, share_of_pasts_in_sparql=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 115))
def test_a_long_history_agrees_with_the_model(memory, seed):
    run(memory, seed, steps=60, share_of_pasts_in_sparql=0.02)


@pytest.mark.slow
def test_the_plain_triples_agree_with_the_model_at_every_pair_of_times(memory):
    run(memory, 7, steps=40, share_of_pasts_in_sparql=1)
