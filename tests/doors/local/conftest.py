import pytest

from tests.support.shell import Shell


@pytest.fixture
def shell(directory):
    with Shell(directory) as opened:
        yield opened
