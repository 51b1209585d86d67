"""Importing the server is most of its start. This makes that shorter."""

import os
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from memvouch.memory import heap


@contextmanager
def quickly() -> Iterator[None]:
    # numpy would start a thread for each core, and they spin while they wait. Our matrices are too small for them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with heap.lasting(), _certificates_read_aside():
        yield


@contextmanager
def _certificates_read_aside() -> Iterator[None]:
    """Importing aiohttp reads the system's certificates twice: a tenth of a second that needs no GIL.

    The same ones are read into the same contexts, and all are there when the block ends.
    """
    read = ssl.SSLContext.set_default_verify_paths
    with ThreadPoolExecutor(1) as aside:
        ssl.SSLContext.set_default_verify_paths = lambda self: aside.submit(read, self)  # type: ignore[method-assign, assignment]
        try:
            yield
        finally:
            ssl.SSLContext.set_default_verify_paths = read  # type: ignore[method-assign]
