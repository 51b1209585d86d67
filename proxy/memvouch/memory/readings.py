"""Keeps what was read from recent sources, since each is compared with many that come after it."""

from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

from memvouch.evidence import speakers
from memvouch.evidence.facts import Statement, features, learned
from memvouch.evidence.facts.features import Embed, Text
from memvouch.evidence.facts.model import Stems
from memvouch.evidence.facts.network import Ensemble
from memvouch.evidence.sources import Scope, Source
from memvouch.memory import analysis
from memvouch.memory.embedding import Embeddings
from memvouch.memory.embedding.local import LocalModel
from memvouch.store.facts import Fact

# Parsed, a character takes about 60 bytes, and a short text with its vectors 15 kB, so this is some 10 MB.
_CACHED_CHARACTERS, _LEAST_CHARACTERS = 160_000, 300
WEIGHTS = Path(__file__).with_name("changes.npz")


class Reading:
    """Each part is read when it is first wanted, which is off the event loop."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._statements: list[Statement] | None = None
        self._keys: Stems | None = None
        self._text: Text | None = None

    @property
    def statements(self) -> list[Statement]:
        if self._statements is None:
            self._statements = analysis.statements(self.source)
        return self._statements

    @property
    def keys(self) -> Stems:
        if self._keys is None:
            self._keys = analysis.word_keys(self.source)
        return self._keys

    def text(self, embed: Embed) -> Text | None:
        said = self.source.text
        self._text = self._text or features.read(said.partition(": ")[2] if speakers.speaker(said) else said, embed)
        return self._text

    def within(self, fact: Fact) -> list[Statement]:
        return [each for each in self.statements if fact.span[0] <= each.span[0] and each.span[1] <= fact.span[1]]


class Judge:
    """The learned networks, with the embedding model that they read by."""

    def __init__(self, ensemble: Ensemble, embed: Embed) -> None:
        self._ensemble, self._embed = ensemble, embed

    def odds(self, earlier: Reading, later: Reading) -> float | None:
        """The log-odds of a change. None where the networks have no say."""
        is_one_voice = speakers.speaker(earlier.source.text) == speakers.speaker(later.source.text)
        if not (is_one_voice and earlier.keys and later.keys):
            return None
        old, new = earlier.text(self._embed), later.text(self._embed)
        if not (old and new and learned.may_change(old, new)):
            return None
        return float(self._ensemble.odds([features.pair(old, new)])[0])


@lru_cache(maxsize=1)
def _judge(model: LocalModel) -> Judge | None:
    with np.load(WEIGHTS) as stored:
        ensemble = Ensemble(stored)
    sample = features.vectors_of(features.tokens_of(features.SAMPLE), model.word_vectors)
    return Judge(ensemble, model.word_vectors) if ensemble.fits(sample) else None


class Readings:
    def __init__(self, embeddings: Embeddings | None = None) -> None:
        self.embeddings = embeddings or Embeddings()
        self._kept, self._characters = OrderedDict[tuple[int, int, int, str], Reading](), 0

    def judge(self) -> Judge | None:
        """None with no embedding model, or another than the default. The first call takes a moment."""
        model = self.embeddings.local_model
        return _judge(model) if model else None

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
