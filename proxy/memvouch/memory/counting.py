"""Counts the tokens of a long history on two cores. The tokenizer works without the interpreter's lock."""

import asyncio
from collections.abc import Sequence

from memvouch.memory.tokens import Counter
from memvouch.wire.items import Item

# Bytes. Counting so many takes about ten milliseconds.
WORTH_SHARING = 80_000


class _Counted(Counter):
    def __init__(self, counts: dict[str, int]) -> None:
        self._counts = counts

    def count(self, text: str) -> int:
        return self._counts[text]


async def ahead(items: Sequence[Item], counter: Counter) -> Counter:
    """A counter that knows the texts of `items`, and no others."""

    def count(some: Sequence[Item]) -> dict[str, int]:
        texts = {text for item in some for text in (item.reasoning, *(part.text for part in item.parts))}
        return {text: counter.count(text) for text in texts}

    # Calls and their far longer results take turns, so every other item would be no fair half.
    first, second = await asyncio.gather(
        *(asyncio.to_thread(count, [*items[at::4], *items[at + 1 :: 4]]) for at in (0, 2))
    )
    return _Counted(first | second)
