"""Each door as a function from an operation's name and arguments to its reply. A refusal is a `KgError`."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from kg.model.errors import KgError
from kg.operations.declaration import OPERATIONS, Effect
from tests.support.server import KG
from tests.support.shell import Shell

_ADMIN_COMMANDS = {
    "backup": "backup",
    "cancel_reembedding": "reembed cancel",
    "check_store": "check",
    "compact_store": "compact",
    "create_token": "token create",
    "grant": "grant",
    "install_preset": "preset install",
    "list_access": "scope list",
    "list_tokens": "token list",
    "map_project": "project map",
    "read_audit": "audit",
    "rebuild_store": "rebuild",
    "register_scope": "scope create",
    "render": "render",
    "resume_reembedding": "reembed resume",
    "revoke": "revoke",
    "revoke_token": "token revoke",
    "set_curator": "curator",
    "show_reembedding": "reembed status",
    "show_settings": "settings",
    "start_reembedding": "reembed start",
    "unmap_project": "project unmap",
    "update_scope": "scope set",
}
_PYTHON_CALLER = """
import json, sys, kg
with kg.open(sys.argv[1]) as graph:
    for line in sys.stdin:
        operation, arguments = json.loads(line)
        try:
            reply = getattr(graph, operation)(**arguments)
        except kg.KgError as error:
            reply = error.to_json()
        print(json.dumps(reply), flush=True)
"""


class Programs(NamedTuple):
    kg: list = KG
    python: str = sys.executable


@contextmanager
def rest(server, programs):
    yield lambda operation, arguments: _unless_refused(server.post(operation, **arguments).json)


def mcp_http(server, programs):
    return _mcp(f"{server.url}/mcp?tools=all")


def mcp_stdio(server, programs):
    command, *words = map(str, [*programs.kg, "mcp", "--data", server.directory, "--tools", "all"])
    return _mcp(StdioServerParameters(command=command, args=words, env=dict(os.environ)))


@contextmanager
def _mcp(target):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(target)) as client:
        tools = {tool.name for tool in portal.call(client.list_tools).tools}

        def call(operation, arguments):
            result = portal.call(partial(client.call_tool, operation, arguments))
            reply = _unless_refused(json.loads(result.content[0].text))
            assert operation in tools and result.structured_content == reply
            return reply

        yield call


@contextmanager
def cli(server, programs):
    shell = Shell(server.directory, programs.kg)

    def call(operation, arguments):
        done = shell.run("--json", *_words(OPERATIONS[operation], arguments))
        if done.returncode:
            raise KgError.from_json(json.loads(done.stderr))
        if operation == "read_audit":
            return {"lines": list(map(json.loads, done.stdout.splitlines()))}
        return json.loads(done.stdout)

    yield call


def _words(operation, arguments):
    """As a person would type them, without --args."""
    is_admin = operation.effect == Effect.OPERATOR
    words = ["admin", *_ADMIN_COMMANDS[operation.name].split()] if is_admin else [_dashed(operation.name)]
    named = dict(arguments)
    for name in operation.positional:
        if name not in named:
            break
        words.append(_typed(named.pop(name)))
    for name, value in named.items():
        words += [f"--{_dashed(name)}"] if value is True else [f"--{_dashed(name)}", _typed(value)]
    return words


def _dashed(name):
    return name.replace("_", "-")


def _typed(value):
    return value if isinstance(value, str) else json.dumps(value)


@contextmanager
def python(server, programs):
    command = [programs.python, "-c", _PYTHON_CALLER, server.directory]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def call(operation, arguments):
            print(json.dumps([operation, arguments]), file=process.stdin, flush=True)
            return _unless_refused(json.loads(process.stdout.readline()))

        yield call


def _unless_refused(reply):
    if reply.keys() == {"error"}:
        raise KgError.from_json(reply)
    return reply


DOORS = [rest, mcp_http, mcp_stdio, cli, python]
FOR_THE_OPERATOR = [cli, python]
