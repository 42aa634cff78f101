import pytest


@pytest.fixture
def vault(directory):
    return directory / "vault" / "personal"
