"""Request rates and token budgets, for each key and each tenant. They are counted in the store, and fail closed."""

import secrets
import time
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from memvouch.gateway.callers import Caller, Limits
from memvouch.gateway.errors import RefusalError
from memvouch.memory.upkeep import Upkeep
from memvouch.store import StoreError
from memvouch.store.sql import Connection, Sql, allowances
from memvouch.store.sql.allowances import Spending

LEASE_SECONDS = 60
# A burst queues on one row, and must be answered 429 or 200 rather than 503.
_PATIENCE = 5.0
_RENEW_SECONDS = 15
# Requests that are under way mostly use far less than was set aside for them.
_SETTLING_SECONDS = 5


def tenant_subject(tenant: str) -> str:
    return f"tenant {tenant}"


def _subjects(caller: Caller) -> dict[str, Limits]:
    return {caller.id: caller.limits, tenant_subject(caller.tenant): caller.tenant_limits}


def _whose(subject: str, caller: Caller) -> str:
    return "this key" if subject == caller.id else "this tenant"


class Reservation(Struct, frozen=True):
    id: str
    subjects: tuple[str, ...]


class Limiter:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql
        # What this process has set aside; with the tokens that it came to, if those have yet to be written.
        self._held: dict[Reservation, int | None] = {}
        self.upkeep = Upkeep(self.keep_up, _RENEW_SECONDS)

    async def admit(self, caller: Caller) -> None:
        rates = {
            subject: own.requests_per_minute for subject, own in _subjects(caller).items() if own.requests_per_minute
        }
        if rates and (waits := await self._sql.write(lambda db: allowances.admit(db, rates, time.time()), _PATIENCE)):
            subject = max(waits, key=lambda each: waits[each])
            message = f"{_whose(subject, caller)} may make {rates[subject]:,} requests a minute"
            raise RefusalError(429, "rate_limit_exceeded", message, retry_after=waits[subject])

    async def reserve(self, caller: Caller, tokens: int) -> Reservation | None:
        """None if the caller has no budget."""
        if not (budgets := {subject: own for subject, own in _subjects(caller).items() if own.has_budget}):
            return None
        reservation = Reservation(secrets.token_hex(8), tuple(budgets))

        def work(db: Connection) -> None:
            for subject, spent in allowances.held_spending(db, budgets, now := time.time()).items():
                _afford(_whose(subject, caller), budgets[subject], spent, tokens, now)
            allowances.reserve(db, budgets, reservation.id, tokens, now + LEASE_SECONDS)

        await self._sql.write(work, _PATIENCE)
        self._held[reservation] = None
        return reservation

    async def settle(self, reservation: Reservation, tokens: int) -> None:
        """If the store is away, that is tried again later."""
        del self._held[reservation]
        try:
            await self._sql.write(
                lambda db: allowances.settle(db, reservation.subjects, reservation.id, tokens, time.time()), _PATIENCE
            )
        except StoreError:
            self._held[reservation] = tokens

    async def keep_up(self) -> bool:
        if held := [(subject, each.id) for each in self._held for subject in each.subjects]:
            await self._sql.write(lambda db: allowances.renew(db, held, time.time() + LEASE_SECONDS), _PATIENCE)
        for reservation in [each for each, tokens in self._held.items() if tokens is not None]:
            await self.settle(reservation, self._held[reservation] or 0)
        return False


def _afford(whose: str, limits: Limits, spent: Spending, tokens: int, now: float) -> None:
    today = datetime.fromtimestamp(now, UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    periods = (
        ("month", limits.tokens_per_month, spent.month, (today.replace(day=1) + timedelta(32)).replace(day=1)),
        ("day", limits.tokens_per_day, spent.day, today + timedelta(1)),
    )
    for period, budget, used, end in periods:
        if budget and used + spent.reserved + tokens > budget:
            left = max(0, budget - used - spent.reserved)
            message = f"{whose} has {left:,} of its {budget:,} tokens a {period} left; the request may take {tokens:,}"
            wait = end.timestamp() - now if used + tokens > budget else _SETTLING_SECONDS
            raise RefusalError(429, "token_budget_exceeded", message, retry_after=wait)
