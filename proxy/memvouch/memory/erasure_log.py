"""A copy of each erasure's record, kept beside the store. A store that is put back from a backup is held to it."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from memvouch.receipts import key_files
from memvouch.store import StoreError
from memvouch.store.erasures import Erasure

log = logging.getLogger(__name__)


class Logged(Struct, frozen=True):
    # The scope's opaque name.
    scope: str
    erasure: Erasure


class ErasureLog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def append(self, entry: Logged) -> None:
        try:
            with key_files.private(self._path, append=True) as file:
                # The line before may have been cut short by a crash.
                file.write(b"\n" + msgspec.json.encode(entry))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise StoreError(f"cannot write {self._path.name}: {error.strerror}") from None

    def entries(self) -> Iterator[Logged]:
        try:
            with self._path.open("rb") as file:
                for line in filter(bytes.strip, file):
                    try:
                        yield msgspec.json.decode(line, type=Logged)
                    except ValueError:
                        log.warning("erasure_log_line_damaged")
        except FileNotFoundError:
            return
        except OSError as error:
            raise StoreError(f"cannot read {self._path.name}: {error.strerror}") from None
