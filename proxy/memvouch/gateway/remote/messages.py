"""All that a local proxy and its gateway say to each other. No header of the client's has a place in it."""

from collections.abc import Container, Iterable, Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import astuple

from memvouch.context.view import Proof
from memvouch.evidence.borrowed import Borrowed
from memvouch.evidence.gate import Candidate
from memvouch.evidence.sources import Source, Status
from memvouch.memory.borrowing import with_sources
from memvouch.settings import LanePolicy, Tokens

MOST_IDS = 20_000
Id = Annotated[str, Meta(max_length=64, pattern=r"\A[a-z0-9_]*\Z")]
Ids = Annotated[list[Id], Meta(max_length=MOST_IDS)]
Moment = Annotated[float, Meta(ge=-62_135_596_800, le=253_402_300_799)]


class Proven(Struct):
    """An edit's place and proof. Its text stays local."""

    id: Id
    parent: Id
    proof: Proof


class Reported(Struct):
    receipt: dict[str, Any]
    edit: Id = ""


class Sync(Struct):
    """If `epoch` is not the gateway's, its sources date from before a purge, and are not stored."""

    epoch: int = 0
    sources: Annotated[list[Source], Meta(max_length=MOST_IDS)] = []
    receipts: Annotated[list[Reported], Meta(max_length=500)] = []
    proofs: list[Proven] = []
    asked: Ids = []


class Synced(Struct):
    """`epoch` names the partition and its generation, or is 0 if there is none. `erasures` moves when text goes."""

    epoch: int
    erasures: int
    captures: bool
    # Those of the sources, and of the ids that were asked about, that the gateway does not hold word for word.
    gone: list[str] = []


class Search(Struct, kw_only=True):
    """An inquiry without what is in view, which the local gate compares by itself."""

    query: str
    before: Annotated[list[str], Meta(max_length=20)] = []
    budget_tokens: Tokens | None = None
    lane_policy: LanePolicy = LanePolicy.EXPLICIT_FIRST
    upstream: str = ""
    private: bool = False
    asked_at: Moment | None = None
    mid_conversation: bool = False
    set_aside: Ids = []


class Lapsed(Struct):
    ids: Ids


class Found(Struct):
    """Each source stands once, and the candidates hold only its id. `parts` is None if there was nothing to ask."""

    parts: list[list[Candidate]] | None
    sources: dict[str, Borrowed] = {}

    @classmethod
    def of(cls, parts: Iterable[Iterable[Candidate]], known: Container[str]) -> "Found":
        sources = dict[str, Borrowed]()

        def packed(source: Source) -> Source:
            if source.id not in known and source.id not in sources:
                sources[source.id] = Borrowed(*astuple(source))
            return source.as_mark(Status.WITHHELD)

        return cls([[with_sources(each, packed) for each in part] for part in parts], sources)

    def unpacked(self, known: Mapping[str, Source]) -> list[list[Candidate]]:
        def whole(mark: Source) -> Source:
            return known.get(mark.id) or self.sources.get(mark.id) or mark

        return [[with_sources(each, whole) for each in part] for part in self.parts or ()]
