"""Pinning words to the top of the brief, and correcting the words of a record."""

from typing import Literal

from pyoxigraph import NamedNode

from kg.corrections.reach import Reach
from kg.corrections.trust import RECALLED
from kg.memory import keys
from kg.memory.citing import write_beside
from kg.memory.pins import Pin, PinRow, correction_of, corrections_of, pin_row, read_pin
from kg.memory.records import Paging, Record, common_fields, record_type
from kg.memory.resolving import unknown
from kg.model.errors import invalid
from kg.model.scopes import EVERYTHING
from kg.model.terms import KGS, RDF, Term
from kg.operations.arguments import Name, Question, TermName, Write, Written, rare, required, unless_empty
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change
from kg.storage.view import View

_LISTING = "find with the type pin lists them."


class PinText(Write):
    text: Question = required("What every brief should begin with.")


class Pinned(Written):
    ref: str
    outcome: Literal["created", "unchanged"]
    corrects: str | None = unless_empty()


@operation(group="context", effect=Effect.WRITE)
def pin(change: Change, request: PinText) -> Pinned:
    """Put a text at the top of every brief, until it is unpinned."""
    ref, key = change.view.iris.ref, _key(request.text)
    for known in map(Pin, change.view.having(KGS.key, key, change.scopes)):
        if not known.is_retired:
            return Pinned(ref=ref(known.iri), outcome="unchanged")
    iri = change.create("pins", {RDF.type: KGS.Pin, KGS.text: request.text, KGS.key: key}, change.scopes)
    return Pinned(ref=ref(iri), outcome="created")


def _key(text: str) -> Term:
    return keys.key("pin", *text.split())


class Correct(Write):
    ref: Name = required("The note, fact, entity, pin or other item that is worded wrongly.")
    text: Question = required("What to show in its place.")
    kind: TermName | None = rare("Picks among namesakes.")


@operation(group="context", effect=Effect.WRITE)
def correct(change: Change, request: Correct) -> Pinned:
    """Show other words in place of an item, in the brief and in recall. The latest correction wins."""
    reach = Reach(change, request)
    item = _item(change.view, reach.record(request.ref, request.kind))
    if not request.scope and change.scopes not in (homes := reach.scope_sets(item)):
        change.write_to(homes[0])
        change.see([EVERYTHING])
    scopes = write_beside(change, [item])
    latest, outcome = correction_of(change.view, item), "unchanged"
    if latest and (latest.text, latest.scopes) == (request.text, scopes):
        iri = latest.iri
    else:
        about = {KGS.corrects: item, KGS.cites: item, KGS.key: keys.correcting(item)}
        iri, outcome = (
            change.create("pins", {RDF.type: KGS.Pin, KGS.text: request.text, **about}, scopes),
            "created",
        )
    ref = change.view.iris.ref
    return Pinned(ref=ref(iri), outcome=outcome, corrects=ref(item), scope=change.caller.label(scopes))


def _item(view: View, iri: NamedNode) -> NamedNode:
    """To correct a correction is to correct its item again."""
    if view.iris.collection(iri) not in RECALLED:
        raise invalid(
            f"{view.iris.ref(iri)} is shown neither in the brief nor in recall, so it cannot be corrected. "
            "Give the ref of one of their items."
        )
    return (given.corrects if (given := read_pin(view, iri)) else None) or iri


class Unpin(Write):
    ref: Name = required(
        "A pin, its text or a correction; or a corrected item, to retire all its corrections."
    )


class Unpinned(Written):
    ref: str
    outcome: Literal["retired", "unchanged"]
    retired: list[str]


@operation(group="context", effect=Effect.WRITE)
def unpin(change: Change, request: Unpin) -> Unpinned:
    """Retire a pin or a correction. Its history stays."""
    reach = Reach(change, request)
    view, (iri, pins) = change.view, _pins_meant(change.view, reach, request.ref)
    writable = reach.among(one.scopes for one in pins)
    live = [one for one in pins if one.scopes in writable and not one.is_retired]
    for one in live:
        change.add(one.iri, {KGS.endedAt: change.commit.time}, one.scopes)
    return Unpinned(
        ref=view.iris.ref(iri),
        outcome="retired" if live else "unchanged",
        retired=[view.iris.ref(one.iri) for one in live],
        scope=change.caller.label((live or pins)[0].scopes),
    )


def _pins_meant(view: View, reach: Reach, text: str) -> tuple[NamedNode, list[Pin]]:
    """A brief shows a pin's words and not its ref, so those serve too."""
    if saying := [Pin(one) for scopes in reach.nearby for one in view.having(KGS.key, _key(text), scopes)]:
        saying.sort(key=lambda one: one.is_retired)
        return saying[0].iri, saying
    if (iri := reach.find(text)) is None:
        raise unknown(view.within(reach.nearby), text, advice=f"Nor is that a pin's text. {_LISTING}")
    if pins := [given] if (given := read_pin(view, iri)) else corrections_of(view, iri):
        return iri, pins
    raise invalid(
        f"{view.iris.ref(iri)} is no pin and has no correction. {_LISTING} "
        "A document is unpinned with write_document."
    )


class PinRecord(PinRow, Record):
    pass


@record_type("pins")
def pin_record(view: View, iri: NamedNode, paging: Paging) -> PinRecord:
    found = Pin(view.descriptions(iri)[0])
    return PinRecord(**dict(pin_row(view, found)) | common_fields(view, found.triples))
