"""Calls that succeed, for a fuzzer to start from. Arguments that are all random are refused at the door."""

from random import Random

from kg.operations.declaration import OPERATIONS, Effect
from tests.support.questions import READS, questions
from tests.support.writes import FORGET_SCOPE, TOUR, UNDOING, WORDS, Words

_ORDER = [Effect.READ, Effect.WRITE, Effect.ERASE]


def valid_calls(call, folder, steps=TOUR):
    """Takes the steps, then gives each operation's calls: those of reads first, and of erasures last.

    `folder` is one of the store's `ingest_roots`. No call gives `preserve` a URI.
    """
    words, random = (
        Words(WORDS, scope="personal", elsewhere="team", folder=folder, commit="commits/3"),
        Random(1),
    )
    call("create_scope", {"name": "team"})
    for step in steps:
        words.learn(step, call(step.operation, words.arguments(step)))
    calls = {read.name: words.fill(questions(read, random)) for read in READS}
    for step in [*TOUR, *UNDOING, FORGET_SCOPE]:
        arguments = words.arguments(step)
        arguments.pop("idempotency_key", None)
        calls.setdefault(step.operation, []).append(arguments)
    return dict(sorted(calls.items(), key=lambda item: _ORDER.index(OPERATIONS[item[0]].effect)))
