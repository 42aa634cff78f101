"""An operation on a ref acts wherever the record is described and the caller may write."""

from collections.abc import Iterable

from pyoxigraph import NamedNode

from kg.memory.entities import Entity, read_entity
from kg.memory.resolving import resolve, try_resolve, try_resolve_record
from kg.model.errors import invalid, not_found, quoted
from kg.model.refs import BARE_ID
from kg.model.scopes import EVERYTHING, Role, ScopeSet
from kg.operations.arguments import Write
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.view import View


class Reach:
    """Names are looked up as a read would. Refs also reach the caller's other projects."""

    def __init__(self, change: Change, request: Write) -> None:
        self._change = change
        self._narrowed_to = change.scopes if request.scope else None
        self._near = change.view
        change.see([EVERYTHING])

    def find(self, text: str, kind: str | None = None) -> NamedNode | None:
        """An entity by name, or any record by ref."""
        found = try_resolve(self._view_for(text), text, kind, self._narrowed_to)
        return found.iri if found else None

    def find_record(self, text: str, kind: str | None = None) -> NamedNode | None:
        found = try_resolve_record(self._view_for(text), text, kind, self._narrowed_to)
        return found.iri if found else None

    def _view_for(self, text: str) -> View:
        view = self._change.view
        return view if view.iris.from_ref(text) or BARE_ID.fullmatch(text) else self._near

    def record(self, text: str, kind: str | None = None) -> NamedNode:
        return self.find_record(text, kind) or resolve(self._near, text, kind).iri

    def entity(self, text: str, kind: str | None = None) -> Entity:
        iri = self.find(text, kind) or resolve(self._near, text, kind).iri
        if entity := read_entity(self._change.view, iri):
            return entity
        raise invalid(f"{self._change.view.iris.ref(iri)} is not an entity. Give an entity's name or ref.")

    @property
    def nearby(self) -> list[ScopeSet]:
        """The scope sets that an operation without a ref looks in."""
        return [self._narrowed_to] if self._narrowed_to else [one for one in self._near.scope_sets if one]

    def among(self, scope_sets: Iterable[ScopeSet]) -> list[ScopeSet]:
        """Those that it acts in. If there are some and the caller may write none, it is refused."""
        caller = self._change.caller
        chosen = [scopes for scopes in scope_sets if self._narrowed_to in (None, scopes)]
        writable = [scopes for scopes in chosen if caller.may(Role.EDITOR, scopes)]
        if chosen and not writable:
            caller.require(Role.EDITOR, chosen[0])
        return writable

    def descriptions(self, iri: NamedNode) -> list[Description]:
        found = {one.scopes: one for one in self._change.view.descriptions(iri)}
        return [found[scopes] for scopes in self.among(found)]

    def scope_sets(self, iri: NamedNode) -> list[ScopeSet]:
        """Where it is described. `self` and an imported resource may be nowhere yet, and start here."""
        view = self._change.view
        if not view.descriptions(iri):
            return [self._change.scopes]
        if found := self.descriptions(iri):
            return [one.scopes for one in found]
        scope = quoted(view.caller.label(self._change.scopes))
        raise not_found(f"{view.iris.ref(iri)} is not described in the scope {scope}. Leave scope out.")
