"""Runs the W3C suite against kg and the bare Oxigraph server. Arguments narrow it to names that hold them."""

import sys
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.conformance.endpoints import kg_endpoint, oxigraph_endpoint
from tests.conformance.exceptions import FAILING
from tests.conformance.suite import all_cases, group_of, is_run, run
from tests.support.needs import data_folder

_COLUMNS = ("Tests", "Not run", "kg passes", "With dataset parameters", "Oxigraph passes", "Only Oxigraph")


def _outcomes(start, cases):
    with TemporaryDirectory() as folder, start(Path(folder) / "data") as endpoint:
        return {case.name: run(endpoint, case) for case in cases if is_run(case)}


def _print_counts(cases, ours, theirs):
    groups = defaultdict(Counter)
    for case in cases:
        marks = [True, not is_run(case)]
        if is_run(case):
            passes, they_pass = not ours[case.name].failure, not theirs[case.name].failure
            marks += [passes, ours[case.name].needed_dataset, they_pass, they_pass and not passes]
        groups[group_of(case)].update(column for column, mark in zip(_COLUMNS, marks, strict=False) if mark)
    print(f"| Group | {' | '.join(_COLUMNS)} |\n|---{'|---:' * len(_COLUMNS)}|")
    for name, counts in (*groups.items(), ("All", sum(groups.values(), Counter()))):
        print(f"| {name} | {' | '.join(str(counts[column]) for column in _COLUMNS)} |")


def main(words):
    if not (data_folder() / "w3c-sparql11").is_dir():
        return "Set KG_TEST_DATA to a folder that holds the W3C's SPARQL 1.1 tests as w3c-sparql11/."
    cases = [case for case in all_cases(data_folder()) if not words or any(w in case.name for w in words)]
    ours, theirs = _outcomes(kg_endpoint, cases), _outcomes(oxigraph_endpoint, cases)
    _print_counts(cases, ours, theirs)
    surprises = [
        name
        for name, outcome in ours.items()
        if bool(outcome.failure) != (name in FAILING) or (outcome.failure and not theirs[name].failure)
    ]
    for name in surprises:
        print(f"{name}: kg: {ours[name].failure or 'passes'}; Oxigraph: {theirs[name].failure or 'passes'}")
    return f"{len(surprises)} outcomes differ from tests/conformance/exceptions.py." if surprises else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
