"""Every operation works over REST, MCP, the CLI and Python, and answers as its schema says."""

from random import Random

import pytest
from jsonschema import Draft202012Validator

from kg.model.errors import KgError
from kg.operations.declaration import OPERATIONS, Effect
from tests.release.doors import DOORS, FOR_THE_OPERATOR, Programs, cli, mcp_http, python, rest
from tests.sources.outside import Granola, serving
from tests.support.embedding_api import running_api
from tests.support.questions import COMPILE, READS, questions
from tests.support.server import Server
from tests.support.wheel import build_wheel, install
from tests.support.writes import FORGET_SCOPE, TOUR, UNDOING, WORDS, Words, markdown_folder

OPERATING = {
    "register_scope": {"name": "sales"},
    "update_scope": {"name": "sales", "public": True},
    "grant": {"user": "ada", "scope": "sales", "role": "editor"},
    "set_curator": {"user": "ada"},
    "map_project": {"name": "shop", "scope": "sales"},
    "list_access": {},
    "unmap_project": {"name": "shop"},
    "revoke": {"user": "ada", "scope": "sales"},
    "create_token": {"user": "ada", "days": 1},
    "list_tokens": {},
    "revoke_token": {"which": "ada"},
    "install_preset": {"name": "crm"},
    "show_settings": {},
    "read_audit": {},
    "render": {"path": "$scratch/rendered", "scope": "annex"},
    "backup": {"file": "$scratch/store.kgbackup"},
    "rebuild_store": {},
    "compact_store": {},
    "check_store": {},
    "start_reembedding": {"embedder": "words", "embedder_url": "$api"},
    "show_reembedding": {},
    "cancel_reembedding": {},
    "resume_reembedding": {},
}


class Walk:
    def __init__(self, server, call, **words):
        self._server, self._call = server, call
        self.words = Words(WORDS, scope="team", elsewhere="annex", **words)
        self._document = server.get("/api/v1/openapi.json").json
        self.answered = set()

    def call(self, operation, arguments):
        reply = self._call(operation, arguments)
        if path := self._document["paths"].get(f"/api/v1/{operation}"):
            schema = path["post"]["responses"]["200"]["content"]["application/json"]["schema"]
            Draft202012Validator(schema | {"components": self._document["components"]}).validate(reply)
        self.answered.add(operation)
        return reply

    def write(self, steps):
        for step in (step for step in steps if step.operation not in ("cancel_job", "retry_job")):
            self.words.learn(step, self.call(step.operation, self.words.arguments(step)))
            assert self._server.call("wait_for_idle")["idle"]

    def cancel_and_retry(self, granola):
        """The tour's jobs have all ended by themselves, so this takes one that waits for an answer."""
        granola.answering.clear()
        job = self.call("connect", {"connector": "granola", "wait": 0})["job"]
        self.call("cancel_job", {"ref": job})
        granola.answering.set()
        assert self._server.call("wait_for_idle")["idle"]
        self.call("retry_job", {"ref": job})
        assert self._server.call("wait_for_idle")["idle"]
        assert self.call("get", {"ref": job})["state"] == "done"

    def read(self, operation):
        """Some questions are meant to be refused, so they are asked until one is not."""
        for question in questions(operation, Random(1)):
            try:
                return self.call(operation.name, self.words.fill(question))
            except KgError as error:
                assert error.code in ("E_NOT_FOUND", "E_VALIDATION"), (operation.name, error)
                refusal = error
        raise refusal


def test_every_operation_has_a_call_in_the_tables():
    writes = {step.operation for step in [*TOUR, *UNDOING, FORGET_SCOPE]}
    reads = {read.name for read in READS if questions(read, Random(1))}
    assert writes | reads | OPERATING.keys() == OPERATIONS.keys()


def test_what_one_door_writes_the_others_read(directory, monkeypatch):
    monkeypatch.chdir(directory.parent)
    with Server(directory) as server:
        for number, door in enumerate([rest, mcp_http, cli, python], 1):
            with door(server, Programs()) as call:
                walk = Walk(server, call)
                walk.call("remember", {"text": f"Through {door.__name__}.", "metadata": {"door": number}})
                assert walk.call("count", {"type": "note", "filter": "metadata.door > 0"})["count"] == number


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    programs = install(folder / "environment", f"{build_wheel(folder)}[all]", compile=True)
    return Programs([programs / "kg"], programs / "python")


@pytest.mark.slow
@pytest.mark.parametrize("door", DOORS)
def test_every_operation_of_the_installed_wheel_works_through_a_door(door, installed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # In the checkout, `python -c` would import that.
    monkeypatch.setenv("GRANOLA_API_KEY", Granola.key)
    folder = markdown_folder(tmp_path / "in")
    with (
        running_api() as api,
        serving(Granola()) as granola,
        Server(tmp_path / "data", kg=installed.kg, ingest_roots=folder, granola_url=granola.url) as server,
        door(server, installed) as call,
    ):
        walk = Walk(server, call, folder=folder, scratch=tmp_path, api=api.url, commit="commits/1")
        for scope in ("team", "annex"):
            walk.call("create_scope", {"name": scope})
        walk.write(TOUR)
        walk.cancel_and_retry(granola)
        walk.words["handle"] = walk.call("compile_context", walk.words.fill(COMPILE))["handles"][0]
        for read in READS:
            walk.read(read)
        walk.write([*UNDOING, FORGET_SCOPE])
        api.answering.clear()  # So that there is still a re-embedding to cancel.
        for operation, arguments in walk.words.fill(OPERATING).items():
            if door in FOR_THE_OPERATOR:
                walk.call(operation, arguments)
            else:
                with pytest.raises(KgError, match="E_PERMISSION"):
                    walk.call(operation, arguments)
        api.answering.set()
    for_users = {name for name, one in OPERATIONS.items() if one.effect != Effect.OPERATOR}
    assert walk.answered == (OPERATIONS.keys() if door in FOR_THE_OPERATOR else for_users)
