"""Standard streams that are closed, full or no longer read."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_UNWRITABLE = errno.EPIPE, errno.ENOSPC, errno.EDQUOT


def open_missing() -> None:
    """The next file to be opened would take a closed one's number, and uvloop aborts when it has to close that."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            # Each open takes the lowest free number. Workers need it too.
            os.set_inheritable(number := os.open(os.devnull, os.O_RDWR), True)
            setattr(sys, name, os.fdopen(number, mode, errors="backslashreplace", closefd=False))


@contextmanager
def delivered() -> Iterator[None]:
    """Output that cannot be written ends a command with status 1, and quietly if its reader has had enough."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except (OSError, ExceptionGroup) as raised:
        # The MCP server writes from a task group.
        error = raised.exceptions[0] if isinstance(raised, ExceptionGroup) else raised
        if not isinstance(error, OSError) or error.errno not in _UNWRITABLE:
            raise
        if error.errno != errno.EPIPE:
            with suppress(OSError):
                print(f"memvouch: cannot write {error.filename or 'the output'}: {error.strerror}", file=sys.stderr)
        sys.exit(1)
    finally:
        for stream in sys.stdout, sys.stderr:
            try:
                stream.flush()
            except OSError:
                # Python would try once more as it ends, complain, and make the status 120.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
