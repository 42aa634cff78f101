"""The operations that bring memories in."""

from typing import Annotated

from pydantic import Field

from kg.memory.anchors import Anchors, Digests
from kg.memory.payloads import Payload
from kg.memory.predicates import Predicates
from kg.memory.writer import Writer, blaming
from kg.memory.written import PayloadWritten
from kg.model import limits
from kg.model.errors import too_large
from kg.operations.arguments import ScopeLabel, ScopeNames, Write, Written, rare, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change


class Remember(Payload, Write):
    pass


class Remembered(PayloadWritten, Written):
    pass


class Item(Payload):
    scope: ScopeNames | None = rare("Default: the batch's.")


class RememberBatch(Write):
    items: Annotated[list[Item], Field(min_length=1, max_length=limits.LIST_ITEMS)] = required(
        "Payloads as remember takes them. A later one can name an earlier one's entities."
    )


class ItemWritten(PayloadWritten):
    scope: ScopeLabel


class BatchRemembered(Written):
    items: list[ItemWritten]


def _hash_anchors(call: Call, payload: Payload) -> Digests | None:
    if not payload.anchors:
        return None if payload.anchors is None else {}
    vault = call.services.vault.folders(call.caller)
    return Anchors(call.services.settings, payload.anchor_root, vault).digests(payload.anchors)


def _hash_all_anchors(call: Call, request: RememberBatch) -> list[Digests | None]:
    return [_hash_anchors(call, item) for item in request.items]


@operation(group="memory", effect=Effect.WRITE, listed=True, positional=["text"], prepare=_hash_anchors)
def remember(change: Change, request: Remember, anchors: Digests | None) -> Remembered:
    """Store a note, entities and facts in one commit. A single-valued fact ends the former value."""
    _refuse_if_too_many(request.records)
    return Remembered(**dict(Writer(change, request).write(anchors)))


@operation(group="memory", effect=Effect.WRITE, prepare=_hash_all_anchors)
def remember_batch(change: Change, request: RememberBatch, anchors: list[Digests | None]) -> BatchRemembered:
    """Store up to 1,000 remember payloads in one commit, all or nothing."""
    _refuse_if_too_many(sum(item.records for item in request.items))
    predicates, default, items = Predicates(change), change.scopes, []
    for index, item in enumerate(request.items):
        with blaming(f"items[{index}]"):
            change.write_to(change.caller.write_scopes(item.scope) if item.scope else default)
            written = Writer(change, item, predicates).write(anchors[index])
        items.append(ItemWritten(**dict(written), scope=change.caller.label(change.scopes)))
    return BatchRemembered(items=items)


def _refuse_if_too_many(records: int) -> None:
    if records > limits.BATCH_RECORDS:
        raise too_large(
            f"This holds {records} notes, entities and facts, and one commit takes {limits.BATCH_RECORDS}. "
            "Send it in parts.",
            limit=limits.BATCH_RECORDS,
        )
