"""The proxy that `wrap` leaves running. Its settings come on standard input, where no other user can read them."""

import signal
import sys

import msgspec

from memvouch.cli import starting
from memvouch.cli.errors import CommandError
from memvouch.memory import loaders
from memvouch.receipts.signing import KeyFileError
from memvouch.settings import Settings, SettingsError
from memvouch.store import StoreError


def _serve() -> None:
    # A `wrap` that is waiting for its tool has signals blocked, and that is inherited.
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    with starting.quickly():
        from memvouch.cli import serve
    try:
        serve.serve(msgspec.json.decode(sys.stdin.buffer.read(), type=Settings), background=True)
    except (CommandError, KeyFileError, SettingsError, StoreError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    with loaders.abandoned_at_exit():
        _serve()
