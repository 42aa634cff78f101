"""The moments at which a server is killed. Each returns at one, with a way to learn if the kill met it."""

import time
from contextlib import closing, suppress

from kg.doors.client import encode_request
from kg.doors.local.connection import Connection
from kg.model.errors import KgError
from tests.support.shell import eventually

_LONGEST_WAIT_SECONDS = 5


def operate(directory, operation, **arguments):
    """As `kg admin` does, but it starts no owner of its own once the server has died."""
    request = {"operation": operation, "arguments": arguments, "project": None, "retry_key": operation}
    with closing(Connection.to_owner(directory)) as owner:
        reply = owner.ask(encode_request(request))
    assert not isinstance(reply, KgError), reply
    return reply


def assert_check_is_clean(directory):
    assert operate(directory, "check_store")["problems"] == []


def _spin_until(condition, seconds=_LONGEST_WAIT_SECONDS):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.0002)


class Moments:
    def __init__(self, directory, chance, apis, threads):
        self._directory, self._chance, self._apis, self._threads = directory, chance, apis, threads

    def writing(self):
        """Chance alone seldom hits the short stretch in which the journal is ahead of the other layers."""
        time.sleep(self._chance.uniform(0, 0.06))
        if self._chance.random() < 2 / 3:
            log = self._directory / "journal" / "journal.sqlite-wal"
            written = log.stat().st_mtime_ns
            _spin_until(lambda: log.stat().st_mtime_ns != written)
            time.sleep(self._chance.uniform(0, 0.004))
        return lambda: True

    def compaction(self):
        """The replay takes most of the time, so most kills wait for the swap and the steps that follow it."""
        started = time.monotonic()
        assert_check_is_clean(self._directory)  # Compaction would mend what earlier kills have broken.
        replay_seconds = time.monotonic() - started
        replay = self._directory / "replay"
        compacted = self._threads.submit(self._compact)
        signs, longest = self._chance.choice(
            [
                ([replay.exists], replay_seconds / 2),
                ([(replay / "replaced").exists], 0.03),
                ([(replay / "replaced").exists, lambda: not replay.exists()], 0.05),
            ]
        )
        for sign in signs:
            _spin_until(lambda sign=sign: sign() or compacted.done(), seconds=300)
        time.sleep(self._chance.uniform(0, longest))
        return lambda: not compacted.result()

    def _compact(self):
        with suppress(KgError):  # The server was lost.
            return operate(self._directory, "compact_store")

    def reembedding(self):
        """The kill comes soon after some batch was answered, which may be the last one before the swap."""
        directory = self._directory
        before = eventually(
            lambda: (now := operate(directory, "show_reembedding"))["state"] != "running" and now
        )
        assert before["error"] is None
        [(name, api)] = [(name, api) for name, api in self._apis.items() if name != before["in_use"]]
        api.requests.clear()
        status = operate(directory, "start_reembedding", embedder=name, embedder_url=api.url)
        batches = self._chance.randint(0, (status["remaining"] or 0) // 64) + 1
        _spin_until(lambda: len(api.requests) > batches)
        time.sleep(self._chance.uniform(0, 1.5 * api.seconds))
        api.answering.clear()  # Or the next server could finish the work before it is asked.

        def was_running():
            state = operate(directory, "show_reembedding")["state"]
            api.answering.set()
            return state == "running"

        return was_running
