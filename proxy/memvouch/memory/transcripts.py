"""Recent conversations as they were last read, so that a request costs only what is new in it."""

import time
from collections import OrderedDict
from collections.abc import Sequence
from itertools import takewhile

import msgspec
from msgspec import Raw, Struct

from memvouch.context.history import Entry
from memvouch.context.view import View
from memvouch.evidence.sources import Source
from memvouch.wire.conversation import Request
from memvouch.wire.items import Item

# What Python takes for each, beside its texts.
_TRANSCRIPT_BYTES, _ITEM_BYTES, _PART_BYTES = 2500, 550, 450
# A view's text is held as it is, rendered, and as part of its proof or its count.
_VIEW_COPIES = 3
# By then the provider's cache is usually cold, and reading the history again is the smaller cost.
IDLE_SECONDS = 360
# A request this short is read again in a few milliseconds. Most such talks are over, and would fill the room.
_SHORT_BYTES, _SHORT_IDLE_SECONDS = 64_000, 60
# Sub-agents and parallel sessions of one harness open alike.
_PER_OPENING = 8


class Trail(Struct, frozen=True, gc=False):
    """What capture carries from one item to the next."""

    parent: str
    fingerprint: bytes
    secrets: frozenset[str] = frozenset()
    # The sum of `weight_of` over the items so far.
    weight: int = 0


class Transcript(Struct, eq=False):
    """Only what the store has committed is cached. `key` is keyed by scope, so no partition sees another's."""

    key: bytes
    size: int
    counted_with: str
    items: Sequence[Item]
    entries: Sequence[Entry]
    trails: Sequence[Trail]
    frame: tuple[bytes | Raw, ...]
    frame_tokens: int
    slides: bool
    view: View
    # The scope's count of erasures when it was read.
    erasures: int = 0


def weight_of(item: Item, sources: Sequence[Source]) -> int:
    """The bytes that an item takes in a transcript. One emoji makes a text take four for each character."""
    weight = _ITEM_BYTES + len(item.raw) + item.reasoning.__sizeof__() + sum(map(len, item.signatures))
    for part, source in zip(item.parts, sources, strict=True):
        weight += _PART_BYTES + part.text.__sizeof__() * (1 if source.text is part.text else 2)
    return weight


def _weight(transcript: Transcript) -> int:
    view, entries = transcript.view, transcript.entries
    history = transcript.trails[-1].weight + 2 * sum(map(len, transcript.frame))
    added_to = [*view.edit.injections, *([view.edit.digest.position] if view.edit.digest else [])]
    rendered = sum([len(entries[at].item.raw) for at in added_to if at < len(entries)])
    edited = _VIEW_COPIES * len(msgspec.msgpack.encode((view.edit, view.proof))) if view.id else 0
    return _TRANSCRIPT_BYTES + max(history, 2 * transcript.size) + rendered + edited


class Transcripts:
    """The one that was kept longest ago gives way. The newest stays until it is idle, however large it is."""

    def __init__(self, megabytes: float = 32) -> None:
        """In memory, a transcript takes a little over twice the size of its request."""
        self._room = megabytes * 1e6
        # A list is replaced and never altered, since `closest` may be running in a thread.
        self._by_key, self._bytes = dict[bytes, list[Transcript]](), 0
        # Each one's weight, and when it was kept.
        self._kept = OrderedDict[Transcript, tuple[int, float]]()

    def clear(self) -> None:
        self._by_key.clear()
        self._kept.clear()
        self._bytes = 0

    def closest(self, key: bytes, request: Request, erasures: int) -> tuple[Transcript | None, int]:
        """The transcript that shares the most items with `request`, and how many."""
        valid = [each for each in self._by_key.get(key, ()) if each.erasures == erasures]
        shares = [(each, request.shared_with(each.items)) for each in reversed(valid)]
        return max(shares, key=lambda share: share[1], default=(None, 0))

    def keep(self, transcript: Transcript) -> None:
        def is_continued(earlier: Transcript) -> bool:
            last = len(earlier.entries) - 1
            return last < len(transcript.entries) and transcript.entries[last].chain == earlier.entries[last].chain

        old = self._by_key.get(transcript.key, [])
        others = [each for each in old if not is_continued(each)][1 - _PER_OPENING :]
        self._by_key[transcript.key] = [*others, transcript]
        for each in old:
            if each not in others:
                self._bytes -= self._kept.pop(each)[0]
        self._kept[transcript] = weight, _ = _weight(transcript), time.monotonic()
        self._bytes += weight
        while self._bytes > self._room and len(self._kept) > 1:
            self._drop(next(iter(self._kept)))

    def drop_idle(self) -> None:
        now, kept = time.monotonic(), self._kept
        for each in [*takewhile(lambda each: now - kept[each][1] > min(_SHORT_IDLE_SECONDS, IDLE_SECONDS), kept)]:
            if each.size <= _SHORT_BYTES or now - kept[each][1] > IDLE_SECONDS:
                self._drop(each)

    def _drop(self, transcript: Transcript) -> None:
        self._bytes -= self._kept.pop(transcript)[0]
        if others := [each for each in self._by_key[transcript.key] if each is not transcript]:
            self._by_key[transcript.key] = others
        else:
            del self._by_key[transcript.key]
