"""What mem0's `get_all` returns, in its library and its hosted forms, and OpenMemory's export."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from kg.importers.json_records import Record, records_in
from kg.importers.steps import NoteStep, Plan, RelationStep, Thing
from kg.model.errors import KgError, quoted
from kg.model.times import parse_time
from kg.model.values import canonical_json

_ID = "mem0_id"
_TEXT = ("memory", "content", "text", "data")
_CREATED = ("created_at", "createdAt")
_DERIVED = ("hash", "score", "structured_attributes", "embedding")
"""mem0 computes these from the rest."""
_OWN_PLACE = ("id", "metadata", *_CREATED, *_DERIVED)
_LATEST_IN_SECONDS = 10**11


def read_mem0(content: bytes) -> Plan:
    plan, notes, relations = Plan(), dict[object, list[NoteStep]](), list[RelationStep]()
    for record in records_in(content, ("results", "memories", "relations"), plan.warnings):
        key = next((key for key in _TEXT if key in record.fields), None)
        if "relationship" in record.fields and key is None:
            relations.append(_relation(record))
        elif key is None:
            raise record.refusal("it has no memory field, as each item that mem0's get_all returns does")
        elif record.name("state") == "deleted":
            plan.skip(record.place, "It is marked as deleted.")
        elif not str(record.fields[key] or "").strip():
            plan.skip(record.place, "Its text is empty.")
        else:
            note = _note(record, key)
            said = note.payload
            notes.setdefault((said.text, said.author, said.conversation, said.observed_at), []).append(note)
    plan.steps = [*(_as_one(equals, plan) for equals in notes.values()), *relations]
    return plan


def _note(record: Record, text_key: str) -> NoteStep:
    created, expires = _time(record, *_CREATED), _time(record, "expiration_date")
    payload = record.payload(
        text=record.fields[text_key],
        author=record.name("user_id", "userId", "actor_id", "agent_id", "agentId"),
        conversation=record.name("run_id", "runId", "session_id"),
        observed_at=created,
        expires_at=None if created and expires and expires <= created else expires,
        metadata=_metadata(record, text_key),
    )
    return NoteStep(record.place, payload, id_field=_ID)


def _metadata(record: Record, text_key: str) -> dict[str, Any]:
    """The user's own keys stay as they are, and mem0's fields go beside them."""
    own = record.fields.get("metadata") or {}
    metadata = dict(own) if isinstance(own, dict) else {"metadata": own}
    for key, value in {**record.fields, _ID: record.name("id")}.items():
        if key not in (text_key, *_OWN_PLACE) and value not in (None, "", [], {}):
            metadata[key if metadata.get(key, value) == value else f"mem0_{key}"] = value
    return metadata


def _time(record: Record, *keys: str) -> datetime | None:
    if (text := record.name(*keys)) is None:
        return None
    with suppress(KgError):
        return parse_time(text)
    with suppress(ValueError, OverflowError, OSError):
        seconds = float(text)
        return datetime.fromtimestamp(seconds if seconds < _LATEST_IN_SECONDS else seconds / 1000, UTC)
    raise record.refusal(f"its {keys[0]}, {quoted(text)}, is neither an ISO 8601 nor a Unix time")


def _as_one(equals: Sequence[NoteStep], plan: Plan) -> NoteStep:
    """kg holds them as one note, so that note lists each value where their metadata differs."""
    first, *others = equals
    if not others:
        return first
    plan.warnings += (
        f"The memory at {one.place} repeats {first.place}, so they are one note." for one in others
    )
    values: dict[str, dict[str, Any]] = {}
    for key, value in (pair for one in equals for pair in (one.payload.metadata or {}).items()):
        values.setdefault(key, {})[canonical_json(value)] = value
    listed = {key: list(some.values()) for key, some in values.items()}
    merged = {key: some if len(some) > 1 else some[0] for key, some in listed.items()}
    return replace(first, payload=first.payload.model_copy(update={"metadata": merged}))


def _relation(record: Record) -> RelationStep:
    subject = Thing(record.required_name("source"), record.name("source_type"))
    end = Thing(record.required_name("target", "destination"), record.name("target_type", "destination_type"))
    return RelationStep(record.place, subject, record.required_name("relationship"), end)
