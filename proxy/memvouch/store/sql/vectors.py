"""How a vector is stored: a byte for each dimension to rank by, and a bit for each to pick a shortlist."""

import numpy as np

from memvouch.store.index import Vector

SHORTLIST, FILTERED_SHORTLIST = 256, 4000
# If the worker that claimed a passage has died, another takes it after this long.
CLAIM_SECONDS = 3
LARGEST_CLAIM = 64


def packed(vector: Vector) -> bytes:
    signs = np.packbits(vector > 0).tobytes()
    return signs + bytes(-len(signs) % 8)


def stored(vector: Vector | None) -> tuple[bytes, bytes]:
    """Its signs and its bytes. Both are empty if the model could not read the passage."""
    if vector is None or not (largest := float(np.abs(vector).max())):
        return b"", b""
    return packed(vector), np.rint(vector * (127 / largest)).astype(np.int8).tobytes()
