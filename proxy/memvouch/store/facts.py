"""The interface to facts, their versions, and what waits for a person's review."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from enum import StrEnum

from msgspec import Struct

from memvouch.evidence.sources import Extract, Scope, Source, Span


class Fact(Struct, frozen=True, gc=False):
    number: int
    source: Source
    span: Span
    standing: str
    lineage: int | None
    withdrawn: bool

    @property
    def extract(self) -> Extract:
        return Extract(self.source, (self.span,))

    @property
    def order(self) -> tuple[float, int]:
        """Of two things said at one moment, the one stored later is the newer."""
        return self.source.observed_at, self.number


class State(StrEnum):
    ACCEPTED = "accepted"
    OPEN = "open"
    REJECTED = "rejected"


class Finder(StrEnum):
    TOPIC = "topic"
    RULE = "rule"
    MODEL = "model"
    USER = "user"


class Finding(Struct, frozen=True):
    """That `newer` replaces `older`; or, with no `older`, that it belongs in the profile as `standing`."""

    newer: Fact
    older: Fact | None
    state: State
    finder: Finder
    standing: str = ""
    number: int = 0


class Versions(Struct, frozen=True):
    """The versions of each fact that has changed, newest first, and the changes that the rules are unsure of."""

    lineages: list[list[Fact]] = []
    doubts: list[Finding] = []


class Unread(Struct, frozen=True):
    """A source that waits for the review model. `mark` is its place in the queue."""

    mark: int
    scope: Scope
    source: Source


class Facts(ABC):
    """Any method may raise StoreError."""

    @abstractmethod
    async def uncompared(self, scope: Scope | None, limit: int) -> list[tuple[Scope, Fact]]:
        """Facts that have yet to be held against the others: the newest of a scope, or the oldest of any."""

    @abstractmethod
    async def alike(self, scope: Scope, fact: Fact, limit: int, key: str = "") -> list[Fact]:
        """Facts stored before this one that share most of what it is about, the last with `key` among them."""

    @abstractmethod
    async def add(self, scope: Scope, source: Source, span: Span, patience: float) -> Fact | None:
        """The fact at this span of a source, made if it is new. None if the source is gone."""

    @abstractmethod
    async def record(
        self, scope: Scope, compared: Collection[Fact], findings: Sequence[Finding], patience: float
    ) -> None:
        """What has been found before, or decided, stays as it is."""

    @abstractmethod
    async def versions(self, scope: Scope, sources: Collection[str], as_of: float | None) -> Versions:
        """Of each lineage, the versions in these sources, and the latest few at `as_of`."""

    @abstractmethod
    async def of_sources(self, scope: Scope, sources: Collection[str]) -> list[Fact]: ...

    @abstractmethod
    async def of_standing(self, scope: Scope, standing: str, since: float, limit: int) -> list[Fact]:
        """The newest first."""

    @abstractmethod
    async def findings(self, scope: Scope, state: State, before: int | None, limit: int) -> list[Finding]: ...

    @abstractmethod
    async def decide(self, scope: Scope, number: int, state: State, patience: float) -> Finding | None:
        """Accepts or rejects a finding, also one that was decided before. None if the scope has no such."""

    @abstractmethod
    async def unread(self, limit: int) -> list[Unread]:
        """What users said that the rules have read and the review model has not, oldest first."""

    @abstractmethod
    async def mark_read(self, mark: int, patience: float) -> None: ...

    @abstractmethod
    async def lease(self, held: int, seconds: float, patience: float) -> int:
        """Takes the sole right to read for so long, or renews the lease that is `held`. 0 if another has it."""
