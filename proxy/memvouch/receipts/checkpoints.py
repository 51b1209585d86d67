"""What a checkpoint says, and the copy of the newest one that is kept outside the store."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from memvouch.store import StoreError

Hash = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Count = Annotated[int, Meta(ge=0, lt=1 << 53)]
log = logging.getLogger(__name__)


class Checkpoint(Struct, frozen=True):
    kind: Literal["checkpoint"]
    key_id: str
    log: str
    size: Count
    root: Hash
    time: str


def read(signed: bytes) -> Checkpoint | None:
    try:
        return msgspec.json.decode(signed, type=Checkpoint)
    except (ValueError, RecursionError):
        return None


class Witness:
    """A store that is put back from a backup does not match this file, or comes without it.

    One that is not `required` is a replica's own, so a new replica has none, and that says nothing of the store.
    """

    def __init__(self, path: Path, *, required: bool = True) -> None:
        self.path, self._required = path, required

    def read(self) -> bytes | None:
        """None if it is required and there is no file."""
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None if self._required else b""
        except OSError as error:
            raise StoreError(f"cannot read {self.path.name}: {error.strerror}") from None

    def prepare(self) -> None:
        """Comes before a checkpoint is stored, so that a crash cannot leave a store that seems to be a copy."""
        try:
            if not self.path.exists():
                self.path.touch(mode=0o600)
        except OSError as error:
            raise StoreError(f"cannot write {self.path.name}: {error.strerror}") from None

    def write(self, signed: bytes) -> None:
        """Writes in place, since a file that a crash has garbled only says nothing until the next checkpoint."""
        try:
            self.path.write_bytes(signed + b"\n")
        except OSError as error:
            log.warning("checkpoint_not_copied", extra={"fields": {"cause": error.strerror}})
