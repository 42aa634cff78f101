"""`kg demo`: a small team's memory, served."""

import json
import shlex
import shutil
from contextlib import closing
from pathlib import Path

import click

from kg.doors.cli.install import own_command
from kg.doors.cli.invocation import Invocation
from kg.doors.cli.serving import host_option, port_option, serving
from kg.doors.client import Client
from kg.doors.connect import connect, data_directory, standard_directory
from kg.model.errors import invalid

MEMORY_FILE = Path(__file__).with_name("demo_memory.json")
_LATER_CALLS = Path(__file__).with_name("demo_calls.json")
_QUESTION = "why were shops billed twice?"
_QUERY = "SELECT ?system ?owner { ?s kg:owned_by ?o . ?s rdfs:label ?system . ?o rdfs:label ?owner }"


@click.command()
@click.option(
    "--data", metavar="DIR", help="Where to keep it. Default: ~/.local/share/kg-demo, never KG_DATA."
)
@host_option
@port_option
@click.pass_obj
def demo(invocation: Invocation, data: str | None, host: str, port: int) -> None:
    """Serve a small team's memory to try kg on."""
    directory = data_directory(data or invocation.data or standard_directory().with_name("kg-demo"))
    if directory in (data_directory(), data_directory(standard_directory())):
        raise invalid(
            f"{directory} is your own store, and the demo would mix into it. Name another with --data."
        )
    with serving(directory, host) as listen:
        with closing(connect(directory)) as client:
            load_demo(client)
        listen(port, lambda url: click.echo(_welcome(url, directory)))


def load_demo(client: Client) -> None:
    """A store that has it is left as its user changed it."""
    if client.call("status", {})["last_commit"] is None:
        client.call("remember_batch", json.loads(MEMORY_FILE.read_bytes()))
        for operation, arguments in json.loads(_LATER_CALLS.read_bytes()):
            client.call(operation, arguments)


def _welcome(url: str, directory: Path) -> str:
    command = own_command()
    kg = "kg" if [shutil.which("kg")] == command else shlex.join(command)
    setting = json.dumps({"mcpServers": {"kg": {"type": "http", "url": f"{url}/mcp"}}})
    return f"""The memory of Tidewater Parcel, a made-up team, is served at {url} from {directory}

Look at it in a browser: {url}

Give an agent this MCP setting:
  {setting}

Recall something, in another terminal:
  {kg} recall --url {url} --limit 3 {shlex.quote(_QUESTION)}

Query the same graph, here or at {url}/sparql:
  {kg} sparql --url {url} {shlex.quote(_QUERY)}

Ctrl-C stops it."""
