"""Gives memory that has been freed back to the system."""

import ctypes
import sys


def trim() -> None:
    """glibc keeps what a thread has freed, and loading a model frees ten megabytes."""
    if sys.platform == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)
