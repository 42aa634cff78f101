"""What callers' feedback says of a record."""

from kg.model.terms import KGS
from kg.operations.arguments import Reply
from kg.storage.description import Description


class Votes(Reply):
    useful: int
    not_useful: int
    confidence: float


def learned_confidence(record: Description) -> float:
    """The chance that it is useful next time, by Laplace's rule of succession: 0.5 until someone votes."""
    useful, useless = record.value(KGS.usefulVotes) or 0, record.value(KGS.uselessVotes) or 0
    return (useful + 1) / (useful + useless + 2)


def votes(record: Description) -> Votes | None:
    useful, useless = record.value(KGS.usefulVotes) or 0, record.value(KGS.uselessVotes) or 0
    if not useful and not useless:
        return None
    return Votes(useful=useful, not_useful=useless, confidence=round(learned_confidence(record), 6))
