import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from kg.storage.heap import collect_garbage_less_often
from tests.support.examples import BY_DEFAULT, FULL
from tests.support.memory import Memory
from tests.support.needs import data_folder, need

_RAM_DISK, _ROOM_NEEDED = "/dev/shm", 4 * 2**30


def pytest_configure(config):
    is_default_run = config.option.markexpr.endswith("not slow")
    settings.register_profile(
        "seeded",
        max_examples=BY_DEFAULT if is_default_run else FULL,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("seeded")
    # The default tests make thousands of stores, so theirs go in memory. The slow ones use a real disk.
    if is_default_run and _has_ram_disk():
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", _RAM_DISK)


def _has_ram_disk():
    return (
        os.access(_RAM_DISK, os.W_OK)
        and shutil.disk_usage(_RAM_DISK).free > _ROOM_NEEDED
        and not os.statvfs(_RAM_DISK).f_flag & os.ST_NOEXEC
    )


def pytest_collection():
    collect_garbage_less_often()


def pytest_collection_finish():
    collect_garbage_less_often()


@pytest.fixture(autouse=True, scope="session")
def _own_environment(tmp_path_factory):
    """No test, and no process that one starts, reaches the developer's own store or loads a model unasked."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("KG_") and name != "KG_TEST_DATA"]:
            patch.delenv(name)
        patch.setenv("KG_DATA", str(tmp_path_factory.mktemp("default") / "data"))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("KG_EMBEDDER", "none")
        patch.setenv("KG_IDLE_TIMEOUT", "20")
        patch.setenv("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin in each process that starts.
        yield


@pytest.fixture
def directory(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def memory(directory):
    with Memory(directory) as opened:
        yield opened


@pytest.fixture(scope="session")
def test_data():
    need(data_folder().is_dir(), "the public test data is absent: set KG_TEST_DATA")
    return data_folder()
