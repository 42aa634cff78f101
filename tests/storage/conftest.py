from contextlib import closing

import pytest

from tests.support.postgres import Cluster, sql


@pytest.fixture(scope="session")
def postgres():
    with closing(Cluster()) as cluster:
        yield cluster


@pytest.fixture
def database(postgres):
    """The URL of a new, empty one."""
    yield (url := postgres.new_database())
    sql(postgres.url("postgres"), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")
