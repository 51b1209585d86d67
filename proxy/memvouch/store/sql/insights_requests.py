"""Reads the sums over the receipts, and finds requests across partitions."""

from collections.abc import Collection
from typing import Any, Literal

from msgspec import Struct

from memvouch.store.sql import Sql
from memvouch.store.sql.conversations import path as path
from memvouch.store.sql.insights_counting import DAY, WHOLE_TENANT, Sums

Grouping = Literal["step", "model", "caller", "scope"]
_SUMS = ", ".join(f"sum({name})" for name in Sums.__struct_fields__)


class Selection(Struct, frozen=True):
    """Which requests. Without `scopes`, all of the tenant's."""

    tenant: str
    scopes: Collection[int] | None = None
    model: str | None = None
    caller: str | None = None


class Window(Struct, frozen=True):
    """From `start` on, in steps that are a multiple of the grain."""

    grain: int
    start: int
    step: int


class Listed(Struct, frozen=True, gc=False):
    number: int
    scope: int
    signed: bytes


def _among(numbers: Collection[int]) -> str:
    return f"({', '.join(str(int(number)) for number in numbers) or 'NULL'})"


def _where(conditions: list[str], **equal: Any) -> tuple[str, list[Any]]:
    given = {name: value for name, value in equal.items() if value is not None}
    return " AND ".join([*conditions, *(f"{name} = ?" for name in given)]), list(given.values())


def _cells(chosen: Selection, window: Window, *, by_scope: bool = False) -> tuple[str, list[Any]]:
    if chosen.scopes is not None:
        scopes = f"scope IN {_among(chosen.scopes)}"
    else:
        scopes = f"scope {'>' if by_scope else '='} {WHOLE_TENANT}"
    conditions = [scopes, f"grain = {window.grain:d}", f"start >= {window.start:d}"]
    return _where(conditions, tenant=chosen.tenant, model=chosen.model, caller=chosen.caller)


def _step(window: Window) -> str:
    return f"(start - {window.start:d}) / {window.step:d}"


async def sums(sql: Sql, chosen: Selection, window: Window, by: Grouping) -> dict[Any, Sums]:
    where, values = _cells(chosen, window, by_scope=by == "scope")
    query = f"SELECT {_step(window) if by == 'step' else by}, {_SUMS} FROM request_sums WHERE {where} GROUP BY 1"
    return await sql.read(
        lambda db: {key: Sums(*map(int, rest)) for key, *rest in db.execute(query, values).fetchall()}, heavy=True
    )


async def counts(sql: Sql, chosen: Selection, window: Window) -> list[tuple[int, str, int]]:
    """How often each word occurred in each step."""
    where, values = _cells(chosen, window)
    query = f"SELECT {_step(window)}, word, sum(times) FROM request_counts WHERE {where} GROUP BY 1, 2"
    return [(step, word, int(times)) for step, word, times in await sql.rows(query, values, heavy=True)]


def _requests(chosen: Selection, conditions: list[str], **equal: Any) -> tuple[str, list[Any]]:
    own = "(SELECT number FROM scopes WHERE tenant = ?)" if chosen.scopes is None else _among(chosen.scopes)
    where, values = _where([f"scope IN {own}", *conditions], model=chosen.model, caller=chosen.caller, **equal)
    return where, [chosen.tenant] * (chosen.scopes is None) + values


async def span(sql: Sql, chosen: Selection) -> tuple[int, int] | None:
    """The times of the first request and of the last."""
    where, values = _requests(chosen, ["time > 0"])
    query = f"SELECT time FROM counted_requests WHERE {where} ORDER BY number {{}} LIMIT 1"
    times = [time for order in ("ASC", "DESC") for (time,) in await sql.rows(query.format(order), values, heavy=True)]
    # Receipts are stored as their requests end, so a later one may have begun on an earlier day.
    where, values = _cells(chosen, Window(DAY, 0, DAY))
    [(day,)] = await sql.rows(f"SELECT min(start) FROM request_sums WHERE {where}", values, heavy=True)
    return (min(*times, day + DAY - 1), max(times)) if times and day is not None else None


async def listed(
    sql: Sql,
    chosen: Selection,
    limit: int,
    *,
    before: str = "",
    marks: int = 0,
    gate: str | None = None,
    conversation: str | None = None,
) -> list[Listed]:
    """Newest first, from after the receipt named `before`. Each has all of `marks`."""
    conditions = [f"marks & {marks:d} = {marks:d}"]
    where, values = _requests(chosen, conditions, gate=gate, conversation=conversation)
    older = "AND number < (SELECT number FROM receipts WHERE id = ?)" if before else ""
    query = f"""SELECT number, scope, signed FROM receipts WHERE number IN
                (SELECT number FROM counted_requests WHERE {where} {older} ORDER BY number DESC LIMIT ?)
                ORDER BY number DESC"""
    return [Listed(*row) for row in await sql.rows(query, (*values, *[before] * bool(before), limit), heavy=True)]
