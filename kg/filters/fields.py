"""The fields of entities, notes and facts that a filter, an order or a grouping can name."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from pyoxigraph import Literal, NamedNode

from kg.filters.checks import Held
from kg.filters.derived import Defaulted, Merged, Nested, Only, ScopeNames, Without
from kg.filters.population import COLLECTIONS, FilterType, shown
from kg.filters.sources import Ask, Imported, Pair, Periods, Reader, Recorded, Source, Stored
from kg.memory.asides import ASIDE_TYPES
from kg.memory.individuals import is_naming
from kg.memory.predicates import is_known, known_names, predicate_named
from kg.model.errors import KgError, did_you_mean, quoted
from kg.model.names import name_key, near_names
from kg.model.refs import local_name
from kg.model.terms import KGS, PROV, RDF, RDFS, SKOS
from kg.model.values import from_literal
from kg.storage.periods import ASSERTED
from kg.storage.view import View

_KEYED = {
    type: "attributes" if type == "fact" else "metadata" for type in ("note", "fact", *ASIDE_TYPES.values())
}
_OTHER_NAMES = {"createdat": "recorded_at", "aliases": "alias", "identifiers": "identifier"}
_NEVER_KINDS = (KGS.Fact, KGS.Note)
"""Most of a store's records have one of these types, and no entity does."""
_SAMPLE = Ask(most=50, is_sample=True)


class Holds(Enum):
    """What a field holds, which decides how a value in a filter is read."""

    TEXT = auto()
    NAME = auto()
    NUMBER = auto()
    TIME = auto()
    KIND = auto()
    PREDICATE = auto()
    JSON = auto()
    END = auto()
    """A record, or a JSON value."""


@dataclass(frozen=True)
class Field:
    holds: Holds
    sources: Sequence[Source]

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        return [pair for source in self.sources for pair in source.pairs(reader, ask)]

    def sample(self, reader: Reader) -> list[Held]:
        return [value for _, value in self.pairs(reader, _SAMPLE)]

    def values(self, reader: Reader, among: Collection[NamedNode]) -> dict[NamedNode, list[Held]]:
        """Of each record that has any. A record that is itself a value is given as its survivor."""
        found: defaultdict[NamedNode, dict[Held, None]] = defaultdict(dict)
        for record, value in self.pairs(reader, Ask(among=among)):
            if record in among:
                found[record][reader.survivor(value) if isinstance(value, NamedNode) else value] = None
        return {record: list(values) for record, values in found.items()}


def _common(type: FilterType) -> dict[str, Field]:
    collection = None if type == "entity" else COLLECTIONS[type]  # An imported entity keeps its own IRI.
    everyone = partial(shown, type=type)
    return {
        "scope": Field(Holds.TEXT, [ScopeNames(collection)]),
        "recorded_at": Field(Holds.TIME, [Recorded(collection=collection)]),
        "trust": Field(
            Holds.TEXT, [Defaulted(Stored((KGS.trust,), collection), Literal(ASSERTED), everyone)]
        ),
        "confidence": Field(
            Holds.NUMBER, [Defaulted(Stored((KGS.confidence,), collection), Literal(1.0), everyone)]
        ),
    }


def _stored(holds: Holds, collection: str, **properties: NamedNode) -> dict[str, Field]:
    return {name: Field(holds, [Stored((one,), collection)]) for name, one in properties.items()}


def _source(collection: str) -> Field:
    """The `source` given with a record, or with a note that it rests on."""
    paths = [(*[PROV.wasDerivedFrom] * steps, RDFS.label) for steps in (1, 2)]
    return Field(Holds.TEXT, [Stored(path, collection) for path in paths])


def _session(collection: str, link: NamedNode) -> Field:
    """Its name, or its ref."""
    return Field(Holds.END, [Stored((link, RDFS.label), collection), Stored((link,), collection)])


def _aside(type: FilterType) -> dict[str, Field]:
    collection = COLLECTIONS[type]
    return {
        **_common(type),
        **_stored(Holds.TEXT, collection, text=KGS.text),
        **_stored(Holds.JSON, collection, metadata=KGS.metadata),
    }


def _said(predicate: NamedNode) -> list[Source]:
    return [Stored((predicate,)), Imported(predicate)]


class _ImportedNames:
    """Under any property that gives a name, as foaf:name does."""

    def pairs(self, reader: Reader, ask: Ask) -> list[Pair]:
        naming = filter(is_naming, _imported(reader.view))
        return [pair for predicate in naming for pair in Imported(predicate).pairs(reader, ask)]


NAME = Field(Holds.NAME, [Stored((RDFS.label,)), _ImportedNames()])
FIELDS: dict[FilterType, dict[str, Field]] = {
    "entity": {
        **_common("entity"),
        "name": NAME,
        "alias": Field(
            Holds.NAME, [*map(Merged, _said(SKOS.altLabel)), Merged(Stored((RDFS.label,)), only_theirs=True)]
        ),
        "kind": Field(Holds.KIND, [Without(Stored((RDF.type,)), _NEVER_KINDS), Imported(RDF.type)]),
        "description": Field(Holds.TEXT, [*map(Merged, _said(RDFS.comment))]),
        "identifier": Field(Holds.TEXT, [Merged(Stored((KGS.identifier,)))]),
    },
    "note": {
        **_common("note"),
        **_stored(Holds.TEXT, "notes", text=KGS.text, title=KGS.title, summary=KGS.summary),
        **_stored(Holds.TEXT, "notes", author=KGS.author, conversation=KGS.conversation),
        **_stored(Holds.TIME, "notes", observed_at=KGS.observedAt, expires_at=KGS.expiresAt),
        **_stored(Holds.JSON, "notes", metadata=KGS.metadata),
        "source": _source("notes"),
        "session": _session("notes", KGS.session),
    },
    "fact": {
        **_common("fact"),
        **_stored(Holds.TEXT, "facts", description=RDFS.comment, evidence=KGS.evidence),
        **_stored(Holds.JSON, "facts", attributes=KGS.attributes),
        "subject": Field(Holds.END, [Periods("fact", "subject")]),
        "predicate": Field(Holds.PREDICATE, [Periods("fact", "predicate")]),
        "object": Field(Holds.END, [Only(Periods("fact", "object"), NamedNode)]),
        "value": Field(Holds.JSON, [Only(Periods("fact", "object"), Literal)]),
        "valid_from": Field(Holds.TIME, [Periods("fact", "from")]),
        "valid_until": Field(Holds.TIME, [Periods("fact", "until")]),
        "source": _source("facts"),
        "session": _session("facts", KGS.session),
    },
    "turn": {
        **_aside("turn"),
        **_stored(Holds.TEXT, "turns", role=KGS.author, author=KGS.author),
        **_stored(Holds.END, "turns", position=KGS.position),
        "session": _session("turns", PROV.wasDerivedFrom),
    },
    "entry": {
        **_aside("entry"),
        **_stored(Holds.TEXT, "entries", section=KGS.section),
        "session": _session("entries", PROV.wasDerivedFrom),
    },
    "summary": _aside("summary"),
    "insight": _aside("insight"),
    "pin": {
        **_common("pin"),
        **_stored(Holds.TEXT, "pins", text=KGS.text),
        **_stored(Holds.END, "pins", corrects=KGS.corrects),
        **_stored(Holds.TIME, "pins", retired_at=KGS.endedAt),
    },
}


def field_at(reader: Reader, type: FilterType, path: Sequence[str]) -> Field | None:
    """None if no visible record could have it. A built-in field comes before a predicate of its name."""
    first, *keys = path
    spelled = {name_key(name): name for name in FIELDS[type]} | _OTHER_NAMES
    name = spelled.get(name_key(first), first)
    if keys and name == _KEYED.get(type):
        return _keyed(reader, COLLECTIONS[type], keys)
    if not keys and name in FIELDS[type]:
        return FIELDS[type][name]
    first, *keys = keys if keys and first == "properties" else path
    if predicates := predicates_called(reader.view, ".".join([first, *keys])):
        return linked(reader.view, type, predicates)
    if keys and (predicates := predicates_called(reader.view, first)):
        inside = Field(Holds.JSON, [Nested(linked(reader.view, type, predicates), tuple(keys))])
        return inside if inside.sample(reader) or inside.pairs(reader, Ask()) else None
    return None


def _keyed(reader: Reader, collection: str, keys: Sequence[str]) -> Field | None:
    """`a.b` is the key of that name, or the key `b` inside `a`."""
    whole, outer = (Stored((reader.view.iris.field(key),), collection) for key in (".".join(keys), keys[0]))
    field = Field(Holds.JSON, [whole, Nested(outer, tuple(keys[1:]))] if keys[1:] else [whole])
    return field if field.sample(reader) or (keys[1:] and field.pairs(reader, Ask())) else None


def linked(
    view: View, type: FilterType, predicates: Sequence[NamedNode | None], *, inward: bool = False
) -> Field:
    """The other ends of a record's facts with these predicates; None is any. For a fact, its own end."""
    near, far = ("object", "subject") if inward else ("subject", "object")
    if type == "fact":
        return Field(Holds.END, [Periods("fact", far, one) for one in predicates])
    sources: list[Source] = [Periods(near, far, one) for one in predicates]
    if type == "entity":
        return Field(
            Holds.END, [*map(Merged, [*sources, *(Imported(one, inward) for one in predicates if one)])]
        )
    if not inward and {None, view.iris.term("mentions")}.intersection(predicates):
        sources.append(Stored((KGS.mentions,), "notes"))
    return Field(Holds.END, sources)


def predicates_called(view: View, name: str) -> list[NamedNode]:
    """The predicate of that name in any spelling, or else those in user graphs whose IRIs end in it."""
    try:
        if is_known(view, predicate := predicate_named(view, name)):
            return [predicate]
    except KgError:
        pass  # No predicate of kg's can have this name, but an imported one may.
    return [
        one for one in _imported(view) if name == one.value or name_key(name) == name_key(local_name(one))
    ]


def _imported(view: View) -> list[NamedNode]:
    graphs = [graph.stored_as for graph in view.user_graphs]
    return [row[0] for row in view.select("imported_predicates", graphs=graphs)] if graphs else []


def unknown_field(reader: Reader, types: Sequence[FilterType], path: Sequence[str]) -> str:
    view, name = reader.view, ".".join(path)
    own = sorted({one for type in types for one in FIELDS[type]})
    keyed = [
        f"{_KEYED[type]}.{key}"
        for type in types
        if _KEYED.get(type) in FIELDS[type]
        for key in _keys(reader, FIELDS[type][_KEYED[type]])
    ]
    known = [*own, *known_names(view), *map(local_name, _imported(view))]
    by_key = {one.partition(".")[2]: one for one in keyed}
    last = path[-1][:100]
    near = [*(by_key[key] for key in near_names(last, by_key)), *near_names(last, known)][:3]
    advice = did_you_mean(near) or f" The fields are {', '.join(own)}, and any property or predicate."
    return f"No {' or '.join(types)} has the field {quoted(name)}.{advice}"


def _keys(reader: Reader, field: Field) -> set[str]:
    return {
        key for whole in field.sample(reader) if isinstance(whole, Literal) for key in from_literal(whole)
    }
