"""The MCP memory server's `memory.jsonl`, its older `memory.json`, and the reply of its `read_graph`."""

from collections.abc import Iterator

from kg.importers.json_records import Record, records_in
from kg.importers.steps import EntityStep, NoteStep, Plan, RelationStep, Thing
from kg.model.errors import quoted
from kg.model.names import name_key
from kg.model.values import canonical_json


def read_mcp_memory(content: bytes) -> Plan:
    plan, names, relations = Plan(), _Names(), list[Record]()
    for record in records_in(content, ("entities", "relations"), plan.warnings):
        match _type_of(record):
            case "entity" | "relation" if blank := _blank_name(record):
                plan.skip(record.place, f"Its {blank} is empty.")
            case "entity":
                thing = Thing(record.required_name("name"), record.name("entityType"))
                plan.warnings += names.add(thing, record.place)
                plan.steps += [EntityStep(record.place, thing), *_observations(record, thing)]
            case "relation":
                relations.append(record)
            case other:
                plan.skip(record.place, f"Its type is {quoted(other)}, not entity or relation.")
    for record in relations:
        subject, end = (names.meant(record.required_name(key), record.place, plan) for key in ("from", "to"))
        plan.steps.append(RelationStep(record.place, subject, record.required_name("relationType"), end))
    return plan


def _type_of(record: Record) -> str:
    if given := record.name("type"):
        return given.lower()
    if "relationType" in record.fields:
        return "relation"
    if "entityType" in record.fields:
        return "entity"
    raise record.refusal("it is neither an entity nor a relation")


def _blank_name(record: Record) -> str | None:
    """The server accepts one, so it is no fault of the file."""
    keys = ("name", "from", "to", "relationType")
    return next(
        (key for key in keys if isinstance(record.fields.get(key), str) and not record.name(key)), None
    )


def _observations(record: Record, thing: Thing) -> Iterator[NoteStep]:
    """An observation such as "Lives in Lisbon" has no subject, so its note begins with one."""
    given = record.fields.get("observations") or []
    for observation in given if isinstance(given, list) else [given]:
        text = observation if isinstance(observation, str) else canonical_json(observation)
        if observation is not None and text.strip():
            yield NoteStep(record.place, record.payload(text=f"{thing.name}: {text.strip()}"), thing)


class _Names:
    """The server tells names apart by their exact spelling, and kg does not."""

    def __init__(self) -> None:
        self._exact: dict[str, Thing] = {}
        self._alike: dict[str, Thing] = {}

    def add(self, thing: Thing, place: str) -> Iterator[str]:
        self._exact.setdefault(thing.name, thing)
        first = self._alike.setdefault(name_key(thing.name), thing)
        if first.name != thing.name and name_key(first.kind or "") == name_key(thing.kind or ""):
            yield f"At {place}, {quoted(thing.name)} is spelled like {quoted(first.name)}, so they are one."

    def meant(self, name: str, place: str, plan: Plan) -> Thing:
        if known := self._exact.get(name) or self._alike.get(name_key(name)):
            return known
        plan.warnings.append(
            f"The relation at {place} names {quoted(name)}, which is missing from the file's entities. "
            "The relation is kept, with an entity of that name."
        )
        return self._alike.setdefault(name_key(name), Thing(name))
