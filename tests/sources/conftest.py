import pytest

from tests.sources.outside import Repository
from tests.support.memory import Memory


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def memory(directory, root):
    with Memory(directory, ingest_roots=[str(root)]) as opened:
        yield opened


@pytest.fixture
def repository(root):
    return Repository(root / "billing")
