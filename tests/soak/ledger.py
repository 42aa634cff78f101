"""What one client has been told is stored, the writes that change it, and the same as a server shows it."""

import copy
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

PARTS = 12
"""Of one SPARQL update. A store that holds only some has half a commit."""

_ROWS = """
SELECT ?what ?of (STR(?value) AS ?text) {
    { ?note a kgs:Note ; kgs:text ?value BIND ("note" AS ?what) BIND ("" AS ?of) }
    UNION { ?person a kg:Person ; rdfs:label ?of ; kg:badge ?value BIND ("badge" AS ?what) }
    UNION { ?person a kg:Person ; rdfs:label ?of ; kg:lives_in/rdfs:label ?value BIND ("home" AS ?what) }
    UNION { [] <urn:soak:crate> ?of ; <urn:soak:part> ?value BIND ("part" AS ?what) }
}"""


@dataclass
class Person:
    badges: list[int]
    home: tuple[int, str]
    """The turn of the move, and the town."""
    former_names: list[str] = field(default_factory=list)


@dataclass
class Ledger:
    notes: list[str] = field(default_factory=list)
    people: dict[str, Person] = field(default_factory=dict)
    documents: dict[str, list[str]] = field(default_factory=dict)
    """The word in each revision."""
    crates: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)

    def rows(self):
        people = self.people.items()
        return sorted(
            [
                *(("note", "", _sentence(word)) for word in self.notes),
                *(("badge", name, str(badge)) for name, person in people for badge in person.badges),
                *(("home", name, person.home[1]) for name, person in people),
                *(("part", crate, str(part)) for crate in self.crates for part in range(PARTS)),
                *(("document", path, _sentence(words[-1])) for path, words in self.documents.items()),
            ]
        )


def rows_in(server, scope):
    rows = server.call("sparql", query=_ROWS, scopes=[scope], limit=1_000_000)["rows"]
    for document in server.call("list_documents", scopes=[scope], limit=1_000)["documents"]:
        rows.append(["document", document["path"], server.call("read_document", ref=document["ref"])["body"]])
    return sorted(map(tuple, rows))


def _sentence(word):
    return f"The code is {word}."


class Step(NamedTuple):
    operation: str
    arguments: dict
    after: Ledger


class _NothingToDoError(Exception):
    pass


class Writes:
    """Each kind of write changes a ledger, and gives the call that does the same to a store."""

    def __init__(self, chance, note_refs):
        self._chance, self._note_refs, self._turn = chance, note_refs, 0
        self._weights = {
            self._note: 5,
            self._person: 5,
            self._move: 2,
            self._retract: 2,
            self._merge: 1,
            self._document: 2,
            self._pack: 2,
            self._unpack: 1,
            self._forget_note: 2,
            self._forget_person: 1,
            self._forget_document: 1,
        }

    def next(self, ledger):
        self._turn += 1
        after = copy.deepcopy(ledger)
        while True:
            [write] = self._chance.choices(list(self._weights), self._weights.values())
            with suppress(_NothingToDoError):
                return Step(*write(after), after)

    def _word(self):
        """No stemmer shortens it, and nothing else in a store spells it."""
        return "".join(self._chance.choices("bcdfghjklmnpqrtvwxz", k=16)).title()

    def _one_of(self, choices):
        if not choices:
            raise _NothingToDoError
        return self._chance.choice(list(choices))

    def _note(self, ledger):
        ledger.notes.append(word := self._word())
        return "remember", {"text": _sentence(word)}

    def _person(self, ledger):
        name, badges = self._word(), [2 * self._turn, 2 * self._turn + 1]
        ledger.people[name] = Person(badges, (0, ""))
        operation, payload = self._move(ledger, name)
        payload["entities"].append({"name": name, "kind": "Person"})
        payload["facts"] += [{"subject": name, "predicate": "badge", "value": badge} for badge in badges]
        return operation, payload

    def _move(self, ledger, name=None):
        name, town = name or self._one_of(ledger.people), f"Town {self._turn}"
        ledger.people[name].home = self._turn, town
        fact = {"subject": name, "predicate": "lives_in", "object": town}
        return "remember", {"entities": [{"name": town, "kind": "Place"}], "facts": [fact]}

    def _retract(self, ledger):
        name = self._one_of([name for name, person in ledger.people.items() if person.badges])
        fact = {"subject": name, "predicate": "badge", "value": ledger.people[name].badges.pop()}
        return "retract", fact | {"wrong": self._chance.random() < 0.5}

    def _merge(self, ledger):
        keep = self._one_of(ledger.people)
        drop = self._one_of([name for name in ledger.people if name != keep])
        kept, dropped = ledger.people[keep], ledger.people.pop(drop)
        kept.badges += dropped.badges
        kept.home = max(kept.home, dropped.home)
        kept.former_names += [drop, *dropped.former_names]
        return "merge", {"keep": keep, "drop": drop}

    def _document(self, ledger):
        path = self._one_of([f"page-{self._turn}.md", *list(ledger.documents)[-2:]])
        ledger.documents.setdefault(path, []).append(word := self._word())
        return "write_document", {"path": path, "body": _sentence(word), "overwrite": True}

    def _pack(self, ledger):
        ledger.crates.append(crate := self._word())
        parts = ", ".join(map(str, range(PARTS)))
        update = f'INSERT DATA {{ [] <urn:soak:crate> "{crate}" ; <urn:soak:part> {parts} }}'
        return "sparql_update", {"update": update}

    def _unpack(self, ledger):
        ledger.crates.remove(crate := self._one_of(ledger.crates))
        update = f'DELETE {{ ?s ?p ?o }} WHERE {{ ?s <urn:soak:crate> "{crate}" ; ?p ?o }}'
        return "sparql_update", {"update": update}

    def _forget_note(self, ledger):
        ledger.notes.remove(word := self._one_of(ledger.notes))
        ledger.forgotten.append(word)
        return "forget", {"ref": self._note_refs[word]}

    def _forget_person(self, ledger):
        name = self._one_of(ledger.people)
        ledger.forgotten += [name, *ledger.people.pop(name).former_names]
        return "forget", {"ref": name, "cascade": True}

    def _forget_document(self, ledger):
        path = self._one_of(ledger.documents)
        ledger.forgotten += ledger.documents.pop(path)
        return "forget", {"ref": path, "cascade": True}
