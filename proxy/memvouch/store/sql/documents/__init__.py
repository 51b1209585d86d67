"""Documents in either database: the records here, and the queries in `reading` and `writing`.

All content is in `sources`. A document's text is its parts, which are ordinary sources. Its head, and the pieces of
a file that waits to be read, are rows marked `withheld`: nothing lists or recalls them, and erasure blanks them.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any

from msgspec import Struct

from memvouch.evidence.sources import Authority
from memvouch.store.sql import Connection, rows

ALL = (1 << 31) - 1


class State(StrEnum):
    QUEUED = "queued"
    EXTRACTING = "extracting"
    DONE = "done"
    FAILED = "failed"
    DELETING = "deleting"


class Labels(Struct, frozen=True):
    """What a head holds. `metadata` is JSON."""

    name: str = ""
    title: str | None = None
    metadata: str | None = None


class Document(Struct, kw_only=True):
    id: str
    generation: int
    name_key: bytes
    head: str = ""
    fingerprint: bytes = b""
    status: State = State.QUEUED
    reason: str = ""
    media_type: str = ""
    size: int = 0
    authority: Authority = Authority.OBSERVED
    private_to: str = ""
    observed_at: float = 0
    created_at: float = 0
    updated_at: float = 0
    version: int = 0
    ticket: int = 0
    attempts: int = 0
    leased_until: float = 0
    # None once its head has been erased, which leaves nothing of it but keyed hashes.
    labels: Labels | None = None

    @property
    def name(self) -> str:
        return self.labels.name if self.labels else ""

    @property
    def title(self) -> str | None:
        return self.labels.title if self.labels else None

    @property
    def metadata(self) -> str | None:
        return self.labels.metadata if self.labels else None

    @property
    def is_waiting(self) -> bool:
        return self.status in (State.QUEUED, State.EXTRACTING)


class Slot(Struct, frozen=True):
    """Where a part lies in its document. `heading` is the source that holds the last heading before it."""

    source: str
    position: int
    digest: bytes
    line: int = 0
    page: int = 0
    heading: str = ""


class Statement(Struct, frozen=True):
    """A note, or a message in which the user states a fact. `metadata` is its document's, if it has one."""

    id: str
    observed_at: float
    metadata: str | None
    lapsed: bool


COLUMNS = Document.__struct_fields__[:-1]


def among(db: Connection, query: str, first: Sequence[Any], values: Sequence[Any]) -> Iterator[Any]:
    """An older form of `rows.among`, with `{}` for the list, kept for the programs that import it."""
    return rows.among(db, query.replace("%", "%%").format("%s"), values, *first)
