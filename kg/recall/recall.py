"""The records that best answer a question."""

from dataclasses import replace
from itertools import islice
from typing import Annotated

from pydantic import BeforeValidator

from kg.memory.anchors import Anchors
from kg.memory.decay import Decay
from kg.memory.payloads import SessionName
from kg.memory.resolving import STILL_INDEXING, resolve_across_time
from kg.memory.sessions import known_session
from kg.model import limits
from kg.model.names import respelling
from kg.operations.arguments import (
    Answer,
    Budget,
    Limit,
    Name,
    Prose,
    Question,
    Read,
    optional,
    rare,
    required,
    unless_empty,
)
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.recall.choosing import best_hits, lane_scores, timeline
from kg.recall.hits import Hit, HitReader, RecordType
from kg.recall.markdown import fitted_markdown
from kg.recall.meaning import meaning_of
from kg.recall.narrowing import wanted
from kg.recall.ranking import Mode, Ranking
from kg.recall.reranking import reranked
from kg.recall.search import Meaning, Search
from kg.storage.view import View

_TYPE = respelling(notes="note", facts="fact", entities="entity")
_MODE = respelling(fact="facts", neighbourhood="neighborhood")
_NO_MEANING = "The mode semantic needs an embedder, so these hits are by keyword."
_NO_SUMMARY = "No written summary or insight matches. overview makes summaries by rule."


class Recall(Read):
    query: Question = required("A question or keywords. It may name a time.")
    limit: Limit = optional("Most hits to return.", 10)
    budget: Budget | None = optional("Tokens. Adds markdown for a prompt.")
    types: list[Annotated[RecordType, BeforeValidator(_TYPE)]] | None = None
    filter: Prose | None = optional("As in find.")
    mode: Annotated[Mode, BeforeValidator(_MODE)] = rare(
        "Narrows the search. temporal gives a timeline, with former values.", "hybrid"
    )
    near: Name | None = optional("An entity to centre on.")
    session: SessionName | None = rare("Search only this session, by name or ref.")
    hops: int = rare("The longest chain of facts to follow.", 2, ge=0, le=limits.HOPS)
    anchor_root: Name | None = rare("The folder in which to check the files that notes are anchored to.")


class Recalled(Answer):
    hits: list[Hit]
    degraded: list[str]
    markdown: str | None = unless_empty()
    omitted: list[str] | None = unless_empty()
    """The refs of the hits that did not fit the budget."""
    warnings: list[str] | None = unless_empty()


@operation(group="recall", effect=Effect.READ, listed=True)
def recall(call: Call, request: Recall) -> Recalled:
    """Search notes, facts and entities by keyword, meaning, links and time, best first."""
    services = call.services
    anchors = Anchors(services.settings, request.anchor_root, services.vault.folders(call.caller))
    meaning = None if request.mode == "lexical" else meaning_of(services.embeddings, request.query)
    reranks = bool(services.reranker.model) and request.mode not in ("lexical", "semantic", "temporal")
    depth = services.settings.reranker_depth
    widened = request.model_copy(update={"limit": max(request.limit, depth)}) if reranks else request
    with call.reading(request) as view:
        reply = find_hits(view, widened, meaning, anchors, Decay(call, view))
    if reranks:
        reply.hits = reranked(services.reranker, request.query, reply.hits, depth)[: request.limit]
    if request.budget:
        reply.markdown, kept = fitted_markdown(reply.hits, request.budget)
        reply.hits, reply.omitted = reply.hits[:kept], [hit.ref for hit in reply.hits[kept:]] or None
    iris = (view.iris.from_ref(hit.ref) for hit in reply.hits)
    services.usage.count_recalled(call.caller.user, {iri.value for iri in iris if iri})
    reply.degraded += services.degraded(call.caller) + [_NO_MEANING] * (
        request.mode == "semantic" and not meaning
    )
    return reply


def find_hits(
    view: View, request: Recall, meaning: Meaning | None, anchors: Anchors, decay: Decay | None = None
) -> Recalled:
    """The search alone, for callers that hold a view."""
    if request.mode == "temporal" and not view.clocks.asked_at:
        view = view.with_clocks(replace(view.clocks, include_inactive=True))
    near = resolve_across_time(view, request.near) if request.near else None
    search = Search(view, request.query, meaning)
    session = known_session(view, request.session).iri if request.session else None
    allowed, warnings = wanted(search, request.types, request.filter, request.mode, session)
    reader = HitReader(search, anchors, decay)
    ranking = Ranking(search, reader, request.mode, max(request.hops, 1), near)
    chosen = list(islice(best_hits(ranking, reader, allowed, request.limit), request.limit))
    for one in chosen if request.explain else ():
        one.hit.lanes = lane_scores(ranking, one.passage.id)
    hits = (
        timeline(reader, chosen, request.limit) if request.mode == "temporal" else [one.hit for one in chosen]
    )
    if request.mode == "summaries" and not hits:
        warnings.append(_NO_SUMMARY)
    return Recalled(hits=hits, degraded=[STILL_INDEXING] * view.is_being_indexed, warnings=warnings or None)
