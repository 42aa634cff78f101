"""A JSON object on a record: whole, and key by key for SPARQL."""

from collections.abc import Mapping
from typing import Any

from pyoxigraph import NamedNode

from kg.model.values import to_literal
from kg.storage.view import View


def field_properties(
    view: View, whole: NamedNode, given: Mapping[str, Any], former: Mapping[str, Any]
) -> dict[NamedNode, object]:
    """Properties that put `given` in place of `former`. A list of plain values is a triple for each."""
    properties: dict[NamedNode, object] = {view.iris.field(name): None for name in former}
    for name, value in given.items():
        is_flat_list = isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)
        items = value if is_flat_list else [value]
        properties[view.iris.field(name)] = [to_literal(item) for item in items if item is not None]
    return {**properties, whole: to_literal(given) if given else None}
