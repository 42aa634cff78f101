import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`kg mcp` attaches to it too, so no test leaves a background owner behind."""
    with Server(tmp_path_factory.mktemp("mcp") / "data") as running:
        yield running
