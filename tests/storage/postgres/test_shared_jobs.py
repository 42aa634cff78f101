import threading
from contextlib import ExitStack, closing

import pytest

from kg.model.scopes import Caller
from kg.storage.choosing import open_backend
from kg.storage.jobs import Jobs

PATIENCE = 30


class Runner:
    """One server's jobs. A slow one gets to step 3 of 10 and stays there until it is interrupted."""

    def __init__(self, directory, url):
        directory.mkdir()
        self._backend = open_backend(directory, url)
        self._backend.open_journal(None).close()
        self.jobs = Jobs(self._backend.jobs_file, self._backend.shared_jobs())
        self.began_at, self.under_way, self.finishes = [], threading.Event(), False
        self.jobs.start({"slow": self._slow, "quick": lambda *_: {"by": directory.name}, "bad": self._bad})

    def _slow(self, job, report):
        self.began_at.append(job.done)
        while not self.finishes:
            report(3, 10)
            self.under_way.set()

    def _bad(self, job, report):
        raise ValueError("a nul \0 and a lone \ud800")

    def close(self):
        self.jobs.close()
        self._backend.close()


@pytest.fixture
def runners(tmp_path, database):
    with ExitStack() as opened:
        yield [
            opened.enter_context(closing(Runner(tmp_path / name, database))) for name in ("first", "second")
        ]


def test_a_job_runs_where_it_was_queued_and_is_seen_everywhere(runners):
    first, second = runners
    ids = [first.jobs.enqueue("quick", {}, "ada") for _ in range(5)]

    assert second.jobs.wait_until_idle(PATIENCE, "ada")
    assert [(job.id, job.result) for job in second.jobs.of("ada")] == [
        (id, {"by": "first"}) for id in sorted(ids)
    ]
    assert len(second.jobs.newest("ada", "done", max(ids), 10)) == 4


def test_another_server_goes_on_with_the_job_of_one_that_has_gone(runners):
    first, second = runners
    id = first.jobs.enqueue("slow", {}, "ada")
    assert first.under_way.wait(PATIENCE)
    second.finishes = True
    assert not second.jobs.wait_until_idle(0.6)
    first.close()

    assert second.jobs.wait_until_idle(PATIENCE)
    assert (second.began_at, second.jobs.owned("ada", id).state) == ([3], "done")


def test_any_server_cancels_a_job_and_runs_it_again(runners):
    first, second = runners
    id = first.jobs.enqueue("slow", {}, "ada")
    assert first.under_way.wait(PATIENCE)
    second.finishes = True
    second.jobs.cancel(id)
    second.jobs.retry(id, Caller.owner())

    assert first.jobs.wait_until_idle(PATIENCE)
    assert (first.began_at, second.began_at) == ([0], [3])


def test_a_failure_is_saved_whatever_its_message_holds(runners, caplog):
    caplog.set_level("CRITICAL", "kg.storage.jobs")  # pytest-xdist cannot send a lone surrogate.
    id = runners[0].jobs.enqueue("bad", {}, "ada")
    runners[1].jobs.wait_for(id, PATIENCE)

    assert runners[1].jobs.owned("ada", id).error == "a nul   and a lone \\ud800"
