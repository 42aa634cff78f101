"""The whole of memory on one page."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal

from pyoxigraph import NamedNode

from kg.model.words import one_line
from kg.operations.arguments import Answer, Limit, Read, Reply, optional, unless_empty
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.upkeep.summaries.by_rule import community_in_words, entity_in_words, kind_in_words
from kg.upkeep.summaries.census import Census
from kg.upkeep.summaries.communities import find_communities
from kg.upkeep.summaries.projects import ProjectRow, project_row, projects_in
from kg.upkeep.summaries.records import Summary, standing_summaries
from kg.upkeep.summaries.staleness import Gauge

_SUMMARY_CHARACTERS = 1_000
_MEMBERS_SHOWN = 10


class GetOverview(Read):
    limit: Limit = optional("Most items in each list.", 20)


class Summarised(Reply):
    ref: str
    """What `set_summary` takes."""
    name: str
    summary: str
    summary_by: Literal["agent", "rule"]
    summary_ref: str | None = unless_empty()
    """Of an agent's summary. `get` gives a long one whole."""
    stale: bool
    staleness: float
    """The share of what is said of it that has changed since the summary was written."""


class KindOverview(Summarised):
    count: int


class CommunityOverview(Summarised):
    size: int
    members: list[str]
    """The names of the best connected."""


class EntityOverview(Summarised):
    kind: str | None
    links: int


class OverviewTotals(Reply):
    entities: int
    links: int
    kinds: int
    communities: int
    projects: int


class Overview(Answer):
    totals: OverviewTotals
    kinds: list[KindOverview]
    communities: list[CommunityOverview]
    key_entities: list[EntityOverview]
    projects: list[ProjectRow]


@operation(group="upkeep", effect=Effect.READ)
def overview(call: Call, request: GetOverview) -> Overview:
    """See what memory holds: a summary of each kind, community and key entity, and the projects.

    Give set_summary the ref of any whose summary is stale or made by rule.
    """
    with call.reading(request) as view:
        census, summaries = Census(view), standing_summaries(view)
    communities, projects = find_communities(census, summaries), projects_in(census)
    rows, limit, by_kind = _Rows(census, summaries), request.limit, census.by_kind
    kinds = sorted(by_kind, key=lambda kind: (-len(by_kind[kind]), kind.value))
    summarised = census.foremost((one for one in summaries if one in census.kinds), limit)
    key_entities = list(dict.fromkeys([*summarised, *census.foremost(census.kinds, limit)]))[:limit]
    return Overview(
        totals=OverviewTotals(
            entities=len(census.kinds),
            links=len(census.links),
            kinds=len(kinds),
            communities=len(communities),
            projects=len(projects),
        ),
        kinds=list(map(rows.kind, kinds[:limit])),
        communities=[rows.community(iri, communities[iri]) for iri in list(communities)[:limit]],
        key_entities=list(map(rows.entity, census.foremost(key_entities, limit))),
        projects=[project_row(census, one) for one in census.foremost(projects, limit)],
    )


class _Rows:
    def __init__(self, census: Census, summaries: Mapping[NamedNode, Summary]) -> None:
        self._census, self._summaries, self._gauge = census, summaries, Gauge(census)

    def kind(self, iri: NamedNode) -> KindOverview:
        census, entities = self._census, self._census.by_kind[iri]
        return KindOverview(
            **self._summarised(iri, partial(kind_in_words, census, entities)),
            name=census.vocabulary.name(iri),
            count=len(entities),
        )

    def community(self, iri: NamedNode, members: Sequence[NamedNode]) -> CommunityOverview:
        census = self._census
        foremost = census.foremost(members, _MEMBERS_SHOWN)
        return CommunityOverview(
            **self._summarised(iri, partial(community_in_words, census, members)),
            name=census.title(foremost),
            size=len(members),
            members=list(map(census.name, foremost)),
        )

    def entity(self, iri: NamedNode) -> EntityOverview:
        census = self._census
        return EntityOverview(
            **self._summarised(iri, partial(entity_in_words, census, iri)),
            name=census.name(iri),
            kind=min(map(census.vocabulary.name, census.kinds[iri]), default=None),
            links=census.degrees[iri],
        )

    def _summarised(self, iri: NamedNode, by_rule: Callable[[], str]) -> dict[str, object]:
        ref, written = self._census.iris.ref, self._summaries.get(iri)
        staleness = self._gauge.staleness(iri, written) if written else 0.0
        return {
            "ref": ref(iri),
            "summary": one_line(written.text, _SUMMARY_CHARACTERS) if written else by_rule(),
            "summary_by": "agent" if written else "rule",
            "summary_ref": ref(written.iri) if written else None,
            "stale": staleness > 0,
            "staleness": staleness,
        }
