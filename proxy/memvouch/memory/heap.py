"""Keeps the process small: how memory is collected, and given back to the system."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

# From glibc's malloc.h.
_M_ARENA_MAX = -8
# After two dozen long histories, a server with two holds 45 MB less than with one for each thread.
_ARENAS = 2
# So many come between two collections of everything, which take over 10 ms.
_YOUNG_COLLECTIONS = 15


@contextmanager
def lasting() -> Iterator[None]:
    """For loading what lives as long as the process. It is not searched for cycles, meanwhile or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def share_between_threads() -> None:
    """glibc gives each thread a heap of its own, and what is free in one is of no use to the others."""
    _call_glibc("mallopt", _M_ARENA_MAX, _ARENAS)


def collect() -> None:
    """A server makes so few cycles that Python would leave them, and the bodies that they hold, for hours."""
    gc.collect(2 if gc.get_count()[2] >= _YOUNG_COLLECTIONS else 1)


def trim() -> None:
    """glibc keeps what a thread has freed, and loading a model frees ten megabytes."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(_glibc(), name, None)):
        function(*arguments)


@cache
def _glibc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
