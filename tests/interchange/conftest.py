import pytest

from tests.interchange.judge import Judge, is_installed
from tests.support.needs import need


@pytest.fixture(scope="session")
def judge(tmp_path_factory):
    need(is_installed(), "the OWL API is absent: install Debian's libowlapi-java and a JDK")
    started = Judge(tmp_path_factory.mktemp("judge"))
    yield started
    started.close()
