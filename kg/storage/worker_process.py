"""The inside of a worker: runs the functions that its pool sends, one at a time."""

import os
import resource
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection

from kg.model.errors import KgError
from kg.storage.heap import collect_garbage_less_often
from kg.storage.no_sockets import deny_sockets

_PARENT_CHECK_SECONDS = 0.2


def _exit_with(parent: int) -> None:
    """An owner that was killed cannot end its workers, and a runaway query would never notice."""
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)


def main(descriptor: int, parent: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    deny_sockets()
    collect_garbage_less_often()
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    connection = Connection(descriptor)
    while True:
        try:
            function, arguments = connection.recv()
        except (EOFError, ConnectionError):
            os._exit(0)
        try:
            connection.send((function(*arguments), None))
        except KgError as error:
            connection.send((None, error))
        except Exception:
            connection.send((None, RuntimeError(traceback.format_exc())))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
