"""Erasure. Unlike a retraction it leaves only a tombstone, at every `as_of`."""

from collections.abc import Sized
from functools import partial

from pydantic import Field
from pyoxigraph import NamedNode

from kg.corrections.erasing import SWEEPS, Eraser
from kg.corrections.reach import Reach
from kg.corrections.tombstones import leave_tombstone
from kg.corrections.twins import twins_of
from kg.memory.asides import Aside, aside_type
from kg.memory.copies import copies_of, is_shared_description
from kg.memory.ending import holding_after
from kg.memory.entities import is_entity
from kg.memory.facts import as_fact
from kg.memory.resolving import unknown
from kg.memory.wording import name_of
from kg.model.errors import conflict, invalid
from kg.model.scopes import Role
from kg.model.terms import KGS, OWL, PROV
from kg.model.words import clipped
from kg.operations.arguments import (
    Name,
    Prose,
    Reply,
    ScopeLabel,
    TermName,
    Write,
    Written,
    optional,
    rare,
    required,
    unless_empty,
)
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.view import View

_REFS_SHOWN = 100
_NAME_CHARACTERS = 200
_UNLISTED = ("periods", "sources", None)


class Forget(Write):
    ref: Name = required("A name or a ref.")
    cascade: bool = optional("Also erase an entity's live facts.", False)
    reason: Prose | None = optional("Kept in the tombstone.")
    kind: TermName | None = rare("Picks among namesakes.")


class SharedCopy(Reply):
    ref: str
    scope: ScopeLabel


class Forgotten(Written):
    found: bool
    erased: list[str] = Field(default_factory=list)
    more_erased: int | None = unless_empty()
    remaining: list[str] = Field(default_factory=list)
    """Records that were remembered with it, may say the same, and stay."""
    more_remaining: int | None = unless_empty()
    shared_copies: list[SharedCopy] | None = unless_empty()
    """Copies that `share` made of what was erased. They stay, and each can be forgotten in its turn."""
    more_shared_copies: int | None = unless_empty()
    names: dict[str, str] | None = unless_empty()
    """With dry_run: each of those records in words, by ref. A real erasure repeats none of them."""


@operation(group="memory", effect=Effect.ERASE, listed=True)
def forget(change: Change, request: Forget) -> Forgotten:
    """Erase a record, and what rests on it alone, from every past too. To keep history, use retract."""
    reach, view, before = Reach(change, request), change.view, change.before
    if (iri := reach.find_record(request.ref, request.kind)) is None:
        change.warn(unknown(view, request.ref, request.kind).message)
        return Forgotten(found=False)
    _refuse_if_it_cannot_go(view, iri)
    described = reach.descriptions(iri)
    unshared = [one for one in described if not is_shared_description(one)]
    erasers = {one.scopes: Eraser(change, one.scopes) for one in unshared or described}
    for eraser in erasers.values():
        eraser.add(iri)
    if not request.cascade:
        _refuse_if_facts_are_live(view, iri, list(erasers.values()))
    companions = dict.fromkeys(one for eraser in erasers.values() for one in _companions(view, eraser))
    doomed = list(dict.fromkeys(one for eraser in erasers.values() for one in eraser.doomed))
    for scopes, eraser in erasers.items():
        eraser.finish()
        leave_tombstone(change, iri, request.reason, scopes, _other_refs(view, eraser) - {iri})
    doomed = list(dict.fromkeys([*doomed, *_erase_what_quotes_it(change)]))
    staying = [one for one in (iri, *sorted(companions, key=str)) if view.descriptions(one)]
    shared = copies_of(view, doomed)
    remaining, copies = staying[:_REFS_SHOWN], shared[:_REFS_SHOWN]
    listed = [*doomed[:_REFS_SHOWN], *remaining, *(one.iri for one in copies)]
    return Forgotten(
        found=bool(erasers),
        scope=change.caller.label(next(iter(erasers), change.scopes)),
        erased=list(map(view.iris.ref, doomed[:_REFS_SHOWN])),
        more_erased=_not_shown(doomed),
        remaining=list(map(view.iris.ref, remaining)),
        more_remaining=_not_shown(staying),
        shared_copies=[_shared_copy(view, one) for one in copies] or None,
        more_shared_copies=_not_shown(shared),
        names=_names(before, listed) or None if request.dry_run else None,
    )


def _erase_what_quotes_it(change: Change) -> list[NamedNode]:
    """Where the caller may not write, the commit does the same afterwards, and tells nobody."""
    known, collection = set(change.erasure.places), change.view.iris.collection
    for erase in SWEEPS:
        erase(change, partial(change.caller.may, Role.EDITOR))
    erased = (iri for _, iri in change.erasure.places - known if isinstance(iri, NamedNode))
    return sorted((iri for iri in erased if collection(iri) not in _UNLISTED), key=str)


def _not_shown(records: Sized) -> int | None:
    return max(0, len(records) - _REFS_SHOWN) or None


def _names(view: View, records: list[NamedNode]) -> dict[str, str]:
    found = (one for iri in records for one in view.descriptions(iri)[:1])
    return {view.iris.ref(one.iri): clipped(_name(view, one), _NAME_CHARACTERS) for one in found}


def _name(view: View, record: Description) -> str:
    text = Aside(record).text if aside_type(view, record) else ""
    return text or name_of(view, record.iri, record.scopes)


def _shared_copy(view: View, copy: Description) -> SharedCopy:
    return SharedCopy(ref=view.iris.ref(copy.iri), scope=view.caller.label(copy.scopes))


def _refuse_if_it_cannot_go(view: View, iri: NamedNode) -> None:
    if view.iris.collection(iri) == "revisions":
        raise invalid(f"{view.iris.ref(iri)} is one revision of a document. Forget the document.")
    if view.iris.collection(iri) in ("commits", "tombstones"):
        raise invalid(f"{view.iris.ref(iri)} is part of the audit trail. Forget the records themselves.")
    if view.imported(iri) and not view.iris.collection(iri):
        raise invalid(
            f"{iri.value} is described in a user graph, which is not made of records. "
            "sparql_update deletes its triples and keeps their history. "
            "forget_scope erases the user graphs of a scope, though not an ontology that has none."
        )


def _refuse_if_facts_are_live(view: View, iri: NamedNode, erasers: list[Eraser]) -> None:
    if not any(is_entity(eraser.doomed[iri]) for eraser in erasers):
        return
    facts = filter(None, (as_fact(one) for eraser in erasers for one in eraser.doomed.values()))
    if live := holding_after(view, facts, view.clocks.now):
        raise conflict(
            f"{view.iris.ref(iri)} has live facts ({len(live)}). Pass cascade to erase them with it.",
            facts=[view.iris.ref(fact.iri) for fact in live[:_REFS_SHOWN]],
        )


def _companions(view: View, eraser: Eraser) -> list[NamedNode]:
    """A note's entities, an entity's notes, the notes that a fact came from, and its twins."""
    facts = [fact for fact in map(as_fact, eraser.doomed.values()) if fact]
    free = [fact for fact in facts if fact.subject not in eraser.doomed and fact.object not in eraser.doomed]
    found = [twin.iri for twin in twins_of(view, free)]
    for record in eraser.doomed.values():
        found += record.nodes(KGS.mentions) + record.nodes(PROV.wasDerivedFrom)
        found += [note.iri for note in view.having(KGS.mentions, record.iri, record.scopes)]
        found += [one.iri for one in view.having(KGS.session, record.iri)]
    return found


def _other_refs(view: View, eraser: Eraser) -> set[NamedNode]:
    """Under which an older render may hold the same: in another store, or from before a merge."""
    erased = eraser.doomed.values()
    elsewhere = (view.iris.from_ref(ref) for one in erased for ref in one.texts(KGS.renderedAs))
    return {*filter(None, elsewhere), *(one.iri for one in erased if one.terms(OWL.sameAs))}
