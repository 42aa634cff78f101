"""Finds vocab/, shapes/ and queries/."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def resource_folder(name: str) -> Path:
    """They lie beside the package in a checkout, and inside it once installed."""
    in_checkout = (_PACKAGE.parent / "pyproject.toml").exists() and not (_PACKAGE / name).is_dir()
    return (_PACKAGE.parent if in_checkout else _PACKAGE) / name
