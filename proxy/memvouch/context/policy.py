"""When to fold, and how deeply. A fold rewrites the provider's cache, so on a warm one it must earn its price.

Sizes are in tokens by our own count, and money is in uncached input tokens.
"""

from msgspec import Struct
from msgspec.structs import replace

from memvouch.context.essentials import JUST_READ_SHARE
from memvouch.context.turns import Track
from memvouch.settings import FoldSettings
from memvouch.wire.lazy import lazy
from memvouch.wire.protocol import Usage

# A fold keeps this share of the history, but no more than `keep_tokens` and no less than this share of that.
_KEPT_SHARE = 0.38
# The bill hardly changes near the break-even point, and every fold loses something, so one waits a little longer.
_PATIENCE = 1.25
# A fold loses as much where cache writes are cheap, so it is no reason to fold sooner than at this write price.
_LEAST_WRITE = 1.25
# The answer needs room too, and the next request will be larger.
_USABLE_WINDOW = 0.8
_SMALLEST_WINDOW = 1500
# Providers lose an entry now and then, so one miss says little.
_MISSES_UNTIL_COLD = 2
# An agent first reads, often more than a fold could keep, and then works from that. So much is not dead yet.
RECENT_REPLIES = 10


class Tariff(Struct, frozen=True):
    """A model's cache prices as multiples of its plain input price, and its limits."""

    read: float = 0.1
    write: float = 1.25
    lifetime: float = 300
    smallest_cached: int = 1024
    window: int | None = None


class Outlook(Struct, frozen=True, kw_only=True, dict=True):
    settings: FoldSettings
    tariff: Tariff
    # The account as the last request left it, and how long ago that was. None if it left nothing in this cache.
    track: Track
    idle: float | None
    # The request as the client sent it, and as it would go out without a new fold.
    original: int
    tokens: int
    # The front of the request, which a fold leaves as it is.
    stable: int
    # The newest exchanges, which stay whatever their size, but only for now.
    newest: int
    # All since the last `RECENT_REPLIES` replies began.
    recent: int = 0
    # What a plan has shown that the request would shrink to.
    planned: int | None = None

    @property
    def expected_read(self) -> int:
        """What the provider should have in its cache, if it caches and its entry still lives."""
        return self.track.tokens if self.idle is not None and self.track.tokens >= self.tariff.smallest_cached else 0

    @lazy
    def warm(self) -> bool:
        alive = (self.idle or 0) <= max(self.tariff.lifetime, self.track.outlived)
        caches = self.track.misses < _MISSES_UNTIL_COLD and self.tariff.read < self.tariff.write
        return self.expected_read > 0 and alive and caches

    @lazy
    def window(self) -> float | None:
        """What fits safely: by the model's stated window, or by a size that the provider has refused."""
        stated = self.tariff.window and self.tariff.window / self.track.scale
        return min((_USABLE_WINDOW * size for size in (stated, self.track.refused) if size), default=None)

    @property
    def near_window(self) -> bool:
        return self.window is not None and self.tokens > self.window

    @lazy
    def _keep(self) -> float:
        room = float("inf") if self.window is None else max(0, self.window - self.stable - self.newest) / 2
        return min(self.settings.keep_tokens, room)

    @lazy
    def budget(self) -> int:
        return int(min(self._keep, _KEPT_SHARE * max(self._keep, self.original)))

    @property
    def least_removed(self) -> float:
        """A client that never caches would otherwise be folded anew on every request."""
        return max(200, self._keep / 4, self.newest if self.track.tokens and not self.near_window else 0)

    @lazy
    def floor(self) -> int:
        """Until there is a plan, a guess that costs nothing."""
        return self.planned or self.newest + (self.track.floor or self.stable + self.budget)

    @property
    def dead(self) -> int:
        return max(0, self.tokens - self.floor)

    @property
    def rent(self) -> float:
        """What dead history will have cost since the last fold, if this request carries it too."""
        return self.track.rent + self.tariff.read * min(self.dead, max(0, self.tokens - self.stable - self.recent))

    @property
    def rewrite(self) -> float:
        """What a fold costs now: all that stays, but for what is new anyway, is written instead of read."""
        return (self.tariff.write - self.tariff.read) * self._rewritten if self.warm else 0

    @property
    def margin(self) -> float:
        """What is added to `rewrite` when deciding, and never to the account."""
        return max(0, _LEAST_WRITE - self.tariff.write) * self._rewritten

    @property
    def _rewritten(self) -> int:
        return max(0, self.floor - self.stable - max(0, self.tokens - self.track.tokens))

    @property
    def baseline(self) -> float:
        """What the conversation's input will have cost without any fold, this request included."""
        cached = min(self.original, self.track.original) if self.warm else 0
        return self.track.baseline + self.tariff.read * cached + self._fresh_price * (self.original - cached)

    def gain(self, *, folded: bool) -> float:
        """What folding will have saved in all, this request included. Below zero, it is a loss."""
        removed = max(0, self.original - (self.floor if folded else self.tokens))
        price = self.tariff.read if self.warm else self._fresh_price
        return self.track.gain + price * removed - (self.rewrite if folded else 0)

    @property
    def _fresh_price(self) -> float:
        return self.tariff.write if self.warm else 1.0


def decide(outlook: Outlook) -> tuple[bool, str]:
    """Whether to fold, and why or why not."""
    if outlook.dead < outlook.least_removed:
        return False, "too_little"
    if outlook.near_window:
        return True, "near_window"
    if not outlook.warm:
        return True, "cold_cache"
    # Most conversations end at about this size, where a fold could only lose.
    if outlook.original < outlook.settings.keep_tokens:
        return False, "too_little"
    # Nobody knows how long a conversation will go on. To rent until the rent matches the price is never far wrong.
    if outlook.rent < _PATIENCE * (outlook.rewrite + outlook.margin):
        return False, "cache_is_cheaper"
    # The conversation may end with this request.
    if outlook.margin - outlook.gain(folded=True) > outlook.settings.max_loss * outlook.baseline:
        return False, "loss_limit"
    return True, "break_even"


def account(outlook: Outlook, *, folded: bool) -> Track:
    """The track once this request has gone out."""
    floor = outlook.floor - outlook.newest
    if folded:
        # A file that had just been read may have come on top of the budget. By the next fold it will be old.
        floor -= int(min(JUST_READ_SHARE * outlook.budget, max(0, floor - outlook.stable - outlook.budget)))
    return replace(
        outlook.track,
        rent=0 if folded else outlook.rent,
        floor=max(1, floor) if outlook.planned else outlook.track.floor,
        baseline=outlook.baseline,
        gain=outlook.gain(folded=folded),
    )


def refused(track: Track, tokens: int, share_that_fits: float = 1) -> Track:
    """The provider found a request too long. If it was tiny, the fault was in the length asked of the answer."""
    fits = max(_SMALLEST_WINDOW, int(tokens * share_that_fits))
    return replace(track, refused=min(fits, track.refused or fits)) if tokens >= _SMALLEST_WINDOW else track


def learn(track: Track, outlook: Outlook, usage: Usage, *, folded: bool) -> Track:
    """What the provider's own usage says of its tokenizer and of its cache."""
    if not usage.input or track.tokens < outlook.tariff.smallest_cached:
        return track
    # Media and server tools add tokens that we do not count, and that do not grow with the text.
    track = replace(track, scale=min(2.0, max(0.5, usage.input / track.tokens)))
    track = replace(track, refused=0) if track.tokens >= track.refused else track
    if folded or not outlook.expected_read or outlook.idle is None:
        return track
    if (usage.cache_read or 0) >= track.scale * outlook.expected_read / 2:
        return replace(track, misses=0, outlived=max(track.outlived, outlook.idle))
    # A miss after the entry's time is no fault of the cache.
    return (
        replace(track, misses=track.misses + 1)
        if outlook.idle <= outlook.tariff.lifetime
        else replace(track, outlived=0)
    )
