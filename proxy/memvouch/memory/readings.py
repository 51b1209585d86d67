"""Keeps what was read from recent sources, since each is compared with many that come after it."""

from collections import OrderedDict
from collections.abc import Iterable

from memvouch.evidence.facts import Statement
from memvouch.evidence.sources import Scope, Source
from memvouch.memory import analysis
from memvouch.memory.embedding import Embeddings
from memvouch.store.facts import Fact

# Parsed, a character takes about 60 bytes, so this is some 10 MB.
_CACHED_CHARACTERS, _LEAST_CHARACTERS = 160_000, 200


class Reading:
    """Each part is read when it is first wanted, which is off the event loop."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._statements: list[Statement] | None = None

    @property
    def statements(self) -> list[Statement]:
        if self._statements is None:
            self._statements = analysis.statements(self.source)
        return self._statements

    def within(self, fact: Fact) -> list[Statement]:
        return [each for each in self.statements if fact.span[0] <= each.span[0] and each.span[1] <= fact.span[1]]


class Readings:
    def __init__(self, embeddings: Embeddings | None = None) -> None:
        self.embeddings = embeddings or Embeddings()
        self._kept, self._characters = OrderedDict[tuple[int, int, int, str], Reading](), 0

    def clear(self) -> None:
        self._kept.clear()
        self._characters = 0

    def of(self, scope: Scope, sources: Iterable[Source]) -> dict[str, Reading]:
        found = {source.id: self._reading(scope, source) for source in sources}
        while self._characters > _CACHED_CHARACTERS:
            self._characters -= _size(self._kept.popitem(last=False)[1])
        return found

    def _reading(self, scope: Scope, source: Source) -> Reading:
        key = scope.number, scope.generation, scope.erasures, source.id
        if key not in self._kept:
            self._kept[key] = Reading(source)
            self._characters += _size(self._kept[key])
        self._kept.move_to_end(key)
        return self._kept[key]


def _size(reading: Reading) -> int:
    return max(_LEAST_CHARACTERS, len(reading.source.text))
