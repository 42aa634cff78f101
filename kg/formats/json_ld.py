"""What a JSON-LD processor would have to fetch, or would drop without a word."""

import json
from collections.abc import Iterator
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from kg.formats.syntaxes import malformed
from kg.model import limits
from kg.model.errors import KgError, invalid, quoted

_NAMED_KEYS = 10


def check_json(text: str) -> None:
    try:
        document = json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise malformed(error.msg.removesuffix(" at"), error.lineno, error.colno) from None
    except RecursionError:
        raise _too_deep() from None
    for given in (one.get("@context") for one in _objects(document)):
        for context in given if isinstance(given, list) else [given]:
            if isinstance(remote := context.get("@import") if isinstance(context, dict) else context, str):
                raise invalid(
                    f"The JSON-LD context {quoted(remote)} is not in the file, and is never fetched. "
                    "Paste its content in as @context; nothing was loaded."
                )


def check_dropped(text: str, base: str | None, warnings: list[str]) -> None:
    """Only when lenient does the parser pass on what has no valid IRI."""
    undefined = set()
    for quad in parse(text, RdfFormat.JSON_LD, base_iri=base, lenient=True):
        if ":" not in quad.predicate.value:
            undefined.add(quad.predicate.value)
            continue
        for term in (*quad.triple, quad.graph_name):
            try:
                if isinstance(term, NamedNode):
                    NamedNode(term.value)
                elif isinstance(term, Literal) and term.language:
                    Literal("", language=term.language)
            except ValueError as error:
                written = getattr(term, "language", None) or getattr(term, "value", "")
                line = text.count("\n", 0, max(0, text.find(f'"{written}"'))) + 1
                raise malformed(f"{quoted(written)}: {error}", line) from None
    if undefined:
        keys = ", ".join(map(quoted, sorted(undefined)[:_NAMED_KEYS]))
        warnings.append(f"The @context lacks these keys, so their values were left out: {keys}. Define them.")


def _too_deep() -> KgError:
    return invalid(
        f"The JSON nests more than {limits.EXPRESSION_DEPTH} deep. Flatten it; nothing was loaded."
    )


def _objects(document: Any) -> Iterator[dict[str, Any]]:
    waiting = [(document, 1)]
    while waiting:
        value, depth = waiting.pop()
        if depth > limits.EXPRESSION_DEPTH:
            raise _too_deep()
        if isinstance(value, dict):
            yield value
        inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        waiting += ((one, depth + 1) for one in inner if isinstance(one, dict | list))
