import random
import time

import pytest

from tests.storage import workload
from tests.storage.owner_process import OwnerProcess
from tests.support.memory import Memory

IN_FLIGHT = 30


def wait_for_the_next_append(directory):
    """Chance alone seldom hits the short stretch in which the journal is ahead of the other layers."""
    log = directory / "journal" / "journal.sqlite-wal"
    size, deadline = log.stat().st_size, time.monotonic() + 2
    while log.stat().st_size == size and time.monotonic() < deadline:
        time.sleep(0.0001)


@pytest.mark.parametrize(
    ("seed", "rounds"), [(0, 3), *(pytest.param(seed, 15, marks=pytest.mark.slow) for seed in range(1, 5))]
)
def test_kill_9_loses_nothing_acknowledged_and_leaves_no_half_commit(directory, seed, rounds):
    chance, count = random.Random(seed), 0
    for turn in range(rounds):
        with OwnerProcess(directory) as owner:
            # The first writes load the shapes and start a worker, which is time in which nothing is written.
            workload.run(owner, range(count, count := count + 10))
            for operation, arguments in map(workload.write, range(count, count + IN_FLIGHT)):
                owner.send(operation, **arguments)
            time.sleep(chance.uniform(0, 0.06))
            if turn % 3:
                wait_for_the_next_append(directory)
                time.sleep(chance.uniform(0, 0.003))
            acknowledged = count + owner.kill()
        with Memory(directory) as memory:
            count = memory.last_commit
            assert count in (acknowledged, acknowledged + 1)
            workload.assert_holds_exactly(memory, count)
    with Memory(directory) as memory:
        workload.assert_a_rebuild_gives_the_same(memory)
