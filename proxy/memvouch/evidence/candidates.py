"""What the gate is given: who asks, and what was found for them."""

from collections.abc import Container, Sequence

from msgspec import Struct

from memvouch.evidence.sources import Extract, Source
from memvouch.settings import LanePolicy


class Candidate(Struct, frozen=True, gc=False):
    """A span that retrieval found. `score` ranks it; `relevance`, from 0 to 1, is how well it meets the query."""

    extract: Extract
    terms: frozenset[str]
    score: float
    relevance: float
    # Its relevance when read with the turns around it.
    support: float = 0
    # The user edited this turn or had it generated again.
    withdrawn: bool = False
    # The query is about one person, and memory says this of another.
    of_another: bool = False
    # For each of its facts that has other versions, all of them, newest first.
    lineages: Sequence[Sequence[Extract]] = ()
    # Facts that may or may not be other versions of its own.
    rivals: Sequence[Extract] = ()
    previously: Sequence[Extract] = ()
    # The span as it was found, if an outdated part has been cut from it.
    uncut: Extract | None = None
    # Rises through a conversation.
    order: int = 0


class Inquiry(Struct, frozen=True, kw_only=True):
    """Who is asking, and what they can already see."""

    query: str
    now: float
    budget_tokens: int
    min_relevance: float
    lane_policy: LanePolicy = LanePolicy.EXPLICIT_FIRST
    upstream: str = ""
    as_of: float | None = None
    share_tool_output: bool = False
    # The turns before the query, oldest first, and the date against which it is read.
    before: Sequence[str] = ()
    asked_at: float | None = None
    # The texts that the model will be shown, and the ids of this conversation's sources that it will not.
    in_view: Sequence[str] = ()
    set_aside: Container[str] = frozenset()
    # The upstream is private, so the query may go to no other.
    private: bool = False
    # The query may not be stored, so it goes to no server but the upstream.
    withheld: bool = False
    # Other partitions that are searched too.
    also_read: Sequence[str] = ()

    @property
    def read_at(self) -> float:
        """The time from which the query's "yesterday" is reckoned."""
        return next(each for each in (self.asked_at, self.as_of, self.now) if each is not None)

    def lapse(self, source: Source) -> str:
        """Why a source does not hold at the time asked about. Then it replaces nothing either."""
        too_late = self.as_of is not None and source.observed_at > self.as_of
        return source.lapse(self.now) or ("after_as_of" if too_late else "")
