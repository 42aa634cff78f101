"""Runs a caller's own SHACL, in a worker: a pattern or a recursive shape may never finish."""

from collections.abc import Iterable
from dataclasses import dataclass

from pyoxigraph import Literal, Quad, RdfFormat, parse

from kg.model.errors import invalid
from kg.ontology.axioms import Axioms
from kg.ontology.datatypes import read_as
from kg.ontology.evidence import Statement, statement_of
from kg.ontology.problems import Violation
from kg.ontology.shapes import datatypes_by_path


@dataclass(frozen=True)
class Case:
    shapes: str
    triples: str
    facts: str
    """Apart from the triples, since their values have only JSON's types."""


def as_n_triples(statements: Iterable[Statement]) -> str:
    return "".join(f"{subject} {predicate} {end} .\n" for subject, predicate, end in statements)


def check_case(case: Case) -> tuple[list[Violation], list[str]]:
    """The violations, and warnings."""
    from kg.ontology.shacl import Shapes

    quads = _read_shapes(case.shapes)
    shapes, wanted = Shapes.given(map(statement_of, quads)), datatypes_by_path(Axioms(quads))
    if not shapes.roots and not shapes.unenforced:
        raise invalid("shapes holds no shape with a target. Give one an sh:targetClass or the like.")
    data = _statements(case.triples)
    for subject, predicate, end in _statements(case.facts):
        typed = read_as(end, wanted.get(predicate, ())) if isinstance(end, Literal) else None
        data.append((subject, predicate, typed or end))
    return list(shapes.violations(data)), [f"Not checked: {one}." for one in shapes.unenforced[:20]]


def _read_shapes(text: str) -> list[Quad]:
    try:
        return list(parse(text.removeprefix("\ufeff"), RdfFormat.TURTLE))
    except SyntaxError as error:
        raise invalid(
            f"shapes is not Turtle: {error.msg}. Correct it, or import it and give its graph."
        ) from None


def _statements(n_triples: str) -> list[Statement]:
    return list(map(statement_of, parse(n_triples, RdfFormat.N_TRIPLES, lenient=True)))
