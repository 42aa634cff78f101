"""Reading JSON that comes from outside."""

import json
from typing import Any

from kg.model import limits
from kg.model.errors import KgError, invalid, too_large


def request_too_large() -> KgError:
    return too_large(
        f"The request is larger than {limits.REQUEST_BYTES // limits.MIB} MiB. "
        "Send it in parts; RDF can be gzipped.",
        limit=limits.REQUEST_BYTES,
    )


def nested_too_deeply() -> KgError:
    return too_large(
        f"The JSON nests deeper than {limits.JSON_DEPTH} levels. Flatten it.", limit=limits.JSON_DEPTH
    )


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except json.JSONDecodeError as error:
        raise invalid(
            f"Malformed JSON at line {error.lineno}, column {error.colno}: {error.msg}. Correct it there.",
            line=error.lineno,
            column=error.colno,
        ) from None
    except RecursionError:
        raise nested_too_deeply() from None
    except ValueError as error:
        raise invalid(f"Malformed JSON: {error}. Send one JSON object in UTF-8.") from None


def parse_object(text: str | bytes) -> dict[str, Any]:
    value = parse_json(text)
    if not isinstance(value, dict):
        raise invalid('The arguments must be a JSON object, such as {"query": "who owns billing?"}.')
    return value
