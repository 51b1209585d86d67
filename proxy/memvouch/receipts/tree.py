"""A log's Merkle tree as the store keeps it: extends it, and reads roots and proofs from it."""

import asyncio
from collections.abc import Collection, Iterable, Sequence

import msgspec

from memvouch.receipts import merkle
from memvouch.receipts.merkle import Frontier, Span
from memvouch.store.ledger import Entry, Leaf, Log
from memvouch.wire import rawjson

_HASH = 32
# Hashing and writing this much takes a millisecond or two, which is how long a request may be kept waiting.
_BATCH, _LARGEST_INLINE = 100, 200_000


def leaf_of(signed: bytes) -> bytes:
    """The hash of a stored entry's leaf. As in `Signer.sign`, sorted compact JSON is the RFC 8785 form."""
    try:
        return merkle.leaf_hash(rawjson.encode_sorted(msgspec.json.decode(signed)))
    except (ValueError, RecursionError):
        # It was damaged before it reached the tree. It still takes its place, where a check will find it.
        return merkle.leaf_hash(signed)


def own_hash(leaf: Leaf) -> bytes:
    return leaf.hashes[:_HASH]


class Tree:
    def __init__(self, log: Log) -> None:
        self._log = log

    async def extend(self, patience: float) -> bool:
        """Gives leaves to some of the entries that have none, and says whether more may be waiting."""
        size = (await self._log.head()).size
        if not (entries := await self._log.waiting(_BATCH)):
            return False
        subtrees = list(merkle.perfect((0, size)))
        found = await self._subtrees(subtrees)
        frontier = Frontier(size, [found[each] for each in subtrees])
        if sum(len(entry.signed) for entry in entries) > _LARGEST_INLINE:
            leaves = await asyncio.to_thread(_grown, frontier, entries)
        else:
            leaves = _grown(frontier, entries)
        return not await self._log.append(leaves, patience) or len(entries) == _BATCH

    async def catch_up(self, patience: float) -> None:
        while await self.extend(patience):  # noqa: ASYNC110 (it lets requests in between batches)
            await asyncio.sleep(0)

    async def root(self, size: int) -> str:
        return (await self._paths([[(0, size)]]))[0][0]

    async def inclusion(self, indexes: Iterable[int], size: int) -> list[list[str]]:
        return await self._paths([merkle.inclusion_spans(index, size) for index in indexes])

    async def consistency(self, earlier: int, size: int) -> list[str]:
        return (await self._paths([merkle.consistency_spans(earlier, size)]))[0]

    async def _paths(self, plans: Sequence[Sequence[Span]]) -> list[list[str]]:
        parts = {span: list(merkle.perfect(span)) for span in {span for plan in plans for span in plan}}
        found = await self._subtrees({each for subtrees in parts.values() for each in subtrees})
        hashes = {span: merkle.joined([found[each] for each in subtrees]).hex() for span, subtrees in parts.items()}
        return [[hashes[span] for span in plan] for plan in plans]

    async def _subtrees(self, subtrees: Collection[Span]) -> dict[Span, bytes]:
        """A hash that was cut out of the store reads as zeros. The log can go on, and no proof hides the gap."""
        stored = await self._log.hashes({stop - 1 for _, stop in subtrees})

        def read(start: int, stop: int) -> bytes:
            at = ((stop - start).bit_length() - 1) * _HASH
            return stored.get(stop - 1, b"")[at : at + _HASH].ljust(_HASH, b"\0")

        return {span: read(*span) for span in subtrees}


def _grown(frontier: Frontier, entries: Sequence[Entry]) -> list[Leaf]:
    return [Leaf(frontier.size, entry.id, b"".join(frontier.append(leaf_of(entry.signed)))) for entry in entries]
