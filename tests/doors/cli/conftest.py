import pytest

from tests.support.shell import Shell


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """One owner for a whole module, since starting it is what takes time."""
    with Shell(tmp_path_factory.mktemp("cli") / "data") as opened:
        yield opened
