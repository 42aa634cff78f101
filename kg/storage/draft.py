"""A change's quads before they are committed, arranged so that the change can read them back."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from pyoxigraph import NamedNode

from kg.model.scopes import ScopeSet
from kg.model.terms import Term
from kg.storage.delta import Delta
from kg.storage.description import Description
from kg.storage.graphs import UserGraph

Record = tuple[NamedNode, ScopeSet]


class Draft:
    def __init__(self) -> None:
        self.delta = Delta()
        self.vocabulary = Delta()
        self.user_edits: defaultdict[UserGraph, Delta] = defaultdict(Delta)
        self.moved_terms: dict[NamedNode, NamedNode | None] = {}
        """Kinds and predicates whose data is to go to another term, or with None to be removed."""
        self.built_from_vocabulary: dict[Callable[..., Any], tuple[int, Any]] = {}
        self.descriptions: dict[Record, Description] = {}
        self.pointing_at: defaultdict[tuple[NamedNode, Term], dict[Record, None]] = defaultdict(dict)

    def edit(self, description: Description, edit: Delta) -> None:
        """`edit` adds only what the description lacks, and removes only what it has."""
        record = description.iri, description.scopes
        self.descriptions[record] = description.after(edit)
        self.include(edit)
        for quad in edit.added:
            self.pointing_at[quad.predicate, quad.object][record] = None

    def include(self, edit: Delta) -> None:
        """A quad that is added and then removed leaves no trace, so the journal can be undone exactly."""
        for quads, same, opposite in (
            (edit.removed, self.delta.removed, self.delta.added),
            (edit.added, self.delta.added, self.delta.removed),
        ):
            if not opposite:  # Copying a dict hashes nothing again.
                same.update(quads)
                continue
            for quad in quads:
                if quad in opposite:
                    del opposite[quad]
                else:
                    same[quad] = None
