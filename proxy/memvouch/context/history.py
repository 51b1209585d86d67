"""A conversation's history, with what memory knows about each item."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from msgspec import Struct

from memvouch.evidence.sources import Kind, Source
from memvouch.wire.conversation import Conversation
from memvouch.wire.items import Item, Role

Count = Callable[[str], int]
_KIND = attrgetter("kind")


class Entry(Struct, frozen=True, gc=False):
    """`sources` and `sizes` (in tokens) run parallel to the item's parts."""

    item: Item
    sources: tuple[Source, ...]
    sizes: tuple[int, ...]
    reasoning_tokens: int
    tokens: int
    # Both cover the history up to and including this item.
    running_tokens: int
    chain: bytes

    @property
    def prompts(self) -> list[Source]:
        """What was said to the model here, as opposed to output and a harness's notices."""
        return [] if self.item.role is Role.MODEL else [each for each in self.sources if each.kind is Kind.MESSAGE]

    @property
    def continues_step(self) -> bool:
        """A tool's result, whether native or handed back as a user message."""
        return self.item.role is Role.TOOL or Kind.OUTPUT in map(_KIND, self.sources)


class History(Struct, frozen=True):
    conversation: Conversation
    entries: Sequence[Entry]
    # Instructions and tools.
    frame_tokens: int
    # The client drops old messages itself, so no two of its requests share a prefix.
    slides: bool = False

    @property
    def tokens(self) -> int:
        return self.frame_tokens + self.entries[-1].running_tokens

    @property
    def has_steps(self) -> bool:
        """Whether it is an agent's, and not a plain chat."""
        return any(map(attrgetter("continues_step"), reversed(self.entries)))

    def tokens_between(self, start: int, end: int) -> int:
        first = self.entries[start]
        return self.entries[end - 1].running_tokens - first.running_tokens + first.tokens

    def newest_tokens(self, replies: int) -> int:
        """The size of the last few replies and what followed each. Two make about the newest two exchanges."""
        at = len(self.entries) - 1
        while at and replies:
            at -= 1
            replies -= self.entries[at].item.role is not Role.MODEL and self.entries[at + 1].item.role is Role.MODEL
        return self.entries[-1].running_tokens - self.entries[at].running_tokens
