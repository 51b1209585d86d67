"""What a request cost, and what it would have cost had it gone out at another size."""

from decimal import Decimal

from msgspec import Struct

from memvouch.receipts.prices import Card
from memvouch.wire.protocol import Usage


class Cost(Struct, frozen=True):
    """Decimal strings. `spent` prices the provider's own usage; the others are estimates."""

    spent: str
    baseline: str
    # What would have been spent, in shadow mode.
    shadow: str | None = None
    currency: str = "USD"


class Shape(Struct, frozen=True):
    """A request's size by our own count, and how much of it the last request should have left in the cache."""

    tokens: int
    cached: int


def cost(
    card: Card, usage: Usage, sent: Shape, direct: Shape, shadow: Shape | None, *, warm: bool | None
) -> Cost | None:
    """`warm` says whether the cache still held the last request. None leaves it to the usage to say."""
    if (charged := card.charge(usage)) is None:
        return None
    spent = _text(charged)

    def estimate(other: Shape) -> str:
        return spent if other == sent else _text(card.charge(resized(usage, sent, other, warm=warm)) or Decimal(0))

    return Cost(spent, estimate(direct), estimate(shadow) if shadow else None)


def resized(usage: Usage, sent: Shape, other: Shape, *, warm: bool | None) -> Usage:
    """The usage that the provider would have reported for `other`. Equal shapes give equal usage."""
    if sent == other or not usage.input or not sent.tokens:
        return usage
    scale = min(2.0, max(0.5, usage.input / sent.tokens))
    read, written = usage.cache_read or 0, usage.cache_write or 0
    total = max(0, usage.input + round(scale * (other.tokens - sent.tokens)))
    # A cache that failed us would have failed the other request too.
    hit = read >= scale * sent.cached / 2 if warm is None else warm
    other_read = read + round(scale * (other.cached - sent.cached)) if hit else read
    other_read = min(total, max(0, other_read))
    share = (total - other_read) / max(1, usage.input - read)
    return Usage(total, other_read, round(written * share), usage.output, round((usage.cache_write_1h or 0) * share))


def _text(amount: Decimal) -> str:
    return f"{round(amount, 10).normalize():f}"
