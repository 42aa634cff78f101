from contextlib import ExitStack

import pytest

from tests.support.memory import Memory


@pytest.fixture
def join(tmp_path, database):
    """Opens one more server of the same store, on the data directory of that name."""
    with ExitStack() as opened:
        yield lambda name, **settings: opened.enter_context(
            Memory(tmp_path / name, journal=database, **settings)
        )
