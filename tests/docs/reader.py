"""Follows a page as its reader would: in a scratch home, with a server of its own on the default store."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import anyio
import pyoxigraph
from mcp import Client, StdioServerParameters

from kg.model.settings import load_settings
from tests.support.needs import CHECKOUT
from tests.support.server import Server

HERE = Path(__file__).parent
DOCUMENTED_ADDRESS = "127.0.0.1:8710"

# These are only ever names in the examples. Any other URL would be a request to another host.
_NEVER_FETCHED = {
    "http://example.org/rome",
    "http://example.org/zoo",
    "http://example.org/zoo#AnimalShape",
    "http://example.org/zoo#tag",
    "https://example.org/music",
    "https://www.notion.so/acme/roadmap",
}
_URL = re.compile(r"\w+://[^\s'\"<>]+")
_TURTLE_PREFIXES = "".join(
    f"@prefix {name}: <urn:{name}:> ." for name in ["kg", "kgs", "owl", "prov", "rdf", "rdfs", "xsd"]
)


def outside_urls(text):
    own = re.compile(rf"http://{re.escape(DOCUMENTED_ADDRESS)}(/|$)")
    return [url for url in _URL.findall(text) if url not in _NEVER_FETCHED and not own.match(url)]


def scratch_environment(home):
    """Built from nothing, so that no proxy, key or setting of the developer's reaches an example."""
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(HERE / "commands"), os.environ["PATH"]]),
        "CHECKOUT": str(CHECKOUT),
        "PYTHON": sys.executable,
        "PYTHONUTF8": "1",
        "KG_EMBEDDER": "none",
        "KG_IDLE_TIMEOUT": "5",
        "HF_HUB_OFFLINE": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CEILING_DIRECTORIES": str(home),
    }


class Reader:
    """Each public method but `follow` and `close` runs an example in the language that it is named after."""

    def __init__(self, home, auth=False):
        self._folder = shutil.copytree(HERE / "given" / "files", home / "work")
        self._environment = scratch_environment(home)
        self._server = Server(home / ".local" / "share" / "kg", auth=auth, ingest_roots=home)
        # Whatever host a curl command names, it connects to this server, and fails on an error status.
        (home / ".curlrc").write_text(f"connect-to ::127.0.0.1:{self._server.port}\nfail-with-body\n")

    def follow(self, example):
        if example.language != "toml":
            assert not outside_urls(example.text), "it names another host: mark it as not run"
        text = example.text.replace(DOCUMENTED_ADDRESS, f"127.0.0.1:{self._server.port}")
        getattr(self, example.language)(text, *example.label.split())

    def close(self):
        self._server.stop()

    def sh(self, script):
        return self._run("bash", "-e", "-o", "pipefail", "-c", script)

    def console(self, session):
        """The last command must print what the page shows."""
        lines = session.splitlines()
        printed = [self.sh(line[2:]) for line in lines if line.startswith("$ ")]
        assert printed[-1].splitlines() == [line for line in lines if not line.startswith("$ ")]

    def python(self, program):
        """A fragment may take an open `graph` for granted."""
        if "kg.open(" not in program:
            program = f"import kg\nwith kg.open() as graph:\n    exec({program!r})"
        self._run(sys.executable, "-c", program)

    def sparql(self, query):
        assert self._server.call("sparql", query=query)["rows"], "it finds nothing"

    def json(self, text, operation=None):
        """Arguments are sent, and a host's settings are connected to. A reply only has to parse."""
        value = json.loads(text)
        if operation:
            self._server.call(operation, **value)
        elif "mcpServers" in value:
            anyio.run(self._recall_as_a_host, value["mcpServers"]["kg"])

    def toml(self, text):
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "kg.toml").write_text(text)
            load_settings(Path(directory), {})

    def turtle(self, text):
        assert list(
            pyoxigraph.parse(_TURTLE_PREFIXES + text, pyoxigraph.RdfFormat.TURTLE, base_iri="urn:kg:/")
        )

    async def _recall_as_a_host(self, setting):
        server = setting.get("url") or StdioServerParameters(
            **setting, env=self._environment, cwd=self._folder
        )
        async with Client(server) as client:
            assert not (await client.call_tool("recall", {"query": "Ada"})).is_error

    def _run(self, *command):
        done = subprocess.run(
            command,
            cwd=self._folder,
            env=self._environment,
            input="",
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
