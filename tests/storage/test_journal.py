"""What every journal promises, whichever database keeps it."""

import random
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from kg.model.errors import KgError
from kg.model.scopes import Role
from kg.model.terms import XSD
from kg.storage.access import TeamScope
from kg.storage.choosing import open_backend
from kg.storage.commits import Commit
from kg.storage.delta import Delta, Place, net_effect
from kg.storage.erasure import Erasure
from kg.storage.journal import FORMAT
from kg.storage.journal_reader import Part
from kg.storage.receipts import Receipt
from tests.support.postgres import sql

GRAPH, OTHER, SAYS, NAME = (NamedNode(f"urn:example:{name}") for name in ("graph", "other", "says", "name"))
NOTE, KEPT = (NamedNode(f"urn:kg:notes/{digit * 26}") for digit in "12")
START = datetime.now(UTC)


class Keeper:
    """Reopening a shared journal loses the disk first, so that only PostgreSQL can answer."""

    def __init__(self, directory, url):
        self.directory, self.url = directory, url
        self.open()

    def open(self, base=None):
        self.directory.mkdir(exist_ok=True)
        self.backend = open_backend(self.directory, self.url)
        self.journal = self.backend.open_journal(base)

    def reopened(self):
        self.close()
        if self.url:
            shutil.rmtree(self.directory)
        self.open()
        return self.journal

    def commit(self, added=(), removed=(), receipt=None, erasure=None, time=None):
        number = self.journal.last_commit().number + 1
        commit = Commit(number, time or START + timedelta(seconds=number), "ada", "test")
        edits = Delta(dict.fromkeys(added), dict.fromkeys(removed)).by_place()
        with self.journal.turn():
            self.journal.append(commit, edits, receipt, erasure)
        return commit

    def close(self):
        self.journal.close()
        self.backend.close()


@pytest.fixture(params=["sqlite", "postgresql"])
def keeper(request, directory):
    url = request.getfixturevalue("database") if request.param == "postgresql" else None
    with closing(Keeper(directory, url)) as opened:
        yield opened


def said(text, subject=NOTE, predicate=SAYS, graph=GRAPH):
    return Quad(subject, predicate, Literal(text), graph)


def standing(journal, through=None):
    batches = journal.batches(0, through or journal.last_commit().number)
    return set(net_effect(delta for _, delta in batches).added)


def test_terms_come_back_exactly_as_they_were_given(keeper):
    long_iri = NamedNode("urn:example:" + random.Random(0).randbytes(5_000).hex())
    quads = [
        Quad(NOTE, SAYS, Literal("007", datatype=XSD.int), GRAPH),
        Quad(BlankNode("b1"), SAYS, Literal("colour", language="en-gb"), GRAPH),
        said("nul \0 tab \t line \r\n quote \" ' slash \\ %s ? $1 🙂"),
        said("x", subject=long_iri),
    ]
    commit = keeper.commit(quads)

    journal = keeper.reopened()
    assert (journal.last_commit(), journal.quads_as_given(GRAPH)) == (commit, set(quads))
    assert journal.faults() == []


def test_commits_are_found_by_number_time_and_place(keeper):
    first = keeper.commit([said("one")])
    second = keeper.commit([said("two"), said("aside", KEPT, graph=OTHER)], [said("one")])

    journal = keeper.reopened()
    assert [journal.commit_at(one.time) for one in (first, second)] == journal.commits_after(0, 10)
    assert journal.commit_at(second.time - timedelta(microseconds=1)) == first
    assert journal.numbers(Part(0, 2, [GRAPH], [NOTE]), 10) == [2, 1]
    assert journal.numbers(Part(0, 2, [OTHER]), 10) == [2]
    assert journal.undoing(Place(GRAPH, NOTE), 1) == Delta({said("one"): None}, {said("two"): None})


def test_a_receipt_belongs_to_its_actor_and_needs_no_commit(keeper):
    receipt = Receipt("key \0 ?", "digest", {"text": "naïve \0"})
    keeper.commit(receipt=receipt)

    journal = keeper.reopened()
    assert (journal.receipt("ada", receipt.key), journal.receipt("ben", receipt.key)) == (receipt, None)
    assert journal.last_commit().number == 0


def test_a_refused_append_leaves_nothing_behind(keeper):
    first = keeper.commit([said("one")])
    erasure = Erasure(places={Place(GRAPH, NOTE)})
    with pytest.raises((KgError, sqlite3.IntegrityError)):
        keeper.commit([said("two", KEPT)], [said("one")], Receipt("key", "", {}), erasure, time=first.time)

    journal = keeper.reopened()
    assert (standing(journal), journal.erased_through) == ({said("one")}, 0)
    assert journal.receipt("ada", "key") is None


def test_an_erasure_rewrites_every_past_and_the_replies_that_named_the_record(keeper):
    keeper.commit([said("secret")], receipt=Receipt("first", "", {"ref": "notes/" + "1" * 26}))
    keeper.commit([said("stays", KEPT), said("alias", KEPT, NAME)], receipt=Receipt("second", "", {}))
    keeper.commit([said("whole graph", KEPT, graph=OTHER)])
    erasure = Erasure(graphs={OTHER}, places={Place(GRAPH, NOTE)})
    erasure.properties[Place(GRAPH, KEPT)].add((NAME, None))
    gone = [said("secret"), said("alias", KEPT, NAME), said("whole graph", KEPT, graph=OTHER)]
    keeper.commit([said("tombstone")], gone, erasure=erasure)
    keeper.journal.compact()

    journal = keeper.reopened()
    assert [standing(journal, number) for number in (1, 3)] == [set(), {said("stays", KEPT)}]
    assert (standing(journal), journal.erased_through) == ({said("stays", KEPT), said("tombstone")}, 4)
    assert [journal.receipt("ada", key).reply for key in ("first", "second")] == [None, {}]


@pytest.mark.parametrize("seed", range(2))
def test_any_run_of_edits_and_erasures_replays_to_what_stood_less_what_was_erased(keeper, seed):
    chance, subjects = random.Random(seed), [NamedNode(f"urn:example:{number}") for number in range(6)]
    present, pasts = set(), []
    for step in range(40):
        subject, erasure = chance.choice(subjects), None
        own = sorted((quad for quad in present if quad.subject == subject), key=str)
        removed = chance.sample(own, len(own) // 2)
        if chance.random() < 0.2:
            removed, erasure = own, Erasure(places={Place(GRAPH, subject)})
            pasts = [{quad for quad in past if quad.subject != subject} for past in pasts]
        keeper.commit(added := [said(f"step {step}", subject)], removed, erasure=erasure)
        pasts.append(present := present.difference(removed).union(added))

    journal = keeper.reopened()
    assert [standing(journal, number + 1) for number in range(len(pasts))] == pasts


def test_tokens_and_grants_are_kept_with_it(keeper):
    access = keeper.journal.access
    assert access.create(TeamScope("team:eng", creator="ada")) and not access.create(TeamScope("team:eng"))
    access.set_role("ben", "team:eng", Role.READER)
    (secret, _), (revoked, token) = (access.tokens.create("ben", None, None) for _ in range(2))
    access.tokens.revoke([token])

    access = keeper.reopened().access
    assert access.members() == {"team:eng": {"ada": Role.ADMIN, "ben": Role.READER}}
    assert (access.user_of_token(secret), access.user_of_token(revoked)) == ("ben", None)


def test_its_identity_is_fixed_at_creation(keeper):
    identity = keeper.journal.store_id
    assert keeper.reopened().store_id == identity
    keeper.close()
    with pytest.raises(KgError, match="created with the base urn:kg:"):
        keeper.open("https://example.org/kg/")


def test_a_newer_format_is_refused(keeper):
    keeper.commit([said("one")])
    keeper.close()
    if keeper.url:
        sql(keeper.url, "UPDATE kg_format SET version = version + 1")
    else:
        with closing(sqlite3.connect(keeper.backend.journal_file)) as file:
            file.execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(KgError, match=f"has format {FORMAT + 1}.*Upgrade kg"):
        keeper.open()
