"""Requests to the routes that the OpenAPI document leaves out, and ways to spoil one part of each."""

import json
import re
from typing import NamedTuple
from urllib.parse import quote

from tests.fuzz import samples
from tests.fuzz.mutations import encoded, mutated

_ASK = "ASK { ?s ?p ?o }"
_TURTLE = '@prefix e: <urn:example:> . e:a e:p "07"^^e:int, [ e:q ( 1 2.5 ) ], "é"@fr .'
_CALL = {"name": "recall", "arguments": {"query": "Ada", "limit": 3}}
_NOT_IN_A_HEADER = re.compile(r"[\r\n]")


class Request(NamedTuple):
    method: str
    target: str
    body: bytes
    headers: dict


def _sample(method, target, body="", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Request(method, target, body.encode(), headers)


def _mcp(method, parameters):
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})
    return _sample("POST", "/mcp?tools=all", message, content_type="application/json", accept="*/*")


SAMPLES = [
    _sample("GET", f"/sparql?query={quote(_ASK)}&default-graph-uri=urn:example:g&at=2024", accept="text/*"),
    _sample("POST", "/sparql?format=csv", samples.QUERY, content_type="application/sparql-query"),
    _sample(
        "POST",
        "/sparql",
        f"query={quote(_ASK)}&as_of=commits/1&scopes=personal",
        content_type="application/x-www-form-urlencoded; charset=utf-8",
    ),
    _sample("POST", "/sparql?scope=personal", samples.UPDATE, content_type="application/sparql-update"),
    _sample("PUT", "/store/songs?scope=personal", _TURTLE, content_type="text/turtle; charset=utf-8"),
    _sample(
        "POST",
        "/store?graph=urn:example:parts",
        '--b\r\nContent-Disposition: form-data; name="f"; filename="a.ttl"\r\n'
        f"Content-Type: text/turtle\r\n\r\n{_TURTLE}\r\n--b--\r\n",
        content_type="multipart/form-data; boundary=b",
    ),
    _sample("GET", "/store?graph=urn:example:parts", accept="application/rdf+xml;q=0.5, */*;q=0.1"),
    _sample("GET", "/ontology?individuals=false&at=2024", accept="text/turtle", kg_project="shop"),
    _sample("GET", "/queries/names.csv?scopes=personal"),
    _sample("GET", "/api/v1/commits/1?as_of=commits/1", x_forwarded_proto="https"),
    _sample(
        "GET", "/static/app.js", range="bytes=0-9, 20-", if_modified_since="Mon, 01 Jan 2001 00:00:00 GMT"
    ),
    _mcp("tools/call", _CALL),
    _mcp("prompts/get", {"name": "start_work", "arguments": {"task": "Ada"}}),
    _mcp("resources/read", {"uri": "kg://originals/" + "0" * 26}),
]


def spoiled(random, sample):
    """It is still HTTP, and still goes to the same server."""
    part = random.choice(["target", *["body"] * 2 * bool(sample.body), *sample.headers])
    if part == "target":
        target = encoded(mutated(random, sample.target[1:]))
        return sample._replace(target="/" + quote(target, safe="/?&=%:+"))
    if part == "body":
        return sample._replace(body=encoded(mutated(random, sample.body.decode())))
    value = _NOT_IN_A_HEADER.sub("", mutated(random, sample.headers[part]))
    return sample._replace(headers=sample.headers | {part: encoded(value)})
