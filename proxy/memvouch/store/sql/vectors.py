"""How passages are claimed for embedding, and how their vectors are stored.

A vector has a byte for each dimension to rank by, and a bit for each to pick a shortlist.
"""

from collections.abc import Iterable

import numpy as np

from memvouch.evidence.sources import Source
from memvouch.store.index import Unembedded, Vector
from memvouch.store.sql import Connection
from memvouch.store.sql.rows import SOURCE, source_of

SHORTLIST, FILTERED_SHORTLIST = 256, 4000
# If the worker that claimed a passage has died, another takes it after this long.
CLAIM_SECONDS = 3
LARGEST_CLAIM = 64
# A source is read whole for each claim, so one that is n times as long as this gives n times as many passages.
_READ_AT_EASE = 1_000_000


def claim_first(
    db: Connection, waiting: Iterable[tuple[int, int, int, int]], characters: float, now: float
) -> list[Unembedded]:
    """Each of `waiting` is a passage, its start and stop, and the number of its source."""
    claimed, sources = list[Unembedded](), dict[int, Source]()
    for passage, start, stop, number in waiting:
        if number not in sources:
            if not (row := db.execute(f"SELECT {SOURCE} FROM sources WHERE number = ?", (number,)).fetchone()):
                continue
            sources[number] = source_of(row)
        claimed.append(Unembedded(passage, sources[number], (start, stop)))
        characters -= (stop - start) / max(1, len(sources[number].text) / _READ_AT_EASE)
        if characters <= 0 or len(claimed) == LARGEST_CLAIM:
            break
    db.executemany("UPDATE vectors SET claimed = ? WHERE passage = ?", [(now, each.passage) for each in claimed])
    return claimed


def packed(vector: Vector) -> bytes:
    signs = np.packbits(vector > 0).tobytes()
    return signs + bytes(-len(signs) % 8)


def stored(vector: Vector | None) -> tuple[bytes, bytes]:
    """Its signs and its bytes. Both are empty if the model could not read the passage."""
    if vector is None or not (largest := float(np.abs(vector).max())):
        return b"", b""
    return packed(vector), np.rint(vector * (127 / largest)).astype(np.int8).tobytes()
