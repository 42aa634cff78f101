"""A part of what `make conformance` runs."""

import pytest

from tests.conformance.endpoints import kg_endpoint
from tests.conformance.exceptions import FAILING, NOT_RUN
from tests.conformance.suite import all_cases, group_of, is_run, run

_EVERY = {
    "Protocol": 1,
    "Graph Store": 1,
    "Service description": 1,
    "Result formats": 3,
    "Update": 6,
    "Query": 20,
    "Syntax": 6,
}


@pytest.fixture(scope="module")
def cases(test_data):
    return all_cases(test_data)


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with kg_endpoint(tmp_path_factory.mktemp("conformance") / "data") as running:
        yield running


@pytest.mark.parametrize("group", _EVERY)
def test_a_sample_of_the_w3c_suite_passes(cases, endpoint, group):
    passing = [
        case for case in cases if is_run(case) and case.name not in FAILING and group_of(case) == group
    ]
    failures = {case.name: run(endpoint, case).failure for case in passing[:: _EVERY[group]]}
    assert set(failures.values()) == {None}, {name: cause for name, cause in failures.items() if cause}


def test_every_exception_names_a_test_or_a_folder(cases):
    assert {*FAILING, *NOT_RUN} <= {name for case in cases for name in (case.name, case.folder)}
