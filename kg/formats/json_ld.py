"""What a JSON-LD processor would drop without a word, or would have to fetch."""

import json
from collections.abc import Iterator
from typing import Any

from kg.formats.syntaxes import malformed
from kg.model import limits
from kg.model.errors import invalid, quoted

_NAMED_KEYS = 10


def check_json_ld(text: str, warnings: list[str]) -> None:
    try:
        document = json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise malformed(error.msg.removesuffix(" at"), error.lineno, error.colno) from None
    except RecursionError:
        raise _too_deep() from None
    terms: dict[str, Any] = {}
    for one in _objects(document, {}):
        for context in _listed(one.get("@context")):
            remote = context.get("@import") if isinstance(context, dict) else context
            if isinstance(remote, str):
                raise invalid(
                    f"The JSON-LD context {quoted(remote)} is not in the file, and is never fetched. "
                    "Paste its content in as @context; nothing was loaded."
                )
            terms |= context if isinstance(context, dict) else {}
    if not terms.get("@vocab"):
        keys = {key for one in _objects(document, terms) for key in one}
        if dropped := sorted(key for key in keys - terms.keys() if ":" not in key and key[:1] != "@"):
            warnings.append(
                f"The @context does not define these keys, so their values were left out: "
                f"{', '.join(map(quoted, dropped[:_NAMED_KEYS]))}. Define them, or set @vocab."
            )


def _too_deep() -> Exception:
    return invalid(f"The JSON nests more than {limits.FILE_DEPTH} deep. Flatten it; nothing was loaded.")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(document: Any, terms: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """With `terms`, only those whose keys are properties."""
    waiting = [(document, 1)]
    while waiting:
        value, depth = waiting.pop()
        if depth > limits.FILE_DEPTH:
            raise _too_deep()
        if isinstance(value, dict):
            yield value
            value = [one for key, one in value.items() if not (terms and _has_free_keys(key, terms))]
        if isinstance(value, list):
            waiting += ((one, depth + 1) for one in value if isinstance(one, dict | list))


def _has_free_keys(key: str, terms: dict[str, Any]) -> bool:
    definition = terms.get(key)
    if not isinstance(definition, dict):
        return key in ("@context", "@value")
    return definition.get("@type") == "@json" or any(
        one in ("@language", "@index", "@id", "@type") for one in _listed(definition.get("@container"))
    )
