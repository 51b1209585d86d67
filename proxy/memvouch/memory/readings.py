"""Keeps what was read from recent sources, since each is compared with many that come after it."""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from memvouch.evidence import speakers
from memvouch.evidence.facts import Statement, features, learned
from memvouch.evidence.facts.features import Embed, Text, Wording
from memvouch.evidence.facts.model import Stems
from memvouch.evidence.facts.network import Ensemble
from memvouch.evidence.sources import Scope, Source
from memvouch.memory import analysis
from memvouch.memory.embedding import Embeddings
from memvouch.memory.embedding.local import LocalModel
from memvouch.store.facts import Fact
from memvouch.wire.lazy import lazy

# Packed, the statements of a short text take about 1 kB, a tenth of what they do as objects, and its vectors 10 kB.
_STATEMENT_BYTES, _VECTOR_BYTES = 3 << 20, 2 << 20
WEIGHTS = Path(__file__).with_name("changes.npz")
T = TypeVar("T")


class _Packed:
    """Values as bytes, up to a total. What was wanted longest ago gives way. Any thread may use it."""

    # What Python takes for each, beside its bytes.
    _OVERHEAD = 300

    def __init__(self, room: int) -> None:
        self._kept, self._room, self._lock = OrderedDict[Hashable, bytes](), room, threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if packed := self._kept.get(key):
                self._kept.move_to_end(key)
        if packed:
            return cast("T", pickle.loads(packed))  # These bytes never left this process.
        packed = pickle.dumps(value := make(), pickle.HIGHEST_PROTOCOL)
        with self._lock:
            if self._kept.setdefault(key, packed) is packed:
                self._room -= len(packed) + self._OVERHEAD
            while self._room < 0:
                self._room += len(self._kept.popitem(last=False)[1]) + self._OVERHEAD
        return value


class _Caches:
    def __init__(self) -> None:
        self.statements, self.vectors = _Packed(_STATEMENT_BYTES), _Packed(_VECTOR_BYTES)


class Reading:
    """Each part is read when it is first wanted, which is off the event loop."""

    def __init__(self, source: Source, key: Hashable = None, caches: _Caches | None = None) -> None:
        self.source, self._key, self._caches = source, key, caches or _Caches()
        self._text: Text | None = None

    @lazy
    def statements(self) -> list[Statement]:
        if not analysis.may_state(self.source):
            return []
        return self._caches.statements.get(self._key, lambda: analysis.statements(self.source))

    @lazy
    def keys(self) -> Stems:
        return analysis.word_keys(self.source, self.statements)

    @lazy
    def wording(self) -> Wording | None:
        said = self.source.text
        if speakers.speaker(said):
            return features.wording(said.partition(": ")[2])
        return features.wording(said, self.statements if analysis.is_read_whole(self.source) else ())

    def text(self, embed: Embed) -> Text | None:
        if not self._text and (said := self.wording):
            vectors = self._caches.vectors.get(
                self._key, lambda: features.vectors_of(said.tokens, embed).astype(np.float16)
            )
            self._text = features.described(said, vectors)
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
        if not (earlier.wording and later.wording and learned.may_change(earlier.wording, later.wording)):
            return None
        old, new = earlier.text(self._embed), later.text(self._embed)
        return float(self._ensemble.odds([features.pair(old, new)])[0]) if old and new else None


@lru_cache(maxsize=1)
def _judge(model: LocalModel) -> Judge | None:
    with np.load(WEIGHTS) as stored:
        ensemble = Ensemble(stored)
    sample = features.vectors_of(features.tokens_of(features.SAMPLE), model.word_vectors)
    return Judge(ensemble, model.word_vectors) if ensemble.fits(sample) else None


class Readings:
    def __init__(self, embeddings: Embeddings | None = None) -> None:
        self.embeddings, self._caches = embeddings or Embeddings(), _Caches()

    def judge(self) -> Judge | None:
        """None with no embedding model, or another than the default. The first call takes a moment."""
        model = self.embeddings.local_model
        return _judge(model) if model else None

    def clear(self) -> None:
        """A reading that is under way fills the old caches, which go with it."""
        self._caches = _Caches()

    def of(self, scope: Scope, sources: Iterable[Source]) -> dict[str, Reading]:
        within = scope.number, scope.generation, scope.erasures
        return {source.id: Reading(source, (*within, source.id), self._caches) for source in sources}
