"""The annotations by which an edited export leads back to what it was made from."""

import hashlib
from collections.abc import Iterable

from pydantic import AwareDatetime, BaseModel, Field, ValidationError
from pyoxigraph import Literal, NamedNode

from kg.model.errors import invalid
from kg.model.refs import Iris
from kg.model.scopes import ScopeSet
from kg.model.terms import Namespace

EXPORT = Namespace("urn:kg:export#")
"""`stamp` stands on the ontology. `id` stands on each term, and stays with it when an editor renames it."""


class Stamp(BaseModel):
    store: str
    commit: int = Field(ge=0, lt=2**63)
    scopes: list[str]
    """A digest of each scope set that was read."""
    individuals: str | None = None
    """A digest of what it says of the memory's entities, if it has them."""
    at: AwareDatetime | None = None
    include_inactive: bool = False

    @classmethod
    def read(cls, literal: Literal) -> "Stamp":
        try:
            return cls.model_validate_json(literal.value)
        except ValidationError:
            raise invalid(
                f"The ontology's annotation {EXPORT.stamp} was changed, so its edits cannot be told from "
                "what has happened since. Put the annotation back, or edit a new export."
            ) from None

    @property
    def literal(self) -> Literal:
        return Literal(self.model_dump_json(exclude_defaults=True))


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()[:16]


def scope_digests(scope_sets: Iterable[ScopeSet]) -> dict[str, ScopeSet]:
    return {digest(scopes): scopes for scopes in scope_sets}


def term_id(iri: NamedNode) -> Literal:
    """It holds nothing of the name, so that replacing the name throughout the file leaves it alone."""
    return Literal(digest([iri.value]))


def ontology_iri(iris: Iris) -> NamedNode:
    """Protégé names a new term after the ontology, which puts it in the store's own namespace."""
    return NamedNode(iris.terms.removesuffix("#"))
