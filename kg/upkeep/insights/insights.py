"""Insights as records: adding one, and listing them by how lately they were of use."""

from collections import Counter
from typing import Annotated, Literal, get_args

from pydantic import Field
from pyoxigraph import NamedNode

from kg.corrections.reach import Reach
from kg.memory import keys
from kg.memory.asides import Aside
from kg.memory.citing import write_beside
from kg.memory.decay import Decay
from kg.memory.dismissals import is_dismissed
from kg.memory.lineage import recorded_at
from kg.memory.records import Paging, Record, common_fields, record_type
from kg.model import limits
from kg.model.errors import invalid
from kg.model.terms import KGS, RDF
from kg.model.times import FOREVER
from kg.operations.arguments import (
    Answer,
    Listing,
    Name,
    Question,
    Reply,
    ScopeLabel,
    Time,
    Write,
    Written,
    make_cursor,
    optional,
    read_cursor,
    required,
    unless_empty,
)
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change
from kg.storage.periods import ASSERTED
from kg.storage.view import View

InsightState = Literal["hot", "demoted", "dismissed"]


class AddInsight(Write):
    text: Question = required("What follows from the sources.")
    sources: Annotated[list[Name], Field(min_length=1, max_length=limits.LIST_ITEMS)] = required(
        "The refs of the notes, facts or other records that it rests on, or entities' names."
    )


class InsightAdded(Written):
    ref: str
    outcome: Literal["created", "unchanged", "updated", "dismissed"]
    sources: list[str]


@operation(group="upkeep", effect=Effect.WRITE)
def add_insight(change: Change, request: AddInsight) -> InsightAdded:
    """Keep a conclusion with the records that it rests on. Forgetting any of them erases it.

    The same text again gains the new sources, unless it was dismissed.
    """
    reach = Reach(change, request)
    sources = list(dict.fromkeys(_source(change, reach, ref) for ref in request.sources))
    scopes, key = write_beside(change, sources), keys.key("insight", " ".join(request.text.split()))
    view, cited = change.view, {KGS.cites: sources}
    same = list(view.having(KGS.key, key))
    if dismissed := next((one for one in same if is_dismissed(view, one.iri)), None):
        iri, scopes, outcome = dismissed.iri, dismissed.scopes, "dismissed"
    elif known := next((one for one in same if one.scopes == scopes), None):
        iri, outcome = known.iri, "updated" if change.add(known.iri, cited, scopes) else "unchanged"
    else:
        properties = {RDF.type: KGS.Insight, KGS.text: request.text, KGS.trust: ASSERTED, KGS.key: key}
        iri, outcome = change.create("insights", {**properties, **cited}, scopes), "created"
    return InsightAdded(
        ref=view.iris.ref(iri),
        outcome=outcome,
        sources=list(map(view.iris.ref, view.describe(iri, scopes).nodes(KGS.cites))),
        scope=change.caller.label(scopes),
    )


def _source(change: Change, reach: Reach, ref: str) -> NamedNode:
    iri = reach.record(ref)
    if change.view.iris.collection(iri) in ("commits", "tombstones", "periods"):
        raise invalid(f"{change.view.iris.ref(iri)} states nothing. Cite a note, a fact or an entity.")
    return iri


class ListInsights(Listing):
    state: InsightState | None = optional("Only those in this state. Default: all but the dismissed.")


class InsightRow(Reply):
    ref: str
    text: str
    state: InsightState
    sources: list[str]
    rule: str | None = unless_empty()
    """The one by which `reflect` found it."""
    trust: str
    scope: ScopeLabel
    created_at: Time
    uses: int
    """How often it was among the caller's hits."""
    last_used: Time | None


class Insights(Answer):
    insights: list[InsightRow]
    counts: dict[str, int]
    """By state."""
    next_cursor: str | None


@operation(group="upkeep", effect=Effect.READ, positional=["state"])
def list_insights(call: Call, request: ListInsights) -> Insights:
    """List insights, newest first. One that recall has not returned for a while is demoted until it does."""
    [before] = read_cursor(request.cursor, 1) if request.cursor is not None else ["~"]
    with call.reading(request) as view:
        found = map(Aside, view.having(RDF.type, KGS.Insight))
        shown = (one for one in found if one.is_shown(view) or is_dismissed(view, one.iri))
        decay = Decay(call, view)
        rows = [_row(view, one, decay) for one in shown]
    states = [request.state] if request.state else ["hot", "demoted"]
    wanted = sorted(
        (one for one in rows if one.state in states and one.ref < before), key=lambda one: one.ref
    )
    page, counts = wanted[::-1][: request.limit], Counter(one.state for one in rows)
    return Insights(
        insights=page,
        counts={state: counts[state] for state in get_args(InsightState)},
        next_cursor=make_cursor(page[-1].ref) if len(wanted) > len(page) else None,
    )


def _row(view: View, insight: Aside, decay: Decay) -> InsightRow:
    uses, last_used = decay.uses(insight)
    is_hot = not decay.has_demoted(insight)
    return InsightRow(
        **_fields(view, insight),
        ref=view.iris.ref(insight.iri),
        state="dismissed" if is_dismissed(view, insight.iri) else "hot" if is_hot else "demoted",
        scope=view.caller.label(insight.scopes),
        created_at=recorded_at(view, insight.triples),
        uses=uses,
        last_used=last_used,
    )


def _fields(view: View, insight: Aside) -> dict[str, object]:
    return {
        "text": insight.text,
        "sources": list(map(view.iris.ref, insight.triples.nodes(KGS.cites))),
        "rule": insight.triples.text(KGS.foundBy),
        "trust": insight.triples.text(KGS.trust) or ASSERTED,
    }


class InsightRecord(Record):
    type: Literal["insight"] = "insight"
    text: str
    sources: list[str]
    rule: str | None
    trust: str
    ended_at: Time | None
    dismissed: bool


@record_type("insights")
def insight_record(view: View, iri: NamedNode, paging: Paging) -> InsightRecord:
    insight = Aside(view.descriptions(iri)[0])
    return InsightRecord(
        **common_fields(view, insight.triples),
        **_fields(view, insight),
        ended_at=None if insight.end == FOREVER else insight.end,
        dismissed=is_dismissed(view, iri),
    )
