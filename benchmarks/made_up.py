"""A made-up organisation, the same on every run: payloads of one fact each, and a catalogue in Turtle."""

import random
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_PREDICATES = (
    ("works_at", "Organization", "Where does {} work?"),
    ("lives_in", "Place", "Where does {} live?"),
    ("member_of", "Project", "Which project is {} a member of?"),
    ("uses", "Technology", "What does {} use?"),
    ("maintains", "System", "Which system does {} maintain?"),
)
_OBJECTS_PER_KIND = 100
_TRIPLES_PER_ARTICLE = 10


class Question(NamedTuple):
    text: str
    subject: str

    def check(self, reply: str) -> None:
        """A server that does not find the person asked about has not done the work, and ends the run."""
        if self.subject not in reply.replace(self.text, ""):
            raise SystemExit(f"{self.text} was not answered: {reply}")


def _name(seed: str) -> str:
    chance = random.Random(seed)
    return " ".join("".join(chance.choices(_SYLLABLES, k=3)).title() for _ in range(2))


def _fact(number: int) -> tuple[dict[str, Any], str]:
    """Five facts a person, to objects that ever more people share."""
    person = _name(f"person {number // len(_PREDICATES)}")
    predicate, kind, question = _PREDICATES[number % len(_PREDICATES)]
    other = _name(f"{kind} {random.Random(number).randrange(_OBJECTS_PER_KIND)}")
    payload = {
        "entities": [{"name": person, "kind": "Person"}, {"name": other, "kind": kind}],
        "facts": [{"subject": person, "predicate": predicate, "object": other}],
    }
    return payload, question.format(person)


def payloads(start: int = 0) -> Iterator[dict[str, Any]]:
    return (_fact(number)[0] for number in count(start))


def question_about(fact: dict[str, Any]) -> str:
    [question] = (question for predicate, _, question in _PREDICATES if predicate == fact["predicate"])
    return question.format(fact["subject"])


def questions(facts: int, how_many: int) -> list[Question]:
    """Each is answered by one of the first `facts` payloads."""
    asked = map(_fact, random.Random(facts).sample(range(facts), how_many))
    return [Question(text, payload["facts"][0]["subject"]) for payload, text in asked]


def catalogue(triples: int) -> str:
    articles = triples // _TRIPLES_PER_ARTICLE
    prefixes = "PREFIX : <http://example.org/shop/>\nPREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n"
    return prefixes + "".join(_article(number, articles) for number in range(articles))


def _article(number: int, articles: int) -> str:
    pick = random.Random(f"article {number}").randrange
    return (
        f':a{number} a :Article ; rdfs:label "{_name(f"article {number}")}" ; :code "A-{number}" ; '
        f":maker :m{pick(1000)} ; :shelf :s{pick(200)} ; :fits :a{pick(articles)} ; :stock {pick(500)} ; "
        f':price {pick(1, 900)}.{pick(100):02} ; :colour "{_SYLLABLES[pick(20)]}" ; :sold true .\n'
    )
