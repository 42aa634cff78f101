"""Runs one test of any kind against an endpoint."""

from typing import NamedTuple

from tests.conformance.exceptions import NOT_RUN
from tests.conformance.exchanges import check_exchanges, check_service_description
from tests.conformance.language import check_query, check_syntax, check_update
from tests.conformance.manifests import cases

_KINDS = {
    "QueryEvaluationTest": ("Query", check_query),
    "CSVResultFormatTest": ("Query", check_query),
    "UpdateEvaluationTest": ("Update", check_update),
    "PositiveSyntaxTest11": ("Syntax", check_syntax),
    "NegativeSyntaxTest11": ("Syntax", check_syntax),
    "PositiveUpdateSyntaxTest11": ("Syntax", check_syntax),
    "NegativeUpdateSyntaxTest11": ("Syntax", check_syntax),
    "ProtocolTest": ("Protocol", check_exchanges),
    "GraphStoreProtocolTest": ("Graph Store", check_exchanges),
    "ServiceDescriptionTest": ("Service description", check_service_description),
}


class Outcome(NamedTuple):
    failure: str | None
    needed_dataset: bool = False
    """It passed only once the protocol's parameters had narrowed the merged default graph to its data."""


def all_cases(data):
    return list(cases(data / "w3c-sparql11" / "manifest-all.ttl"))


def group_of(case):
    return "Result formats" if case.folder.endswith("-res") else _KINDS[case.kind][0]


def is_run(case):
    return case.name not in NOT_RUN and case.folder not in NOT_RUN


def run(endpoint, case):
    check = _KINDS[case.kind][1]
    failure = _failure(check, endpoint, case, False)
    if (
        failure
        and endpoint.default_graph
        and check in (check_query, check_update, check_syntax)
        and "Negative" not in case.kind
    ):
        return Outcome(failure) if _failure(check, endpoint, case, True) else Outcome(None, True)
    return Outcome(failure)


def _failure(check, endpoint, case, with_dataset):
    try:
        check(endpoint, case, with_dataset)
    except (AssertionError, SyntaxError) as error:
        return str(error) or repr(error)
    return None
