"""Keeps what was worked out from a partition's texts, such as their tokens, since the same few are quoted often."""

import re
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from memvouch.evidence.sources import Scope, Source

T = TypeVar("T")
# Past this, all start again.
_MOST_BYTES = 4 << 20
# Roughly what a result takes with its key. A set of terms takes more, and a count less.
_ENTRY_BYTES, _BYTES_A_CHARACTER = 300, 6
# o200k_base joins nothing across a line's end unless a space or slash follows, nor a word to the space after it.
# A heading's first word is the fence's own mark, and the rest of it recurs.
_BETWEEN_TOKENS = re.compile(r"\n(?=[^\s/])(\[[0-9a-f]+(?= )|)")


class Memo:
    """One partition's, as of one count of its erasures. `charge` is told the bytes of each new result."""

    def __init__(self, erasures: int = 0, charge: Callable[[int], None] = lambda size: None) -> None:
        self.erasures, self._charge, self._results = erasures, charge, dict[Hashable, dict[Hashable, Any]]()

    def of(self, function: Callable[..., T]) -> Callable[..., T]:
        """`function` takes a text first, depends on nothing but its arguments, and gives what nobody alters."""
        results = self._results.setdefault(function, {})

        def remembered(*arguments: Any) -> T:
            result: T | None = results.get(arguments)
            if result is None:
                result = results[arguments] = function(*arguments)
                self._charge(_ENTRY_BYTES + _BYTES_A_CHARACTER * len(arguments[0]))
            return result

        return remembered

    def of_sources(self, function: Callable[[Source], T]) -> Callable[[Source], T]:
        """For a result of about the source's size. The source itself is not held on to."""
        results = self._results.setdefault(function, {})

        def remembered(source: Source) -> T:
            result: T | None = results.get(key := (source.id, hash(source.text), source.kind, source.authority))
            if result is None:
                result = results[key] = function(source)
                self._charge(_ENTRY_BYTES + source.text.__sizeof__() * 5 // 4)
            return result

        return remembered

    def tokens(self, count: Callable[[str], int], fenced: str) -> int:
        """What o200k_base's `count` finds in the whole. Only the lines that are new are given to it."""
        known, (*pieces, last) = self.of(count), _BETWEEN_TOKENS.split(fenced)
        return sum([known(f"{line}\n") for line in pieces[::2]]) + sum(map(known, pieces[1::2])) + count(last)


class Memos:
    def __init__(self) -> None:
        self._by_partition, self._bytes = dict[tuple[str, str], Memo](), 0

    def of(self, scope: Scope) -> Memo:
        memo = self._by_partition.get(name := (scope.tenant, scope.partition))
        if memo is None or memo.erasures != scope.erasures:
            self._charge(_ENTRY_BYTES)
            memo = self._by_partition[name] = Memo(scope.erasures, self._charge)
        return memo

    def last(self, tenant: str, partition: str) -> Memo:
        """The one that the partition was last searched with, or else one that is not kept."""
        return self._by_partition.get((tenant, partition)) or Memo()

    def clear(self) -> None:
        self._by_partition, self._bytes = {}, 0

    def _charge(self, size: int) -> None:
        self._bytes += size
        if self._bytes > _MOST_BYTES:
            self.clear()
