"""The Merkle tree of RFC 6962, and the checks of RFC 9162. It does no I/O.

A proof is planned as spans of leaves, so that its hashes can be fetched from wherever the tree is kept.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from hashlib import sha256

# The leaves from the first number up to, and not including, the second.
Span = tuple[int, int]
EMPTY = sha256().digest()


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\0" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def perfect(span: Span) -> Iterator[Span]:
    """The subtrees that make up a span of the tree, from left to right. Each has a power of two of leaves."""
    start, stop = span
    while start < stop:
        width = 1 << (stop - start).bit_length() - 1
        yield start, start + width
        start += width


def joined(hashes: Sequence[bytes]) -> bytes:
    """The hash of a span, from those of its perfect subtrees."""
    return reduce(lambda right, left: node_hash(left, right), reversed(hashes)) if hashes else EMPTY


class Frontier:
    """The hashes of a tree's perfect subtrees, which are all that it takes to extend it."""

    def __init__(self, size: int = 0, hashes: Sequence[bytes] = ()) -> None:
        self.size, self._hashes = size, list(hashes)

    @property
    def root(self) -> bytes:
        return joined(self._hashes)

    def append(self, leaf: bytes) -> list[bytes]:
        """Returns the hashes of the subtrees of 1, 2, 4, … leaves that this one completes."""
        completed = [leaf]
        while self.size >> len(completed) - 1 & 1:
            completed.append(node_hash(self._hashes.pop(), completed[-1]))
        self._hashes.append(completed[-1])
        self.size += 1
        return completed


def inclusion_spans(index: int, size: int) -> list[Span]:
    """RFC 6962, 2.1.1, for `0 <= index < size`."""
    spans, start, stop = list[Span](), 0, size
    while stop - start > 1:
        middle = _middle(start, stop)
        spans.append((middle, stop) if index < middle else (start, middle))
        start, stop = (start, middle) if index < middle else (middle, stop)
    return spans[::-1]


def consistency_spans(earlier: int, size: int) -> list[Span]:
    """RFC 6962, 2.1.2, for `0 <= earlier <= size`."""
    spans, start, stop = list[Span](), 0, size
    while earlier and stop != earlier:
        middle = _middle(start, stop)
        spans.append((middle, stop) if earlier <= middle else (start, middle))
        start, stop = (start, middle) if earlier <= middle else (middle, stop)
    # The verifier has the earlier root, so a subtree that is the whole earlier tree is left out.
    return ([(start, stop)] if start else []) + spans[::-1]


def roots(leaf: bytes, index: int, size: int, path: Sequence[bytes]) -> tuple[bytes, bytes] | None:
    """Where an inclusion path leads: to the root when this leaf was the last, and to the root at `size`."""
    return _climb(leaf, index, size - 1, path) if 0 <= index < size else None


def is_consistent(earlier: int, earlier_root: bytes, size: int, root: bytes, path: Sequence[bytes]) -> bool:
    """RFC 9162, 2.1.4.2. Every tree extends the empty one, and itself."""
    if not 0 < earlier < size:
        return not path and (earlier, earlier_root) in ((0, EMPTY), (size, root))
    hashes = path if earlier & earlier - 1 else [earlier_root, *path]
    level = (earlier & -earlier).bit_length() - 1
    reached = _climb(hashes[0], earlier - 1 >> level, size - 1 >> level, hashes[1:]) if hashes else None
    return reached == (earlier_root, root)


def _climb(start: bytes, node: int, last: int, path: Sequence[bytes]) -> tuple[bytes, bytes] | None:
    """The hashes above a node: with its left siblings alone, and with all. None if the path has the wrong length."""
    left = whole = start
    for sibling in path:
        if not last:
            return None
        if node & 1 or node == last:
            left, whole = node_hash(sibling, left), node_hash(sibling, whole)
            while not node & 1:
                node, last = node >> 1, last >> 1
        else:
            whole = node_hash(whole, sibling)
        node, last = node >> 1, last >> 1
    return None if last else (left, whole)


def _middle(start: int, stop: int) -> int:
    return start + (1 << (stop - start - 1).bit_length() - 1)
