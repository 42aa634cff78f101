from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from kg.model import limits
from kg.model.chains import NO_WAY, Chains, least
from tests.support.examples import examples

NODES = [NamedNode(f"urn:n{number}") for number in range(6)]
READERS = list(map(frozenset, ["", "a", "b", "ab"]))
PAIRS = list(product(NODES, NODES))
WAYS = st.lists(st.sampled_from(READERS), max_size=2).map(least)
CHANGES = st.lists(st.dictionaries(st.sampled_from(PAIRS), WAYS, max_size=4), max_size=12)


def closure_seen_by(reader, links):
    found = {pair for pair, ways in links.items() if any(way <= reader for way in ways)}
    for middle in NODES:
        found |= {(start, end) for start, end in PAIRS if {(start, middle), (middle, end)} <= found}
    return found


@pytest.mark.parametrize("limit", [limits.TRANSITIVE_PAIRS, 8])
@examples(50)
@given(changes=CHANGES)
def test_after_any_changes_the_closure_is_whole_or_absent_and_says_what_changed(limit, changes):
    chains, links, told = Chains(limit), {}, {}
    for change in changes:
        links |= change
        told |= {pair: chains.ways(*pair) for pair in chains.update(change)}
        seen = {reader: closure_seen_by(reader, links) for reader in READERS}
        implied = len(seen[READERS[-1]]) - sum(map(bool, links.values()))
        assert chains.is_too_large == (implied > limit)
        for pair in PAIRS:
            expected = NO_WAY if implied > limit else least(one for one in READERS if pair in seen[one])
            assert chains.ways(*pair) == told.get(pair, NO_WAY) == expected
