"""`python -m kg.doors.generate` rewrites the files that derive from the operation table."""

import importlib
import json
from pathlib import Path

from kg.doors.catalog import CATALOG_FILE, Entry
from kg.doors.generation.python_api import PythonApi
from kg.doors.generation.reference import reference_page
from kg.doors.reply_schemas import ReplySchemas
from kg.model.atomic import replace_file
from kg.operations.declaration import OPERATIONS, Operation

_DOORS = Path(__file__).parent
_CHECKOUT = _DOORS.parents[1]


def generated_files() -> dict[Path, str]:
    importlib.import_module("kg.engine")  # It fills the table.
    operations = sorted(OPERATIONS.values(), key=lambda operation: (operation.group, operation.name))
    replies = ReplySchemas(operations)
    api = PythonApi(operations, replies)
    entries = [_entry(operation)._asdict() for operation in operations]
    return {
        CATALOG_FILE: json.dumps(entries, indent=1, ensure_ascii=False) + "\n",
        _DOORS / "python" / "types.py": api.types,
        _DOORS / "python" / "operations.py": api.methods,
        _CHECKOUT / "docs" / "reference.md": reference_page(operations, replies),
    }


def _entry(operation: Operation) -> Entry:
    return Entry(*(getattr(operation, field) for field in Entry._fields))


def main() -> None:
    for path, text in generated_files().items():
        if not path.exists() or path.read_bytes() != text.encode():
            replace_file(path, text.encode(), new_mode=0o644)
            print(f"Wrote {path.relative_to(_CHECKOUT)}")


if __name__ == "__main__":
    main()
