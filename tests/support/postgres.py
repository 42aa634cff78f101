"""A real PostgreSQL on a free loopback port."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.needs import need

PASSWORD = "0pen-sesame"
_AS_USER = {"user": "postgres"} if os.geteuid() == 0 else {}  # It refuses to run as root.


def _programs():
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or next(reversed(debians), None)
    need(initdb, "PostgreSQL's server is not installed")
    return Path(initdb).parent


class Cluster:
    def __init__(self):
        self._programs, self._numbers = _programs(), itertools.count()
        self.folder = Path(
            tempfile.mkdtemp(prefix="kg-postgres-", dir=os.environ.get("PYTEST_DEBUG_TEMPROOT"))
        )
        (self.folder / "password").write_text(PASSWORD)
        if _AS_USER:
            shutil.chown(self.folder, **_AS_USER)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._run(
            "initdb", "--username=kg", "--pwfile=password", "--auth=md5", "--encoding=UTF8", "--no-sync"
        )
        self.start()

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata=data", *arguments]
        ended = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **_AS_USER)
        assert ended.returncode == 0, ended.stderr

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k ''"
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def crash(self):
        """Without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, database):
        return f"postgresql://kg:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"store_{next(self._numbers)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)


def sql(url, statement, *parameters):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else []


def tables_holding(url, word):
    tables = [name for [name] in sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    held = "SELECT 1 FROM {0} WHERE {0}::text ILIKE %s OR {0}::text LIKE %s"
    return {name for name in tables if sql(url, held.format(name), f"%{word}%", f"%{word.encode().hex()}%")}
