"""One bit of each dimension of a scope's vectors, held in memory to pick a shortlist from."""

import threading
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from memvouch.store.index import Vector
from memvouch.store.sql.vectors import packed

# Growing copies only the last block, and a search's temporary arrays stay in the processor's cache.
BLOCK = 32_768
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
            places = block[0].searchsorted(gone).clip(max=block.shape[1] - 1)
            kept = np.ones(block.shape[1], np.bool_)
            kept[places[block[0].take(places) == gone]] = False
            return block if kept.all() else block.compress(kept, axis=1)

        self._hold([block for block in map(without, self._blocks) if block.size])

    def _hold(self, blocks: Sequence[_Block]) -> None:
        self._blocks, self.weight = blocks, sum(block.nbytes for block in blocks)

    def nearest(self, vector: Vector, count: int) -> list[int]:
        """The numbers of those that differ from `vector` in the fewest signs, rising."""
        asked = np.frombuffer(packed(vector), np.uint64)
        numbers, counts, bound = [np.empty(0, np.uint64)], [np.empty((len(asked), 0), np.uint8)], 256
        for block, differences in _differences(blocks := self._blocks, asked):
            if bound < 256:
                # To add in a byte is much the quickest. A sum that overflows only lets a far one through.
                nearer = (np.add.reduce(differences, dtype=np.uint8) < bound).nonzero()[0]
                numbers.append(block[0].take(nearer))
                counts.append(differences.take(nearer, axis=1))
            else:
                numbers.append(block[0])
                counts.append(differences.copy())
            if sum(map(len, numbers)) > (count if block is blocks[-1] else 2 * count):
                held = np.concatenate(counts, axis=1)
                distances = np.add.reduce(held, dtype=np.uint16)
                best = distances.argpartition(count)[:count]
                numbers, counts = [np.concatenate(numbers).take(best)], [held.take(best, axis=1)]
                bound = int(distances.take(best).max())
        return sorted(np.concatenate(numbers).tolist())


def _differences(blocks: Sequence[_Block], asked: NDArray[np.uint64]) -> Iterator[tuple[_Block, NDArray[np.uint8]]]:
    """Each block, and how many bits differ in each of its words. One array is used for all, and stays in the cache."""
    width = max([block.shape[1] for block in blocks], default=0)
    counts, differing = np.empty((len(asked), width), np.uint8), np.empty(width, np.uint64)
    for block in blocks:
        size = block.shape[1]
        for row, word, out in zip(block[1:], asked, counts[:, :size], strict=True):
            np.bitwise_count(np.bitwise_xor(row, word, out=differing[:size]), out=out)
        yield block, counts[:, :size]
