import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared, so each test writes under names of its own."""
    directory = tmp_path_factory.mktemp("http") / "data"
    with Server(directory, allowed_hosts="kg.example", allowed_origins="https://tools.example") as running:
        yield running
