"""Feeds spoiled input to a real store, in a process that cannot open a socket and that a hang cannot hold."""

import logging
import re
import signal
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from random import Random

from kg.model.errors import KgError
from kg.storage.no_sockets import deny_sockets
from tests.fuzz.mutations import mutated, swollen, with_one_awkward
from tests.fuzz.parsers import parsers
from tests.fuzz.samples import ONCE_FAULTY
from tests.fuzz.valid_calls import valid_calls
from tests.support.facts import fact
from tests.support.memory import Memory
from tests.support.writes import markdown_folder, outcome

_PROCESSOR_SECONDS = 10
_RUN = re.compile(r"(.{1,40}?)\1{50,}+")
_PATIENCE = {"query_timeout": 60, "import_timeout": 60}


class _Hang(BaseException):
    pass


def apart(trial, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=_confine) as process:
        return process.submit(trial, *arguments).result()


def _confine():
    def give_up(*_):
        raise _Hang

    assert deny_sockets()
    logging.disable()
    signal.signal(signal.SIGVTALRM, give_up)


def fault_of(read, given):
    """What went wrong and where, or None for a result or a refusal."""
    signal.setitimer(signal.ITIMER_VIRTUAL, _PROCESSOR_SECONDS)
    try:
        read(given)
    except (Exception, _Hang) as error:
        if isinstance(error, KgError) and error.code not in ("E_INTERNAL", "E_TIMEOUT"):
            return None
        cause = error.__cause__ or error
        ours = [frame for frame in traceback.extract_tb(cause.__traceback__) if "/kg/" in frame.filename]
        place = f"{ours[-1].filename.rpartition('/kg/')[2]}:{ours[-1].lineno}" if ours else "a test"
        return f"{type(cause).__name__} at {place}", str(cause)[-300:]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def faults_in(name, read, inputs):
    """The shortest input for each fault."""
    faults = {}
    for given in sorted(inputs, key=lambda one: len(ascii(one))):
        if fault := fault_of(read, given):
            faults.setdefault(fault[0], f"{name}: {fault[0]}: {fault[1]!a}\n    {_shortened(ascii(given))}")
    return list(faults.values())


def _shortened(text):
    return _RUN.sub(lambda run: f"<{run[1]} x {len(run[0]) // len(run[1])}>", text)[:1_500]


def try_parsers(folder, mutations, swellings, seed=1, names=None):
    with Memory(folder / "data", **_PATIENCE) as memory:
        people = [{"name": name, "kind": "Person", "properties": {"desk": 14}} for name in ("Ada", "Ben")]
        memory.remember(entities=[*people, {"name": "Acme", "kind": "Organization"}])
        memory.remember(text="Ada joined.", facts=[fact("Ada", "works_at", "Acme", "2021")])
        faults = []
        for name, (read, sample, characters) in parsers(memory, folder).items():
            if names is None or name in names:
                read(sample)
                random = Random(f"{name} {seed}")
                inputs = [mutated(random, sample) for _ in range(mutations)]
                inputs += [swollen(random, sample, characters) for _ in range(swellings)]
                inputs += [sample.replace(*change, 1) for change in ONCE_FAULTY.get(name, ())]
                faults += faults_in(name, read, inputs)
        return faults


def try_arguments(folder, each, seed=1):
    root = markdown_folder(folder / "in")
    with Memory(folder / "data", ingest_roots=[root], **_PATIENCE) as memory:
        faults = []
        for name, calls in valid_calls(partial(outcome, memory), root).items():
            spoiled = [one for arguments in calls for one in with_one_awkward(arguments)]
            inputs = Random(f"{name} {seed}").sample(spoiled, min(each, len(spoiled)))
            faults += faults_in(name, lambda arguments, name=name: memory.call(name, **arguments), inputs)
        memory.wait_for_idle()
        return faults + [str(problem) for problem in memory.check_store()["problems"]]
