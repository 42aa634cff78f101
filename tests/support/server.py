"""A real `kg serve` on a free loopback port."""

import copy
import json
import os
import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPMessage
from typing import NamedTuple
from urllib.parse import urlencode

KG = [sys.executable, "-m", "kg"]


class Response(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def refusal(self):
        return self.status, self.json["error"]["code"]

    @property
    def message(self):
        return self.json["error"]["message"]


class Server:
    """Keyword arguments are settings, as in `Server(directory, query_timeout=1)`.

    With `auth=True`, `server.user("ada", eng="editor")` is the same server as Ada sees it.
    """

    def __init__(self, directory, auth=False, kg=KG, **settings):
        self.directory, self.token = directory, None
        environment = os.environ | {f"KG_{name.upper()}": str(value) for name, value in settings.items()}
        command = [*kg, "serve", "--data", str(directory), "--port", "0", *["--auth"] * auth]
        self.process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        announced = re.search(r"http://127\.0\.0\.1:(\d+)", self.process.stdout.readline())
        if announced is None:
            raise RuntimeError(f"kg serve did not start; it ended with status {self.stop()}")
        self.url, self.port = announced[0], int(announced[1])

    def admin(self, *arguments):
        """The reply of a `kg admin` command that must succeed."""
        command = [*KG, "admin", *arguments, "--data", str(self.directory), "--json"]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    def user(self, name, /, curator=False, **roles):
        """With a new token, and these roles in scopes that exist."""
        for scope, role in roles.items():
            self.admin("grant", name, scope, "--role", role)
        if curator:
            self.admin("curator", name)
        return self.with_token(self.admin("token", "create", name)["token"])

    def with_token(self, token):
        seen = copy.copy(self)
        seen.token = token
        return seen

    @property
    def authorization(self):
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=60))

    def request(self, method, path, body=None, headers=None):
        with self.connect() as connection:
            connection.request(method, path, body, self.authorization | (headers or {}))
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def get(self, path, headers=None, **parameters):
        query = f"?{urlencode(parameters, doseq=True)}" if parameters else ""
        return self.request("GET", path + query, headers=headers)

    def post(self, operation, /, headers=None, **arguments):
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self.request("POST", f"/api/v1/{operation}", json.dumps(arguments), headers)

    def call(self, operation, /, **arguments):
        """The reply of an operation that must succeed."""
        response = self.post(operation, **arguments)
        assert response.status == 200, response.body
        return response.json

    def stop(self):
        """Returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
