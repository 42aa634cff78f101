"""Summaries made by rule, as hits. They are in no index, so they are found through their entities."""

from collections.abc import Sequence

from pyoxigraph import NamedNode

from kg.recall.hits import Hit
from kg.storage.periods import ASSERTED
from kg.storage.view import View
from kg.upkeep.summaries.by_rule import community_in_words, entity_in_words, kind_in_words
from kg.upkeep.summaries.census import Census
from kg.upkeep.summaries.communities import find_communities
from kg.upkeep.summaries.records import standing_summaries


def summaries_around(view: View, entities: Sequence[Hit]) -> list[Hit]:
    """Of each entity, its community and its kind, unless an agent wrote one. A hit's ref is its subject's."""
    if not entities:
        return []
    census, written = Census(view), standing_summaries(view)
    communities = find_communities(census, written)
    community_of = {member: iri for iri, members in communities.items() for member in members}
    hits: dict[NamedNode, Hit] = {}

    def add(subject: NamedNode, title: str, text: str, members: Sequence[NamedNode], score: float) -> None:
        hits[subject] = Hit(
            ref=view.iris.ref(subject),
            type="summary",
            title=title,
            text=text,
            score=score,
            scope=view.caller.label(census.scopes(members)),
            trust=ASSERTED,
            source="rule",
        )

    def is_wanted(subject: NamedNode) -> bool:
        return subject not in written and subject not in hits

    for found in entities:
        if (entity := view.iris.from_ref(found.ref) or NamedNode(found.ref)) not in census.kinds:
            continue
        if is_wanted(entity) and found.trust == ASSERTED and not found.corrected_by:
            add(entity, census.name(entity), entity_in_words(census, entity), [entity], found.score)
        if (community := community_of.get(entity)) and is_wanted(community):
            members = communities[community]
            add(community, census.title(members), community_in_words(census, members), members, found.score)
        for kind in filter(is_wanted, census.kinds[entity]):
            members = census.by_kind[kind]
            add(kind, census.vocabulary.name(kind), kind_in_words(census, members), members, found.score)
    return list(hits.values())
