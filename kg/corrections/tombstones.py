"""All that an erasure leaves: what went, and who erased it, when and why."""

from collections.abc import Iterable
from typing import Literal

from pyoxigraph import NamedNode

from kg.memory.records import Paging, Record, common_fields, record_type
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, RDF
from kg.storage.change import Change
from kg.storage.view import View


def leave_tombstone(
    change: Change,
    forgotten: NamedNode | str,
    reason: str | None,
    scopes: ScopeSet,
    also: Iterable[NamedNode] = (),
) -> None:
    said = {KGS.forgot: forgotten, KGS.forgotAlso: sorted(also, key=str), KGS.reason: reason}
    change.create("tombstones", {RDF.type: KGS.Tombstone, **said}, scopes)


class TombstoneRecord(Record):
    type: Literal["tombstone"] = "tombstone"
    forgot: str
    reason: str | None


@record_type("tombstones")
def tombstone_record(view: View, iri: NamedNode, paging: Paging) -> TombstoneRecord:
    tombstone = view.descriptions(iri)[0]
    record = tombstone.node(KGS.forgot)
    forgot = view.iris.ref(record) if record else tombstone.text(KGS.forgot)
    return TombstoneRecord(**common_fields(view, tombstone), forgot=forgot, reason=tombstone.text(KGS.reason))
