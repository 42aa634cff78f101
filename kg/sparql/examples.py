"""The commented queries that ship with kg."""

from functools import cache
from itertools import takewhile

from kg.model.resources import resource_folder
from kg.operations.arguments import Reply


class ExampleQuery(Reply):
    name: str
    """Its first word is its topic."""
    description: str
    query: str


@cache
def example_queries() -> tuple[ExampleQuery, ...]:
    files = sorted((resource_folder("queries") / "examples").glob("*.rq"))
    return tuple(_example(file.stem, file.read_text(encoding="utf-8")) for file in files)


def _example(name: str, query: str) -> ExampleQuery:
    comment = takewhile(lambda line: line.startswith("#"), query.splitlines())
    return ExampleQuery(name=name, description=" ".join(line.lstrip("# ") for line in comment), query=query)
