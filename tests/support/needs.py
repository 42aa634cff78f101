"""What a test needs from outside the checkout."""

import os
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


def need(condition, reason):
    """Skip without it, except in CI, where a skipped test would hide a broken set-up."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def data_folder():
    return CHECKOUT / os.environ.get("KG_TEST_DATA", "../shared/data")
