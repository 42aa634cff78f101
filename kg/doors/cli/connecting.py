"""`kg connect`, `kg sync` and `kg admin render`, which take a path as a shell user writes it."""

from pathlib import Path
from typing import Any

from kg.doors.catalog import catalog
from kg.doors.cli.operation_command import OperationCommand


class PathCommand(OperationCommand):
    def arguments(self, given: dict[str, Any]) -> dict[str, Any]:
        """The server has another working directory."""
        arguments = super().arguments(given)
        if isinstance(path := arguments.get("path"), str) and path.strip():
            arguments["path"] = str(Path(path).absolute())
        return arguments


connect = PathCommand(catalog()["connect"])
sync = PathCommand(catalog()["sync"])
