"""Runs a tool as if `wrap` were not there: with its terminal, its open files, its signals and its exit status."""

import os
import resource
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NoReturn

# The terminal sends these to the tool itself. Sent again, one Ctrl-C would be two, which ends most agents.
_FROM_KEYBOARD = {signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP}
_PASSED_ON = {*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM}
_AWAITED = {*_PASSED_ON, signal.SIGCHLD}


@contextmanager
def signals_held() -> Iterator[set[int]]:
    """For `run`, and for any thread that is started meanwhile. Gives the signals that were blocked before."""
    # Some systems discard a SIGCHLD that has no handler.
    handler = signal.signal(signal.SIGCHLD, lambda *_: None)
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
    try:
        yield set(before)
    finally:
        # One that came as the tool ended was meant for the tool.
        while late := signal.sigpending() & _PASSED_ON:
            signal.sigwait(late)
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
        signal.signal(signal.SIGCHLD, handler)


def run(program: str, command: list[str], environment: Mapping[str, str], blocked: set[int]) -> int:
    """Its exit status, or minus the signal that ended it. Raises OSError if it cannot be started."""
    ignored_by_python = signal.SIGPIPE, signal.SIGXFSZ
    pid = os.posix_spawn(program, command, environment, setsigmask=blocked, setsigdef=ignored_by_python)
    suspending = False
    while True:
        number, typed = _next_signal()
        suspending |= number == signal.SIGTSTP
        if number != signal.SIGCHLD and not typed:
            os.kill(pid, number)
        changed, status = os.waitpid(pid, os.WNOHANG | os.WUNTRACED)
        if changed and not os.WIFSTOPPED(status):
            return os.waitstatus_to_exitcode(status)
        # An agent that reads Ctrl-Z as a key stops only itself, and the shell is waiting for us.
        if changed and (suspending or _has_terminal()):
            suspending = False
            signal.raise_signal(signal.SIGTSTP)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTSTP})
            # This undoes a Ctrl-Z that the tool has had since `fg`, so until then one must stop us too.
            os.kill(pid, signal.SIGCONT)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTSTP})


def end_as(status: int) -> NoReturn:
    """A shell tells a death by a signal from an exit: only the first breaks its loop on Ctrl-C."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(128 - status if status < 0 else status)


def _next_signal() -> tuple[int, bool]:
    """Its number, and whether it came from the keyboard."""
    if sys.platform == "darwin":  # It does not say who sent a signal.
        number = signal.sigwait(_AWAITED)
        return number, number in _FROM_KEYBOARD and _has_terminal()
    else:  # noqa: RET505 - mypy reads a platform's branches only in this form.
        sent = signal.sigwaitinfo(_AWAITED)
        # A process's `kill` has a code of 0 or less.
        return sent.si_signo, sent.si_signo in _FROM_KEYBOARD and sent.si_code > 0


def _has_terminal() -> bool:
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
