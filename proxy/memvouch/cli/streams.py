"""Standard streams that are closed, full or no longer read."""

import os
import sys


def open_missing() -> None:
    """The next file to be opened would take a closed one's number, and uvloop aborts when it has to close that."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            # Each open takes the lowest free number. Workers need it too.
            os.set_inheritable(number := os.open(os.devnull, os.O_RDWR), True)
            setattr(sys, name, os.fdopen(number, mode, errors="backslashreplace", closefd=False))
