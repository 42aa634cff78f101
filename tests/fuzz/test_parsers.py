"""Spoiled input gets a result or a refusal: never E_INTERNAL, another exception, a crash or a hang."""

import pytest

from kg.model.errors import KgError, invalid
from tests.fuzz.trials import apart, faults_in, try_arguments, try_parsers


def test_each_parser_answers_a_few_spoiled_inputs(tmp_path):
    faults = apart(try_parsers, tmp_path, 3, 0)
    assert not faults, "\n".join(faults)


@pytest.mark.slow
def test_each_parser_answers_many_spoiled_inputs(tmp_path):
    faults = apart(try_parsers, tmp_path, 100, 0)
    assert not faults, "\n".join(faults)


@pytest.mark.slow
def test_each_parser_answers_long_runs_and_deep_nesting(tmp_path):
    faults = apart(try_parsers, tmp_path, 0, 6)
    assert not faults, "\n".join(faults)


@pytest.mark.slow
def test_each_operation_answers_a_call_with_one_awkward_value(tmp_path):
    faults = apart(try_arguments, tmp_path, 40)
    assert not faults, "\n".join(faults)


def test_a_refusal_is_no_fault_but_any_other_error_is():
    def fail(error):
        raise error

    assert faults_in("refusing", fail, [invalid("No.")]) == []
    for error in (KeyError("a"), RecursionError(), KgError("E_INTERNAL", "?"), KgError("E_TIMEOUT", "?")):
        assert len(faults_in("failing", fail, [error])) == 1
