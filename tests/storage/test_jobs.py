import threading
from contextlib import closing

import pytest

from kg.storage.jobs import Jobs

PATIENCE = 30


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state" / "jobs.sqlite"


@pytest.fixture
def jobs(path):
    with closing(Jobs(path)) as opened:
        yield opened


def states(jobs):
    return [job.state for job in jobs.in_states("queued", "running", "done", "failed", "cancelled")]


class Endless:
    """A handler that gets to step 3 of 10 and stays there until it is interrupted."""

    def __init__(self):
        self.under_way = threading.Event()

    def __call__(self, job, report):
        while True:
            report(3, 10)
            self.under_way.set()


def test_queued_jobs_outlive_the_process_and_run_oldest_first(path):
    with closing(Jobs(path)) as jobs:
        for number in range(5):
            jobs.enqueue("count", {"number": number})
    seen = []
    with closing(Jobs(path)) as jobs:
        jobs.start({"count": lambda job, _: seen.append(job.payload["number"])})
        assert jobs.wait_until_idle(PATIENCE)
        assert (seen, states(jobs)) == ([0, 1, 2, 3, 4], ["done"] * 5)


def test_an_interrupted_job_resumes_from_its_last_report(path):
    endless, resumed = Endless(), []
    with closing(Jobs(path)) as jobs:
        jobs.start({"slow": endless})
        jobs.enqueue("slow", {})
        assert endless.under_way.wait(PATIENCE)
        [running] = jobs.in_states("running")
        assert (running.done, running.total) == (3, 10)
        assert running.eta_seconds > 0
        assert not jobs.wait_until_idle(0)
    with closing(Jobs(path)) as jobs:
        jobs.start({"slow": lambda job, _: resumed.append(job.done)})
        assert jobs.wait_until_idle(PATIENCE)
        assert (resumed, states(jobs)) == ([3], ["done"])


def test_cancelling_stops_a_running_job_and_skips_a_queued_one(jobs):
    endless = Endless()
    running, queued = jobs.enqueue("slow", {}), jobs.enqueue("slow", {})
    jobs.enqueue("quick", {})
    jobs.start({"slow": endless, "quick": lambda *_: None})
    assert endless.under_way.wait(PATIENCE)
    jobs.cancel(queued)
    jobs.cancel(running)
    assert jobs.wait_until_idle(PATIENCE)
    assert states(jobs) == ["cancelled", "cancelled", "done"]


def test_a_job_that_fails_or_has_no_handler_keeps_its_cause_and_blocks_no_other(jobs):
    for kind in ("divide", "from a newer kg", "quick"):
        jobs.enqueue(kind, {})
    jobs.start({"divide": lambda *_: 1 / 0, "quick": lambda *_: None})
    assert jobs.wait_until_idle(PATIENCE)
    assert states(jobs) == ["failed", "failed", "done"]
    first, second = (job.error for job in jobs.in_states("failed"))
    assert "division by zero" in first
    assert "from a newer kg" in second


def test_a_standing_job_is_queued_once_and_leaves_no_record(jobs):
    runs = []
    for _ in range(3):
        jobs.ensure("sweep")
    jobs.start({"sweep": lambda job, _: runs.append(job.kind)})
    assert jobs.wait_until_idle(PATIENCE)
    assert (runs, states(jobs)) == (["sweep"], [])


def test_a_damaged_job_file_does_not_keep_the_store_from_starting(path):
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 500)
    with closing(Jobs(path)) as jobs:
        jobs.enqueue("quick", {})
        assert states(jobs) == ["queued"]


def test_a_long_job_does_not_hold_up_a_standing_one(jobs):
    endless, swept = Endless(), threading.Event()
    jobs.start({"slow": endless, "sweep": lambda *_: swept.set()})
    jobs.enqueue("slow", {})
    assert endless.under_way.wait(PATIENCE)
    jobs.ensure("sweep")
    assert swept.wait(PATIENCE)
