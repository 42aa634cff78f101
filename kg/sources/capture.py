"""Keeping what an agent has read in another system. Nothing is fetched."""

from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from kg.corrections.references import Uri
from kg.model.errors import did_you_mean, invalid, quoted
from kg.model.names import near_names, snake_case
from kg.model.terms import KGS
from kg.model.times import format_time
from kg.operations.arguments import Name, TermName, Text, Time, Written, optional, rare, required
from kg.operations.declaration import Effect, operation
from kg.sources.destination import OutsideWrite
from kg.sources.items import Item, digest
from kg.sources.ledger import Ledger
from kg.storage.change import Change
from kg.storage.periods import PROPOSED

SHELF_LIVES = {
    "notion": timedelta(days=7),
    "linear": timedelta(days=1),
    "drive": timedelta(days=7),
    "github": timedelta(days=1),
    "granola": timedelta(days=30),
}
_FLEETING = {"mail", "email", "gmail", "outlook", "calendar", "gcal", "chat", "slack", "teams", "discord"}


def _with_shelf_life(text: str) -> str:
    if (name := text.lower()) in SHELF_LIVES:
        return name
    if _FLEETING.intersection([name, *snake_case(text).split("_")]):
        raise ValueError(
            "Mail, calendars and chat age too fast to be captured. Read them where they are, "
            "and remember what will last."
        )
    raise ValueError(
        f"There is no connector {quoted(text)}.{did_you_mean(near_names(name, SHELF_LIVES))} "
        f"capture takes {', '.join(SHELF_LIVES)}; reference keeps any other URI."
    )


def _unless_blank(value: object) -> object:
    """There is nothing to say of a deleted item."""
    return None if isinstance(value, str) and not value.strip() else value


class Capture(OutsideWrite):
    uri: Uri = required("Where the item lives, with its scheme.")
    connector: Annotated[TermName, AfterValidator(_with_shelf_life)] = required(f"{', '.join(SHELF_LIVES)}.")
    summary: Annotated[Text | None, BeforeValidator(_unless_blank)] = optional(
        "What it says. Needed unless state withdraws it."
    )
    content_hash: Name | None = optional("Any digest or version of it. Default: the summary's SHA-256.")
    state: Literal["active", "deleted", "access_revoked"] = optional("The last two withdraw it.", "active")
    title: Name | None = rare("What it is called.")
    fetched_at: Time | None = rare("When it was read. Default: now.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.state == "active" and self.summary is None:
            raise ValueError("The argument summary is missing. Say what the item holds.")
        return self


class Captured(Written):
    ref: str | None = None
    """Its note; None if there was nothing to withdraw."""
    outcome: Literal["created", "unchanged", "refreshed", "updated", "withdrawn"]
    trust: str = PROPOSED
    fresh_until: Time | None = None
    superseded: list[str] = Field(default_factory=list)


@operation(group="sources", effect=Effect.WRITE, positional=["uri", "connector", "summary"])
def capture(change: Change, request: Capture) -> Captured:
    """Keep where an item of another system lives and what it says, as proposed and with a shelf life."""
    change.write_to(request.destination(change.caller))
    ledger = Ledger(request.connector, None, change.scopes)
    if request.state == "active":
        reply = _keep(change, ledger, request)
    elif notes := ledger.withdraw(change, request.uri, request.state):
        reply = Captured(ref=max(change.view.iris.ref(note.iri) for note in notes), outcome="withdrawn")
    else:
        reply = Captured(outcome="unchanged")
    reply.scope = change.caller.label(change.scopes)
    return reply


def _keep(change: Change, ledger: Ledger, request: Capture) -> Captured:
    view, now, summary = change.view, change.commit.time, request.summary or ""
    if (fetched_at := request.fetched_at or now) > now + timedelta(minutes=5):
        raise invalid(f"fetched_at lies ahead: it is now {format_time(now)}. Give when the item was read.")
    content_hash = request.content_hash or digest(summary)
    item = Item(request.uri, request.uri, summary, content_hash, url=request.uri, title=request.title)
    standing, superseded = ledger.standing(view, item), []
    if standing != "unchanged":
        superseded = list(map(view.iris.ref, ledger.keep(change, item).superseded))
    source = ledger.source(view, item.id)
    assert source is not None
    note = ledger.notes(view, [source])[0]
    reply = Captured(
        ref=view.iris.ref(note.iri),
        outcome="unchanged",
        trust=note.trust,
        fresh_until=source.time(KGS.freshUntil),
        superseded=superseded,
    )
    if reply.fresh_until is None or reply.fresh_until <= fetched_at:
        reply.fresh_until = fetched_at + SHELF_LIVES[request.connector]
        reply.outcome = (
            "refreshed" if standing == "unchanged" else "updated" if standing == "changed" else "created"
        )
        change.set(source.iri, {KGS.fetchedAt: fetched_at, KGS.freshUntil: reply.fresh_until}, change.scopes)
    return reply
