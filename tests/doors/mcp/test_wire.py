"""What the official clients would never send."""

import json
import subprocess

import pytest

from tests.support.server import KG

HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}


def message(id, method, params):
    return json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params})


def tool_call(id, name, /, **arguments):
    return message(id, "tools/call", {"name": name, "arguments": arguments})


@pytest.fixture
def stdio(server):
    command = [*KG, "mcp", "--data", str(server.directory), "--project", "wire"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        send(
            process, message(0, "initialize", HELLO), '{"jsonrpc":"2.0","method":"notifications/initialized"}'
        )
        assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "kg"
        yield process


def send(process, *lines):
    process.stdin.write("".join(f"{line}\n" for line in lines).encode())
    process.stdin.flush()


def test_stdio_outlives_junk_and_prints_nothing_but_protocol(stdio):
    send(stdio, "{not json", "", "[" * 10_000, tool_call(1, "remember", text="é" * 200_000) + "\r")
    while (reply := json.loads(stdio.stdout.readline())).get("id") != 1:
        assert "error" in reply
    assert reply["result"]["structuredContent"]["scope"] == "project"
    stdio.stdin.close()
    assert stdio.stdout.read() == b"" and stdio.wait(30) == 0


def test_calls_sent_all_at_once_are_all_answered(stdio):
    send(stdio, *(tool_call(id, "list_operations", name="remember") for id in range(1, 301)))
    assert {json.loads(stdio.stdout.readline())["id"] for _ in range(300)} == set(range(1, 301))


def test_the_project_header_counts_on_mcp(server):
    call = tool_call(1, "remember", text="Said within a project")
    reply = server.request("POST", "/mcp", call, HEADERS | {"KG-Project": "apollo"}).json
    assert reply["result"]["structuredContent"]["scope"] == "project"
    assert (
        server.call("get", ref=reply["result"]["structuredContent"]["note"]["ref"])["scope"]
        == "project:apollo"
    )


def test_malformed_json_over_http_is_a_parse_error(server):
    response = server.request("POST", "/mcp", "{not json", HEADERS)
    assert (response.status, response.json["error"]["code"]) == (400, -32700)


def test_an_unknown_group_is_refused_at_the_start(server):
    response = server.request("POST", "/mcp?tools=graf", message(0, "initialize", HELLO), HEADERS)
    assert response.refusal == (400, "E_VALIDATION") and "graph" in response.message
    command = [*KG, "mcp", "--data", str(server.directory), "--tools", "graf"]
    ended = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=60)
    assert ended.returncode != 0 and ended.stdout == "" and "graph" in ended.stderr


def test_stdio_also_works_on_files(server, tmp_path):
    (tmp_path / "in").write_text(message(0, "initialize", HELLO) + "\n")
    with (tmp_path / "in").open() as source, (tmp_path / "out").open("w") as sink:
        subprocess.run([*KG, "mcp", "--data", str(server.directory)], stdin=source, stdout=sink, check=True)
    assert json.loads((tmp_path / "out").read_text())["result"]["serverInfo"]["name"] == "kg"
