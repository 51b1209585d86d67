"""What each model costs, how long its cache lasts and how much it can read.

Prices and windows come from genai-prices, and the operator's settings outrank them.
"""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any

import msgspec
from msgspec import Struct

from memvouch.context.policy import Tariff
from memvouch.settings import ModelSettings
from memvouch.wire.protocol import Usage

_RATES = ("input", "cache_read", "cache_write", "cache_write_1h", "output")
_CACHED_MODELS = 1000
# What providers document of their caches, which the price list lacks. The ratios serve for a model
# that is newer than the list. The first match counts.
_FAMILIES = [
    (re.compile(pattern), tariff)
    for pattern, tariff in (
        (r"claude-(fable|mythos)-5[-.][12]", Tariff(0.025, 1.25, 300, 512, 1_000_000)),
        (r"claude-(opus|sonnet)-5[-.][56]", Tariff(0.05, 1.25, 300, 512, 200_000)),
        (r"claude-(opus-4[-.][56]|haiku-4[-.]5)", Tariff(0.1, 1.25, 300, 4096, 200_000)),
        (r"claude-opus-4[-.]7", Tariff(0.1, 1.25, 300, 2048, 200_000)),
        (r"claude", Tariff(0.1, 1.25, 300, 1024, 200_000)),
        (r"gpt-6\.[123]", Tariff(0.05, 1.25, 1800)),
        (r"gpt-(5\.[6-9]|[6-9])", Tariff(0.1, 1.25, 1800)),
        (r"", Tariff(0.1, 1.0, 1800)),
    )
]
# GPT-5's stated window of 400,000 includes 128,000 that only the answer may use.
_INPUT_WINDOWS = {400_000: 272_000}


class Rate(Struct, frozen=True):
    """US dollars for a million tokens. Past a step's number of input tokens, the whole request pays its price."""

    base: Decimal
    steps: tuple[tuple[int, Decimal], ...] = ()

    def at(self, input_tokens: int) -> Decimal:
        for start, price in reversed(self.steps):
            if input_tokens > start:
                return price
        return self.base


class Card(Struct, frozen=True):
    """`rates` is empty for a model whose prices are not known."""

    tariff: Tariff
    rates: Mapping[str, Rate] = {}

    def charge(self, usage: Usage) -> Decimal | None:
        if usage.input is None or "input" not in self.rates or (usage.output and "output" not in self.rates):
            return None
        read, written, hourly = usage.cache_read or 0, usage.cache_write or 0, usage.cache_write_1h or 0
        counts = max(0, usage.input - read - written), read, max(0, written - hourly), hourly, usage.output or 0
        used, plain = zip(_RATES, counts, strict=True), self.rates["input"]
        amounts = [count * self.rates.get(name, plain).at(usage.input) for name, count in used if count]
        return sum(amounts, Decimal(0)) / 1_000_000

    def for_an_hour(self) -> Tariff:
        """The tariff of a client that asks for its entries to be kept that long."""
        return msgspec.structs.replace(self.tariff, write=_ratio(self.rates, "cache_write_1h", 2.0), lifetime=3600)


class Prices:
    def __init__(self, overrides: Mapping[str, ModelSettings]) -> None:
        # The longest pattern is the most particular, so it is applied last.
        self._overrides = sorted(overrides.items(), key=lambda pair: len(pair[0]))
        self._cards: dict[tuple[str, str, int], Card] = {}

    async def card(self, model: str, base_url: str, now: float) -> Card:
        # Some prices depend on the date or the time of day, and none changes within a half hour.
        key = model.lower(), base_url, int(now // 1800)
        if (card := self._cards.get(key)) is None:
            if len(self._cards) >= _CACHED_MODELS:
                self._cards.clear()
            card = self._cards[key] = await asyncio.to_thread(self._look_up, model.lower(), base_url, now)
        return card

    def _look_up(self, model: str, base_url: str, now: float) -> Card:
        family = next(tariff for pattern, tariff in _FAMILIES if pattern.search(model))
        rates, window = _listed(model, base_url, now)
        limits: dict[str, Any] = {"window": _INPUT_WINDOWS.get(window, window) or family.window}
        for settings in (settings for pattern, settings in self._overrides if fnmatchcase(model, pattern.lower())):
            given = {name: value for name, value in msgspec.structs.asdict(settings).items() if value is not None}
            # Another input price makes the listed cache prices meaningless.
            rates = {name: rate for name, rate in rates.items() if name == "output" or "input" not in given}
            rates |= {name: Rate(Decimal(str(given.pop(name)))) for name in _RATES if name in given}
            limits |= given
        if plain := rates.get("input"):
            ratios = {"cache_read": family.read, "cache_write": family.write, "cache_write_1h": 2.0}
            rates = {name: Rate(plain.base * Decimal(str(ratio))) for name, ratio in ratios.items()} | rates
        read, write = _ratio(rates, "cache_read", family.read), _ratio(rates, "cache_write", family.write)
        return Card(msgspec.structs.replace(family, read=read, write=write, **limits), rates)


def _ratio(rates: Mapping[str, Rate], name: str, otherwise: float) -> float:
    plain = rates.get("input")
    return float(rates[name].base / plain.base) if plain and plain.base else otherwise


def load() -> Any:
    """The price list. Reading it takes a quarter of a second, so a server does that ahead of its first request."""
    from genai_prices.data_snapshot import get_snapshot

    return get_snapshot()


def _listed(model: str, base_url: str, now: float) -> tuple[dict[str, Rate], int]:
    """By the upstream's address if the list knows it, since resellers differ; else by the model's name."""
    bare = model.rpartition("/")[2]
    for name, address in ((model, base_url), (model, None), (bare, None), (bare.replace(".", "-"), None)):
        with suppress(LookupError):
            _, listed = load().find_provider_model(name, None, None, address)
            prices = listed.get_prices(datetime.fromtimestamp(now, UTC))
            given = {name: getattr(prices, f"{name}_mtok", None) for name in _RATES}
            # Where no cache price is listed, cached tokens cost what others do.
            given["cache_read"] = given["input"] if given["cache_read"] is None else given["cache_read"]
            rates = {name: _rate(price) for name, price in given.items() if price is not None}
            return rates, listed.context_window or 0
    return {}, 0


def _rate(price: Any) -> Rate:
    if isinstance(price, Decimal):
        return Rate(price)
    return Rate(price.base, tuple(sorted((tier.start, tier.price) for tier in price.tiers)))
