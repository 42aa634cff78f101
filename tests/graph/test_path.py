import random

from kg.model import limits
from tests.support.facts import entities, fact, say


def distances(links, start):
    found, waiting = {start: 0}, [start]
    for node in waiting:
        for other in (b if a == node else a for a, b in links if node in (a, b)):
            if other not in found:
                found[other] = found[node] + 1
                waiting.append(other)
    return found


def link_all(memory, links, more=()):
    names = dict.fromkeys([*more, *(name for link in links for name in link)], "Concept")
    memory.remember(entities=entities(**names), facts=[fact(a, "depends_on", b) for a, b in links])


def test_every_chain_in_a_random_graph_is_a_shortest_one(memory):
    chance, names = random.Random(3), [f"N{number}" for number in range(30)]
    links = {tuple(chance.sample(names, 2)) for _ in range(34)}
    link_all(memory, sorted(links), names)

    for start in names[:6]:
        expected = distances(links, start)
        for end in names:
            chain = memory.path(start=start, end=end)
            assert (chain["found"], chain["hops"]) == (end in expected, expected.get(end))
            stops = [one["name"] for one in chain["entities"]]
            assert not stops or (stops[0], stops[-1]) == (start, end)
            for index, link in enumerate(chain["facts"]):
                ends = link["subject"]["name"], link["object"]["name"]
                assert ends in links and set(ends) == set(stops[index : index + 2])


def test_a_chain_holds_only_while_each_of_its_facts_does(memory):
    say(memory, "A", "depends_on", "B", "2020", "2022")
    say(memory, "B", "part_of", "C", "2021")

    assert [memory.path(start="A", end="C", at=year)["found"] for year in ("2020", "2021", "2022")] == [
        False,
        True,
        False,
    ]
    assert not memory.path(start="A", end="C", at="2021", predicates=["part_of"])["found"]


def test_a_hub_at_one_end_does_not_use_up_the_search_but_two_do(memory, monkeypatch):
    spokes = [(hub, f"{hub} spoke {number}") for hub in ("Left", "Right") for number in range(100)]
    link_all(memory, [*spokes, ("Left", "Near"), ("Near", "Far")])
    monkeypatch.setattr(limits, "PATH_LINKS", 40)

    assert memory.path(start="Left", end="Far")["hops"] == 2
    gave_up = memory.path(start="Left", end="Right")
    assert (gave_up["found"], gave_up["truncated"]) == (False, True)
    assert "gave up" in gave_up["warnings"][0]
