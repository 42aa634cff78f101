"""How kg's own processes collect garbage and give freed memory back to the operating system."""

import gc
import sys


def collect_garbage_less_often() -> None:
    """Imports and large commits make many objects and few cycles. Scanning them took a third of their time.

    What exists by now is never scanned again. This holds for the whole process, so it is not done in a
    program that has only opened a graph.
    """
    gc.freeze()
    gc.set_threshold(20_000, 20, 100)


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, so one large write would leave the process large for good."""
    import ctypes  # Here, since every command imports this module.

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
