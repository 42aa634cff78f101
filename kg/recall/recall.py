"""The records that best answer a question."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from pydantic import BeforeValidator
from pyoxigraph import NamedNode

from kg.operations.arguments import Answer, Limit, Question, Read, optional, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.recall.hits import Hit, LaneScore, RecordType, hit_for
from kg.recall.lanes import LANES, Search
from kg.recall.ranking import Ranking
from kg.storage.passages import Passage

_SINGULAR = {"notes": "note", "facts": "fact", "entities": "entity"}
_DECIMALS = 4


def _in_any_spelling(value: object) -> object:
    return _SINGULAR.get(name := value.strip().lower(), name) if isinstance(value, str) else value


class Recall(Read):
    query: Question = required("A question, or some keywords.")
    limit: Limit = optional("Most hits to return.", 10)
    types: list[Annotated[RecordType, BeforeValidator(_in_any_spelling)]] | None = optional(
        "Only records of these types."
    )


class Recalled(Answer):
    hits: list[Hit]
    degraded: list[str]


@operation(group="recall", effect=Effect.READ, listed=True)
def recall(call: Call, request: Recall) -> Recalled:
    """Search notes, facts and entities by keyword and meaning. Gives what holds now, best first."""
    services = call.services
    vector = services.embeddings.embed_question(request.query)
    with call.reading(request) as view:
        search = Search(view, request.query, vector, view.searchable(request.types or None))
        found = dict(islice(_hits(search, request), request.limit))
    services.usage.count_recalled(call.caller.user, (iri.value for iri in found))
    return Recalled(hits=list(found.values()), degraded=services.degraded())


def _hits(search: Search, request: Recall) -> Iterator[tuple[NamedNode, Hit]]:
    ranking = Ranking(search, LANES)
    found: set[NamedNode] = set()
    for place, passage in _best_passages(search, ranking, request.limit):
        if passage.iri not in found and (hit := hit_for(search.view, passage)):
            found.add(passage.iri)
            hit.score = round(float(ranking.scores[place]), _DECIMALS)
            hit.lanes = _lane_scores(ranking, place) if request.explain else None
            yield passage.iri, hit


def _best_passages(search: Search, ranking: Ranking, page: int) -> Iterator[tuple[int, Passage]]:
    """Only the best of each record in each scope set."""
    seen = set()
    for places in ranking.best_first(page):
        place_of = dict(zip(search.among[places].tolist(), places.tolist(), strict=True))
        for passage in search.view.passages(place_of):
            if (record := (passage.iri, passage.scopes)) not in seen:
                seen.add(record)
                yield place_of[passage.id], passage


def _lane_scores(ranking: Ranking, place: int) -> dict[str, LaneScore]:
    return {
        one.lane.name: LaneScore(
            raw=None if math.isnan(raw := float(one.raw[place])) else round(raw, _DECIMALS),
            share=round(float(one.share[place]), _DECIMALS),
        )
        for one in ranking.lanes
    }
