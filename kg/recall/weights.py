"""The weights that decide what is a hit and how hits are ordered. docs/recall.md gives the reasons."""

LANES = {"keywords": 0.6, "vectors": 0.4, "names": 0.4, "time": 0.8, "substance": 0.2}
"""The most that each lane adds. Its best passage gets all of it, so the sum means the same at any size."""

AUTHOR_NAMED = 0.75
"""Of the names lane, for what was said by someone whom the question names."""
FIRST_PERSON = 0.5
"""The same for the caller's own facts if the question says `I` or `my`, as many do in passing."""
SYNONYM = 0.7
"""How much a word of a fact's predicate counts if the question has only a word that is related to it."""
SUBSTANTIAL_TERMS = 40
"""A note of this length has all the substance that counts. `Sounds good!` answers few questions."""
REPORTED_WITHIN_DAYS = 7
"""People tell of things some days after they happen, and seldom before."""

ANSWER = 0.7
"""A turn borrows this much of what it lacks from the turn before it, if that one asks something."""
NEIGHBOUR = 0.3
"""The same from any other turn up to two away."""
CONVERSATION = 0.2
"""Each turn gets this much of the best score in its conversation."""

HOP = 0.85
"""How much of the way to the best score a passage can rise because a good match leads to it."""
LINK_ALONE = 0.6
"""The part of that which the link earns by itself. The rest is for terms that the good match lacks."""
WEAK_LINK = 0.5
"""A link by a name that two texts share, rather than to the thing that has the name."""
NEAR = 1.0
"""What is next to the entity `near` gains this share of its score. It halves with each further hop."""
RERANKER = 4.0
"""The most that a cross-encoder adds. It outweighs the lanes: whoever turns it on trusts its order."""

STALE = 0.5
"""Scales the score of a demoted insight, and of a note with changed files or facts that do not hold."""
PROPOSED = 0.9
"""Scales the score of a record that nobody has confirmed."""

MATCHING_COSINE = 0.2
"""Unrelated sentences seldom reach this cosine, and loose paraphrases seldom fall below it."""
RELATED_COSINE = 0.25
"""A question is related to a small store if some passage reaches this."""
CHANCE_PER_TENFOLD = 0.07
"""The best cosine that chance gives rises by this with each tenfold of passages."""
COSINE_FOR_ALL_TERMS = 0.3
"""Holding the question's terms counts as this much cosine."""
NAME_ALONE = 0.12
"""What an entity needs more, and a fact half: to a model, `Porto (Place)` is like any question on places."""
UNKNOWN_NAME = 0.1
"""How much more is needed if the store has none of the names in the question."""
