"""The two official clients, on both transports."""

import asyncio
import json
import os
import shutil
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from kg.doors.catalog import catalog
from tests.support.needs import CHECKOUT, need
from tests.support.server import KG

CLIENTS = CHECKOUT / "tests" / "clients"


def stdio_command(server, *options):
    return [*KG, "mcp", "--data", str(server.directory), "--project", "tests", *options]


def with_python(calls, url=None, command=None):
    async def session():
        target = url or StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
        async with Client(target) as client:
            return {
                "instructions": client.instructions,
                "tools": [as_json(tool) for tool in (await client.list_tools()).tools],
                "results": [as_json(await client.call_tool(**call)) for call in calls],
            }

    return asyncio.run(session())


def as_json(model):
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True)


def with_typescript(calls, **target):
    need(shutil.which("node"), "Node is not installed")
    need(
        (CLIENTS / "node_modules").is_dir(), "the TypeScript SDK is absent: run npm install in tests/clients"
    )
    command = ["node", str(CLIENTS / "mcp_client.mjs"), json.dumps({"calls": calls, **target})]
    session = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=120).stdout)
    assert session.pop("errors") == []
    return session


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("client", [with_python, with_typescript])
def test_a_client_remembers_recalls_queries_and_is_told_its_mistakes(server, client, transport):
    word = f"{client.__name__.removeprefix('with_')}{transport}"
    name = f'Zoë "{word}" }} 北京'
    calls = [
        # Some hosts send arrays as JSON text, and `scope` is not in the short schema.
        (
            "remember",
            {
                "text": f"About {word}.",
                "entities": json.dumps([{"name": name, "kind": "Person"}]),
                "scope": word,
            },
        ),
        ("recall", {"query": word}),
        ("sparql", {"query": "SELECT ?name { [] a kg:Person ; rdfs:label ?name }", "scopes": word}),
        ("call_operation", {"name": "list_facts", "arguments": {"entity": name}}),
        ("remember", {"text": "x", "observed_at": "last spring"}),
        ("recall", {"qeury": "x"}),
        ("remeber", {}),
    ]
    target = {"url": f"{server.url}/mcp"} if transport == "http" else {"command": stdio_command(server)}
    session = client([{"name": tool, "arguments": arguments} for tool, arguments in calls], **target)

    assert "recall" in session["instructions"]
    assert {tool["name"] for tool in session["tools"]} == {
        one.name for one in catalog().values() if one.listed
    }
    texts = [json.loads(result["content"][0]["text"]) for result in session["results"]]
    assert [result["isError"] for result in session["results"]] == [False] * 4 + [True] * 3
    assert [result.get("structuredContent") for result in session["results"]] == texts[:4] + [None] * 3
    written, recalled, queried, listed, vague, misspelt, unknown = texts
    assert written["scope"] == word
    assert written["note"]["ref"] in [hit["ref"] for hit in recalled["hits"]]
    assert queried["rows"] == [[name]] and listed["facts"] == []
    assert vague["error"]["code"] == "E_VALIDATION" and "ISO 8601" in vague["error"]["message"]
    assert "query" in misspelt["error"]["message"]
    assert unknown["error"]["code"] == "E_NOT_FOUND" and "remember" in unknown["error"]["message"]


def test_a_group_adds_its_tools_on_either_transport(server):
    by_url = with_python([], url=f"{server.url}/mcp?tools=ontology,graph")["tools"]
    assert {"import_rdf", "list_facts", "recall"} <= {tool["name"] for tool in by_url}
    assert "remember_batch" not in {tool["name"] for tool in by_url}
    assert with_python([], command=stdio_command(server, "--tools", "ontology,graph"))["tools"] == by_url
