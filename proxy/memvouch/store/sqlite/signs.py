"""One bit of each dimension of a scope's vectors, held in memory to pick a shortlist from."""

import threading
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from memvouch.store.index import Vector
from memvouch.store.sql.vectors import packed

# Growing copies only the last block, and a search's temporary arrays stay in the processor's cache.
BLOCK = 16_384
# The differing bits of so many words can be added up in a byte, which is much the quickest.
_WORDS_A_BYTE = 3
# A column for each vector: its row's number, and then its signs.
_Block = NDArray[np.uint64]


class Signs:
    """Whoever changes it holds `lock`. A search needs none, since a block is replaced and never altered."""

    def __init__(self) -> None:
        self._blocks: Sequence[_Block] = ()
        self.lock, self.last, self.weight = threading.Lock(), 0, 0

    def extend(self, numbers: Sequence[int], signs: bytes) -> None:
        """Takes rising numbers, all above `last`."""
        words = np.frombuffer(signs, np.uint64).reshape(len(numbers), -1).T
        blocks, added = [*self._blocks], np.ascontiguousarray(np.vstack([np.array(numbers, np.uint64), words]))
        if blocks and blocks[-1].shape[1] + len(numbers) <= BLOCK:
            added = np.hstack([blocks.pop(), added])
        self._hold([*blocks, added])
        self.last = numbers[-1]

    def remove(self, numbers: Collection[int]) -> None:
        gone = np.array([*numbers], np.uint64)

        def without(block: _Block) -> _Block:
            within = gone[(block[0, 0] <= gone) & (gone <= block[0, -1])]
            return block.compress(~np.isin(block[0], within), axis=1) if len(within) else block

        self._hold([block for block in map(without, self._blocks) if block.size])

    def _hold(self, blocks: Sequence[_Block]) -> None:
        self._blocks, self.weight = blocks, sum(block.nbytes for block in blocks)

    def nearest(self, vector: Vector, count: int) -> list[int]:
        """The numbers of those that differ from `vector` in the fewest signs, rising."""
        asked = np.frombuffer(packed(vector), np.uint64)[:, None]
        numbers, distances = np.empty(0, np.uint64), np.empty(0, np.uint16)
        for block in self._blocks:
            own = _distances(block[1:], asked)
            nearer = (own < distances.max()).nonzero()[0] if len(numbers) == count else slice(None)
            numbers, distances = np.concatenate([numbers, block[0, nearer]]), np.concatenate([distances, own[nearer]])
            if len(numbers) > count:
                best = distances.argpartition(count)[:count]
                numbers, distances = numbers[best], distances[best]
        return sorted(numbers.tolist())


def _distances(signs: NDArray[np.uint64], asked: NDArray[np.uint64]) -> NDArray[np.uint16]:
    distances = np.zeros(signs.shape[1], np.uint16)
    for first in range(0, len(asked), _WORDS_A_BYTE):
        words = slice(first, first + _WORDS_A_BYTE)
        distances += np.add.reduce(np.bitwise_count(signs[words] ^ asked[words]), dtype=np.uint8)
    return distances
