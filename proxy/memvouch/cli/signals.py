"""What Ctrl-C does to a command."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType


def end_at_ctrl_c() -> None:
    """Raised in an import or as Python ends, KeyboardInterrupt is printed, lost or turned into another error."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C raises KeyboardInterrupt here, for work that has something to finish or undo."""
    is_fatal = signal.getsignal(signal.SIGINT) is signal.SIG_DFL
    with handled([signal.SIGINT] if is_fatal else [], signal.default_int_handler):
        yield


@contextmanager
def handled(numbers: Iterable[int], handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    with ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                restoring.callback(signal.signal, number, signal.signal(number, handler))
        yield
