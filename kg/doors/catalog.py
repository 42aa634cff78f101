"""The operation table as data, for doors that must start without importing the server.

catalog.json is generated from the declarations by `make generate`, and a test keeps it current.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

CATALOG_FILE = Path(__file__).with_name("catalog.json")


class Entry(NamedTuple):
    name: str
    group: str
    effect: str
    listed: bool
    description: str
    positional: list[str]
    schema: dict[str, Any]


@cache
def catalog() -> dict[str, Entry]:
    return {entry["name"]: Entry(**entry) for entry in json.loads(CATALOG_FILE.read_bytes())}
