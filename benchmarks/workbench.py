"""The workbench's views in Chromium on the larger store, from the address to the last part loaded"""

import time
from collections.abc import Iterator
from types import SimpleNamespace
from urllib.parse import quote

from benchmarks import made_up
from benchmarks.fact_store import SIZES, fact_store
from benchmarks.figures import Figure
from benchmarks.servers import announced_server
from tests.support.browser import Visit, chromium


def measure() -> Iterator[Figure]:
    [question] = made_up.questions(SIZES[1], 1)
    views = {
        "the start page, first after a start": "search",
        "the start page under as_of": "search?as_of=commits/50",
        "a search": f"search?q={quote(question.text)}",
        "an entity": quote(question.subject),
        "an entity that many point to": quote(next(made_up.payloads())["facts"][0]["object"]),
        "SPARQL": "sparql",
        "the ontology": "ontology",
        "the validation report": "ontology?tab=validation",
        "the duplicates": "review",
        "status": "status",
    }
    with (
        fact_store(SIZES[1]) as directory,
        announced_server(directory) as (url, _),
        chromium() as browser,
        Visit(browser, SimpleNamespace(url=url)) as visit,  # It ends the run if a request failed.
    ):
        for name, place in views.items():
            started = time.perf_counter()
            visit.open(place)
            yield Figure(name, time.perf_counter() - started, "s")
