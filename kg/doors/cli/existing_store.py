"""For the operator's commands whose success on an empty store would mislead."""

from pathlib import Path

from kg.doors.cli.invocation import Invocation
from kg.model.errors import not_found


def require_store(invocation: Invocation) -> None:
    """A mistyped directory would become a store, pass a check, and replace a good backup or render."""
    if isinstance(store := invocation.store, Path) and not (store / "journal").is_dir():
        raise not_found(f"There is no store in {store}. Name its directory with --data.")
