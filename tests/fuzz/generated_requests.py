"""schemathesis against a running server. It patches hypothesis, so this runs in a process of its own."""

import json
import re
from collections import Counter
from contextlib import suppress
from random import Random

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

_CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
_PATIENCE_SECONDS = 30
# The store changes with each request, so a failure would not shrink.
_ONLY_GENERATE = settings(
    phases=[Phase.generate], deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
# hypothesis also draws on the strings in our source, and nothing that is sent may name a host or call one.
_ADDRESS = re.compile(r"/(\\[tnr])*/|service|\bload\b", re.IGNORECASE)


def send_requests(url, document, valid, examples, number):
    """The faults, and for each path the number of requests that succeeded. `valid` has bodies by path."""
    random = Random(number)
    with requests.Session() as session:
        session.trust_env = False
        sender = _Sender(url, session)
        for found in schemathesis.openapi.from_dict(document).get_all_operations():
            operation = found.ok()
            for case in filter(_names_no_host, _cases(operation, examples, number)):
                sender.send(case)
                if isinstance(case.body, dict) and operation.path in valid:
                    for body in _grafted(random.choice(valid[operation.path]), case.body):
                        sender.send(operation.Case(body=body, media_type=case.media_type))
            for body in valid.get(operation.path, ()):
                if operation.method == "post" and not sender.succeeded[operation.path]:
                    sender.send(operation.Case(body=body, media_type="application/json"))
    return sender.faults, sender.succeeded


class _Sender:
    def __init__(self, url, session):
        self._url, self._session = url, session
        self.faults, self.succeeded, self._sent = {}, Counter(), set()

    def send(self, case):
        route = f"{case.method} {case.path}"
        if (sent := f"{route} {_input_of(case)}") in self._sent:
            return
        self._sent.add(sent)
        try:
            response = case.call(self._url, self._session, timeout=_PATIENCE_SECONDS, allow_redirects=False)
            self.succeeded[case.path] += response.status_code == 200
            case.validate_response(response, checks=_CHECKS)
        except FailureGroup as group:
            for failure in group.exceptions:
                fault = [sent[:1000], failure.message[:1000], response.text[:300]]
                self.faults.setdefault(f"{route}: {failure.title}", fault)
        except requests.RequestException as error:
            self.faults.setdefault(f"{route}: {type(error).__name__}", [sent[:1000]])


def _input_of(case):
    return json.dumps([case.path_parameters, case.query, case.body, case.headers], default=str)


def _names_no_host(case):
    """A URI without `//` is refused before any look-up."""
    return not _ADDRESS.search(_input_of(case))


def _cases(operation, examples, number):
    """Those that fit the schema, and a third as many that break it."""
    cases = []
    for mode, count in ((GenerationMode.POSITIVE, examples), (GenerationMode.NEGATIVE, examples // 3)):

        @seed(number)
        @settings(_ONLY_GENERATE, max_examples=max(count, 2))
        @given(operation.as_strategy(generation_mode=mode))
        def keep(case):
            cases.append(case)

        with suppress(Unsatisfiable):
            keep()
    return cases


def _grafted(valid, generated):
    """A valid value with one generated part, for each such part."""
    if isinstance(valid, dict) and isinstance(generated, dict):
        for name, part in generated.items():
            yield from (valid | {name: one} for one in _grafted(valid.get(name), part))
    elif isinstance(valid, list) and isinstance(generated, list) and valid and generated:
        yield from ([one, *valid[1:]] for one in _grafted(valid[0], generated[0]))
    else:
        yield generated
