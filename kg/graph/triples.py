"""Finding one triple wherever it stands: as a fact, in a user graph, on a record or in the vocabulary."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from pydantic import model_validator
from pyoxigraph import Literal, NamedNode, Quad

from kg.memory.facts import Fact
from kg.memory.merges import members
from kg.memory.paging import Pattern, page_of_facts
from kg.memory.predicates import predicate_named
from kg.memory.resolving import resolve_across_time, try_resolve
from kg.model import limits
from kg.model.refs import parse_iri
from kg.model.scopes import STORE_WIDE, ScopeSet
from kg.model.terms import FIXED_PREFIXES, RDF, Term
from kg.model.values import from_literal, to_literal
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Name, Request, Value, optional, required
from kg.storage.commits import Commit
from kg.storage.graphs import CORE
from kg.storage.view import View


class Triple(Request):
    subject: Name = required("A name, a ref or an IRI.")
    predicate: Name = required("A name or an IRI.")
    object: Name | None = optional("A name, a ref or an IRI.")
    value: Value = optional("Instead of object: a value.")

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, given: Any) -> Any:
        """As in a row that `sparql` gives."""
        if not isinstance(given, list) or len(given) != 3:
            return given
        subject, predicate, end = given
        return {
            "subject": subject,
            "predicate": predicate,
            "object" if isinstance(end, str) else "value": end,
        }

    @model_validator(mode="after")
    def _has_one_object(self) -> Self:
        if (self.object is None) == (self.value is None):
            raise ValueError("Give either object or value.")
        return self


@dataclass(frozen=True)
class Stored:
    quad: Quad
    scopes: ScopeSet
    commit: Commit | None
    """None if it is inferred, or in the vocabulary that ships with kg."""


def terms_of(view: View, triple: Triple) -> tuple[NamedNode, NamedNode, NamedNode | Literal]:
    subject = _node(view, triple.subject)
    predicate = (
        RDF.type
        if triple.predicate == "a"
        else _iri(triple.predicate) or predicate_named(view, triple.predicate)
    )
    end = (
        _node(view, triple.object, is_class=predicate == RDF.type)
        if triple.object
        else to_literal(triple.value)
    )
    return subject, predicate, end


def find_triple(
    view: View, subject: NamedNode, predicate: NamedNode, end: NamedNode | Literal
) -> tuple[list[Fact], list[Stored]]:
    """The facts that state it, and the places where it stands as a triple of its own."""
    page = page_of_facts(view, Pattern(subject, predicate, end), limits.PAGE_ITEMS)
    said = [Stored(*one) for one in view.log.said_about(members(view, subject))]
    said += [
        Stored(quad, STORE_WIDE, None) for quad in view.vocabulary_quads(subject) if quad.graph_name == CORE
    ]
    ends = members(view, end) if isinstance(end, NamedNode) else []
    stored = [
        one
        for one in said
        if one.quad.predicate == predicate and (one.quad.object in ends or _is_value(one.quad.object, end))
    ]
    return list({fact.iri: fact for fact, _ in page.facts}.values()), stored


def _is_value(term: Term, wanted: NamedNode | Literal) -> bool:
    """JSON cannot say a datatype or a language, so `7` is also `"07"^^xsd:int`, and `"Rome"` `"Rome"@en`."""
    if not isinstance(term, Literal) or not isinstance(wanted, Literal):
        return False
    if term.value == wanted.value:
        return True
    if type(number := from_literal(wanted)) in (int, float):
        with suppress(ValueError):
            return not term.language and bool(float(term.value) == number)
    return False


def _node(view: View, text: str, *, is_class: bool = False) -> NamedNode:
    vocabulary = vocabulary_of(view)
    term = vocabulary.kinds.find(text) or vocabulary.predicates.find(text)
    if term and is_class:
        return _iri(text) or term.iri  # An equivalent's IRI also finds the kind, but is another triple.
    if found := try_resolve(view, text):
        return found.iri
    return _iri(text) or (term.iri if term else resolve_across_time(view, text))


def _iri(text: str) -> NamedNode | None:
    """If `text` is one: in angle brackets, with a fixed prefix, or with a scheme that no name would have."""
    prefix, _, name = text.partition(":")
    if prefix in FIXED_PREFIXES:
        return parse_iri(FIXED_PREFIXES[prefix] + name)
    if (
        (text.startswith("<") and text.endswith(">"))
        or name.startswith("//")
        or prefix in ("urn", "mailto", "tag")
    ):
        return parse_iri(text.removeprefix("<").removesuffix(">"))
    return None
