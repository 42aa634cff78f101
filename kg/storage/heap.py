"""Gives freed memory back to the operating system."""

import ctypes
import sys


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, so one large write would leave the process large for good."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
