import pytest

from kg.doors.cli.demo import load_demo
from kg.doors.connect import connect
from tests.support.browser import Visit, chromium
from tests.support.server import Server


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, no other test can start an event loop."""
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A server of the demo store, which a module's tests share. Each writes only under names of its own."""
    with Server(tmp_path_factory.mktemp("demo") / "data") as server:
        load_demo(connect(server.url))
        yield server


@pytest.fixture
def visit(browser, demo):
    with Visit(browser, demo) as opened:
        yield opened
