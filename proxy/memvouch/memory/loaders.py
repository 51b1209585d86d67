"""Threads that load prices, a vocabulary or a model. A process never waits for one before it ends."""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_NAME = "memvouch-loader"


def start(load: Callable[[], None], after: threading.Event | None = None) -> None:
    def run() -> None:
        if after:
            after.wait()
        load()

    threading.Thread(target=run, name=_NAME, daemon=True).start()


@contextmanager
def abandoned_at_exit() -> Iterator[None]:
    """Goes around all that a process does. If a loader outlasts it, the process ends after its `atexit` handlers.

    What would come next frees ONNX Runtime and OpenSSL under the loader's feet, and the process would crash.
    """
    status, unfinished = 1, list[threading.Thread]()

    def leave() -> None:
        if any(thread.is_alive() for thread in unfinished):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(status)

    # The first to be registered is the last to run.
    atexit.register(leave)
    earlier = threading.enumerate()
    try:
        yield
        status = 0
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise
    finally:
        unfinished += [thread for thread in threading.enumerate() if thread.name == _NAME and thread not in earlier]
