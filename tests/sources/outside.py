"""The outside of the tests: real repositories, and two APIs that are faked on loopback."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *words, input=None):
        identity = ["-c", "user.name=Ada King", "-c", "user.email=ada@example.org"]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(
            ["git", *identity, *words],
            cwd=self.path,
            env=environment,
            input=input,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message, *options, **files):
        for name, text in files.items():
            (self.path / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", message, *options)
        return self.git("rev-parse", "HEAD")

    def grow(self, commits):
        stream = "".join(
            f"commit refs/heads/main\ncommitter Dev {n % 7} <dev{n % 7}@example.org> "
            f"{1_700_000_000 + n} +0000\ndata <<END\nChange number {n}\nEND\n\n"
            for n in range(commits)
        )
        self.git("fast-import", "--quiet", input=stream)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = {
            "path": address.path,
            "query": dict(parse_qsl(address.query)),
            "authorization": self.headers["Authorization"],
            "body": json.loads(body) if body else None,
        }
        server.requests.append(request)
        server.answering.wait()
        status, reply = server.next_replies.pop(0) if server.next_replies else server.reply(request)
        self.send_response(status)
        if status != 200:
            self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


class Api(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.next_replies = [], []
        self.answering = threading.Event()
        self.answering.set()

    def handle_error(self, *_):
        """A client that has given up is part of the tests."""


class Model(Api):
    answer = "{}"

    def reply(self, request):
        assert request["path"] == "/v1/chat/completions"
        content = self.answer if isinstance(self.answer, str) else json.dumps(self.answer)
        return 200, {
            "choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}]
        }


class Granola(Api):
    """Lists thin notes, the newest first, in pages of at most 30."""

    key = "grn_not_a_real_key"

    def __init__(self):
        super().__init__()
        self.notes, self.broken = {}, {}

    def add(self, number, summary, updated_at):
        self.notes[f"not_{number:014}"] = {
            "id": f"not_{number:014}",
            "object": "note",
            "title": f"Meeting {number}",
            "owner": {"name": "Ada King", "email": "ada@example.org"},
            "attendees": [{"name": None, "email": "ben@example.org"}],
            "created_at": "2024-03-04T09:00:00Z",
            "updated_at": updated_at,
            "summary_text": summary,
            "summary_markdown": None,
            "calendar_event": None,
        }

    def reply(self, request):
        query, id = request["query"], request["path"].removeprefix("/v1/notes").lstrip("/")
        if request["authorization"] != f"Bearer {self.key}":
            return 401, {"message": f"Invalid key: {request['authorization']}"}
        if id:
            return (self.broken[id], {"message": "No."}) if id in self.broken else (200, self.notes[id])
        start, size = int(query.get("cursor", 0)), int(query.get("page_size", 10))
        assert size <= 30
        newer = [one for one in self.notes.values() if one["updated_at"] > query.get("updated_after", "")]
        newer.sort(key=lambda one: one["updated_at"], reverse=True)
        thin = [
            {name: one[name] for name in ("id", "title", "updated_at")} for one in newer[start : start + size]
        ]
        more = start + size < len(newer)
        return 200, {"notes": thin, "hasMore": more, "cursor": str(start + size) if more else None}


@contextmanager
def serving(api):
    threading.Thread(target=api.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield api
    finally:
        api.answering.set()
        api.shutdown()
        api.server_close()


def texts(memory, **arguments):
    return sorted(note["text"] for note in memory.find(type="note", limit=1000, **arguments)["items"])


def finished(memory, reply):
    assert memory.wait_for_idle(timeout=120)["idle"]
    return memory.get(ref=reply["job"])
