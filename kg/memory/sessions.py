"""An agent's session: finding the one that a name or a ref means, and starting one."""

from datetime import datetime

from pyoxigraph import NamedNode

from kg.memory import keys
from kg.memory.lineage import recorded_at
from kg.model.errors import did_you_mean, invalid, not_found, quoted
from kg.model.names import near_names
from kg.model.refs import BARE_ID
from kg.model.terms import KGS, PROV, RDF, RDFS
from kg.storage.change import Change
from kg.storage.description import Described, Description
from kg.storage.view import View

STANDING = keys.key("standing")
"""On each rule, preference and lesson that a session leaves, so that no session need be read to find them."""


class Session(Described):
    """Its parts point at it and it only counts them, so it stays small however long it runs."""

    @property
    def name(self) -> str:
        return self.triples.text(RDFS.label) or ""

    @property
    def turn_count(self) -> int:
        return self.triples.value(KGS.turnCount) or 0

    @property
    def step_count(self) -> int:
        return self.triples.value(KGS.stepCount) or 0

    @property
    def outcome(self) -> str | None:
        return self.triples.text(KGS.outcome)

    @property
    def ended_at(self) -> datetime | None:
        return self.triples.time(KGS.endedAt)

    def is_callers(self, view: View) -> bool:
        commit = view.describe(self.triples.required_node(PROV.wasGeneratedBy), self.scopes)
        return commit.node(PROV.wasAssociatedWith) in (None, view.iris.agent(view.caller.user))


def read_session(view: View, iri: NamedNode) -> Session | None:
    found = view.descriptions(iri) if view.iris.collection(iri) == "sessions" else []
    return Session(found[0]) if found else None


def session_name(view: View, record: Description) -> str | None:
    """Of the one that it is a part of, or the latest visible one that it was remembered in."""
    iris = (*reversed(record.nodes(KGS.session)), *record.nodes(PROV.wasDerivedFrom))
    return next((session.name for iri in iris if (session := read_session(view, iri))), None)


def find_session(view: View, text: str) -> Session | None:
    """Of namesakes, the one where the caller writes by default, else their own, else the latest."""
    default = view.caller.write_scopes(None)
    return _located(view, text) or max(
        _named(view, text),
        key=lambda one: (one.scopes == default, one.is_callers(view), recorded_at(view, one.triples)),
        default=None,
    )


def known_session(view: View, text: str) -> Session:
    if session := find_session(view, text):
        return session
    names = (Session(one).name for one in view.having(RDF.type, KGS.Session))
    raise not_found(
        f"There is no session {quoted(text)} in the scopes being read."
        f"{did_you_mean(near_names(text[:100], names))} list_sessions names them all."
    )


def session_to_write(change: Change, text: str, *, only_here: bool = False) -> Session | None:
    """A name never leads to another user's session in other scopes, where private words would be shared."""
    view = change.view
    if session := _located(view, text):
        return session
    if (iri := view.iris.from_ref(text)) and view.iris.collection(iri) == "sessions":
        return known_session(view, text)
    named = _named(view, text)
    here = [one for one in named if one.scopes == change.scopes]
    elsewhere = [] if only_here else [one for one in named if one.is_callers(view)]
    if not here and len(elsewhere) > 1:
        refs = ", ".join(view.iris.ref(one.iri) for one in elsewhere[:10])
        raise invalid(f"{quoted(text)} names sessions in several scopes: {refs}. Give the ref, or a scope.")
    return next(iter(here or elsewhere), None)


def start_session(change: Change, name: str | None) -> Session:
    """One without a name is called by its ref."""
    iri = change.create("sessions", {RDF.type: KGS.Session}, change.scopes)
    name = name or change.view.iris.ref(iri)
    change.add(iri, {RDFS.label: name, KGS.key: keys.key("session", name)}, change.scopes)
    return Session(change.view.describe(iri, change.scopes))


def _located(view: View, text: str) -> Session | None:
    iri = view.iris.record("sessions", text.upper()) if BARE_ID.fullmatch(text) else view.iris.from_ref(text)
    return read_session(view, iri) if iri else None


def _named(view: View, name: str) -> list[Session]:
    return [Session(one) for one in view.having(KGS.key, keys.key("session", name))]
