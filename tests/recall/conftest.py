import pytest

from tests.support.memory import Memory
from tests.support.model import need_model


@pytest.fixture(params=["keywords", "embedder"])
def either(request, directory):
    """A store with the default embedder, and one with none."""
    with Memory(directory, embedder=need_model() if request.param == "embedder" else "none") as opened:
        yield opened
