"""What Ctrl-C, `kill` and a closed terminal do to a command."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_ENDINGS = (signal.SIGTERM,) if sys.platform == "win32" else (signal.SIGTERM, signal.SIGHUP)


def end_at_ctrl_c() -> None:
    """Raised in an import or as Python ends, KeyboardInterrupt is printed, lost or turned into another error."""
    if _may_handle() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C raises KeyboardInterrupt here: for work that has something to undo, or a read that blocks asyncio."""
    is_ignored = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    with handled([] if is_ignored else [signal.SIGINT], signal.default_int_handler):
        yield


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """A worker started here holds Ctrl-C back until `release_ctrl_c`, since in its imports it prints a traceback."""
    from multiprocessing import resource_tracker

    with ExitStack() as held:
        if sys.platform != "win32":
            # Left to the first worker's start, this would lift the block.
            resource_tracker.ensure_running()
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            held.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def release_ctrl_c() -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})


def endings() -> list[signal.Signals]:
    """SIGTERM and SIGHUP, but for one that is to be ignored, as under `nohup`."""
    return [number for number in _ENDINGS if signal.getsignal(number) is not signal.SIG_IGN]


@contextmanager
def cleaning_up(clean: Callable[[], None]) -> Iterator[None]:
    """Calls `clean` when the block ends, or before one of the `endings` ends the process, which unwinds nothing."""
    before = {number: signal.getsignal(number) for number in map(int, endings())}

    def end(number: int, _: FrameType | None) -> None:
        clean()
        signal.signal(number, before[number])
        signal.raise_signal(number)
        # A container's first process is spared a signal that has no handler.
        os._exit(128 + number)

    with handled(before, end):
        try:
            yield
        finally:
            clean()


@contextmanager
def handled(numbers: Iterable[int], handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    with ExitStack() as restoring:
        if _may_handle():
            for number in numbers:
                restoring.callback(signal.signal, number, signal.signal(number, handler))
        yield


def _may_handle() -> bool:
    return threading.current_thread() is threading.main_thread()
