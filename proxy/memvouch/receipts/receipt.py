"""What a receipt says. It holds no content and no partition's name, so erasure never has to change one."""

import os

from msgspec import UNSET, Struct, UnsetType

from memvouch.receipts.cost import Cost
from memvouch.wire.protocol import Usage


class Tokens(Struct):
    """Our own counts of text. `recalled` was added by this request; the rest include earlier folds."""

    original: int | None = None
    forwarded: int | None = None
    recalled: int = 0
    elided: int = 0
    by_grade: dict[str, int] = {}
    # What `forwarded` would have been, in shadow mode.
    shadow: int | None = None
    counted_with: str | None = None


class Considered(Struct, frozen=True):
    """A candidate of recall and the gate's ruling on it. `relevance` is in percent."""

    source: str
    reason: str
    relevance: int


class Review(Struct):
    """What a deep recall took. The tokens are the review model's own count, and no part of the provider's."""

    outcome: str
    rounds: int = 0
    shown: int = 0
    selected: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    ms: int = 0


class Outline(Struct, frozen=True):
    """Where a request lies among the sources, and its parts in tokens."""

    conversation: str
    # The ids of its first and last source, and how many sources at each end were protected.
    first: str
    last: str
    opening: int
    newest: int
    # The first three went out as they came, and `evidence` with them. The first five add up to what the client sent.
    instructions: int
    protected: int
    kept: int
    elided: int
    removed: int
    evidence: int


class Receipt(Struct, kw_only=True):
    id: str
    time: str
    protocol: str
    upstream: str
    model: str | None = None
    state: str = "unchanged"
    gate: str = "not_asked"
    # Why this request was folded, or why it was not.
    fold: str | None = None
    outcome: str = "interrupted"
    status: int | None = None
    tokens: Tokens
    usage: Usage = Usage()
    cost: Cost | None = None
    warnings: list[str] = []
    candidates: list[Considered] = []
    review: Review | None = None
    forwarded_hmac: str | None = None
    proof_sha256: str | None = None
    # The run of `wrap` that it was a turn of.
    run: str | UnsetType = UNSET
    integration_path: str = "proxy"
    # The id of the key or token that it came with.
    caller: str | None = None
    # Microseconds until it was ready to forward.
    added_us: int | None = None
    outline: Outline | None = None


def new_id(now: float) -> str:
    """Ids that rise with time keep the ledger's index from being rewritten all over."""
    return f"{first_id(now)}{os.urandom(7).hex()}"


def first_id(moment: float) -> str:
    """Sorts just before the ids that are made from then on."""
    return f"rcpt_{int(moment * 1000):011x}"
