"""The interface to what is derived from sources so that they can be found: passages, their words and vectors."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from memvouch.evidence.sources import Authority, Lane, Scope, Source, Span

Vector = NDArray[np.float32]


class Passage(Struct, frozen=True, gc=False):
    span: Span
    terms: list[str]
    # Terms for the days on which it was said and of which it speaks.
    days: list[str] = []
    # Whether it is to get a vector.
    embedded: bool = True


class Claim(Struct, frozen=True, gc=False):
    """A span that asserts something. `keys` say what about."""

    span: Span
    keys: frozenset[str]
    standing: str


class Analysis(Struct, frozen=True):
    scope: Scope
    source: Source
    passages: Sequence[Passage] = ()
    claims: Sequence[Claim] = ()
    speaker: str = ""


class Hit(Struct, gc=False):
    """A passage that a search found, with enough of its source to rank it."""

    number: int
    source: str
    span: Span
    thread: int
    place: int
    authority: Authority
    lane: Lane
    # With a space on each side of every term. Splitting them would take longer than ranking does.
    terms: str
    days: str = ""
    speaker: str = ""
    withdrawn: bool = False
    # Whether it has or awaits a vector; and that vector, a signed byte for each dimension, if it is there.
    embedded: bool = False
    vector: bytes = b""


class Matches(Struct, frozen=True):
    """The numbers of the best passages, how many passages and notes the scope has, and how many hold each term."""

    numbers: list[int] = []
    total: int = 0
    notes: int = 0
    frequencies: dict[str, int] = {}


class Probe(Struct, frozen=True):
    """A query's vector, and the identity of the model that made it."""

    model: str
    vector: Vector

    def cosines(self, stored: Sequence[bytes]) -> NDArray[np.float64]:
        matrix = np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), len(self.vector)).astype(np.float32)
        # `vecdot` keeps to this thread, where a matrix product would wake those of BLAS.
        lengths = np.sqrt(np.vecdot(matrix, matrix))
        return np.asarray(np.vecdot(matrix, self.vector) / np.maximum(lengths, 1), np.float64)


class Filter(Struct, frozen=True):
    """What the gate would refuse in any case, and so must not crowd out the rest."""

    as_of: float | None = None
    captured_only: bool = False


class Unembedded(Struct, frozen=True):
    passage: int
    source: Source
    span: Span


class Mirror(ABC):
    """A scope at one moment, in memory. It answers as the `Index` and the `Store` would have."""

    # The ids of the sources whose facts have other versions, or may have.
    changed: frozenset[str]

    @abstractmethod
    def by_words(self, terms: Collection[str], limit: int) -> Matches: ...

    @abstractmethod
    def by_meaning(self, probe: Probe, limit: int) -> dict[int, float]: ...

    @abstractmethod
    def hits(self, numbers: Iterable[int]) -> list[Hit]: ...

    @abstractmethod
    def around(self, hits: Collection[Hit], reach: int) -> set[int]: ...

    @abstractmethod
    def sources(self, ids: Iterable[str]) -> list[Source]:
        """Of its passages."""


class Index(ABC):
    """Any method may raise StoreError."""

    async def mirror(self, scope: Scope, model: str | None) -> Mirror | None:
        """The scope as it is now, with this model's vectors, if the index keeps it in memory."""
        return None

    def drop_cached_text(self) -> None:
        return

    @abstractmethod
    async def waiting(self, scope: Scope | None, limit: int) -> list[tuple[Scope, Source]]:
        """Sources that wait for the index: the newest of a scope, or the oldest of any."""

    @abstractmethod
    async def add(self, analyses: Sequence[Analysis], patience: float) -> None:
        """Indexes those that are still waiting."""

    @abstractmethod
    async def pending(self, scope: Scope, model: str | None) -> int:
        """How many sources are not fully indexed. With a `model`, that includes having its vectors."""

    @abstractmethod
    async def latest_model(self) -> str:
        """The identity of the model that made the newest vector; empty if there is none."""

    @abstractmethod
    async def holds_any(self, scope: Scope) -> bool:
        """Whether anything is in the index or on its way there."""

    @abstractmethod
    async def by_words(self, scope: Scope, terms: Collection[str], only: Filter, limit: int) -> Matches: ...

    @abstractmethod
    async def by_meaning(self, scope: Scope, probe: Probe, only: Filter, limit: int) -> dict[int, float]:
        """The cosines of the nearest passages, by number, among those that this very model embedded."""

    @abstractmethod
    async def hits(self, scope: Scope, numbers: Collection[int], model: str | None) -> list[Hit]:
        """With their vectors from this model."""

    @abstractmethod
    async def around(self, scope: Scope, hits: Collection[Hit], reach: int) -> set[int]:
        """The passages that lie within `reach` of these in their conversations."""

    @abstractmethod
    async def unembedded(self, model: str, characters: int, patience: float) -> list[Unembedded]:
        """About this much text that lacks `model`'s vectors: notes first, then the newest. Other workers skip it."""

    @abstractmethod
    async def add_vectors(self, model: str, made: Sequence[tuple[int, Vector | None]], patience: float) -> None:
        """Vectors of unit length, by passage. None settles that a passage gets none from this model."""
