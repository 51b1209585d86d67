"""One model request on its way through the pipeline. Each phase reads it and adds to it."""

import asyncio

from msgspec import Struct, field
from msgspec.structs import replace

from memvouch.context.history import Count, History
from memvouch.context.policy import Outlook
from memvouch.context.turns import Track, Turn
from memvouch.context.view import Edit, Proof, View
from memvouch.evidence.sources import iso_time
from memvouch.gateway.options import Options
from memvouch.gateway.upstreams import Upstream
from memvouch.memory.capture import Captured
from memvouch.memory.replay import Past
from memvouch.memory.tokens import Counter
from memvouch.receipts.prices import Card
from memvouch.receipts.receipt import Receipt, Tokens, new_id
from memvouch.wire.conversation import Request
from memvouch.wire.protocol import Protocol

# Half of our own limit, and all of Anthropic's: past this, a client cannot go on without the proxy.
_NEAR_SIZE_LIMIT = 32_000_000


class Job(Struct, kw_only=True):
    # None if the body is no request of its protocol.
    request: Request | None
    options: Options
    upstream: Upstream
    card: Card
    time: float
    receipt: Receipt
    # What goes upstream, decoded.
    body: bytes
    side_request: bool = False
    # Nothing new is stored.
    over_quota: bool = False
    count: Count = Counter().count
    captured: Captured | None = None
    past: Past = Past()
    view: View = field(default_factory=View)
    track: Track = Track()
    shadow: Track | None = None
    # How things stood before any new edit, and whether one has changed what the provider had seen.
    outlook: Outlook | None = None
    rewritten: bool = False
    # An erasure has undone the last fold.
    unfolded: bool = False
    # Edits that are not committed yet. None may be forwarded before it is.
    edits: list[tuple[Edit, Proof]] = []
    # None for a request that does not advance the view.
    turn: Turn | None = None
    # A body that was sent, and its HMAC, which is worked out while the provider answers.
    hashing: tuple[bytes, asyncio.Future[str]] | None = None

    def apply(self, edit: Edit, proof: Proof, body: bytes) -> None:
        self.edits.append((edit, proof))
        self.view, self.body = self.view.then(edit, proof), body

    def measure(self) -> None:
        if self.captured:
            history, tokens, proof = self.captured.history, self.receipt.tokens, self.view.proof
            tokens.original, tokens.elided, tokens.by_grade = history.tokens, proof.tokens_elided, proof.tokens_by_grade
            tokens.forwarded = history.tokens - self.view.tokens_saved(history, self.count)

    def settle(self) -> None:
        """Readies the body for the provider, and the receipt for the answer's headers."""
        self.measure()
        if self.captured:
            self.body = self.view.with_cache_marker(self.body, self.captured.history.conversation)
            self.receipt.warnings = self._warnings(self.captured.history)

    def _warnings(self, history: History) -> list[str]:
        """Folding keeps reported usage low, so a client that compacts by it never will."""
        window = self.card.tariff.window
        past_window = window and history.tokens * self.track.scale > window
        holds = {
            "history_exceeds_window": past_window or 0 < self.track.refused <= history.tokens,
            "history_near_size_limit": len(history.conversation.request.body) > _NEAR_SIZE_LIMIT,
            "storage_quota_exceeded": self.over_quota,
        }
        return [warning for warning, held in holds.items() if held]

    def turn_so_far(self) -> Turn | None:
        tokens = self.receipt.tokens
        track = replace(self.track, edit=self.view.id, original=tokens.original or 0, tokens=tokens.forwarded or 0)
        facts = {"shadow": self.shadow, "gate": self.receipt.gate, "rewritten": self.rewritten}
        return self.turn and replace(self.turn, track=track, **facts)


def blank_receipt(protocol: Protocol, request: Request | None, upstream: Upstream, now: float) -> Receipt:
    model = request.model if request and request.model else None
    return Receipt(
        id=new_id(now), time=iso_time(now), protocol=protocol.name, upstream=upstream.name, model=model, tokens=Tokens()
    )
