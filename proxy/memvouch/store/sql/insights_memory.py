"""Finds the ids of what the console lists and draws of one partition. The store itself then reads their text."""

from typing import Any

from msgspec import Struct

from memvouch.evidence.sources import Scope
from memvouch.store.sql import Sql

_VISIBLE = "status NOT IN ('withheld', 'erased')"
_OLDER = "sources.number < (SELECT number FROM sources WHERE scope = ? AND id = ?)"


class Filter(Struct, frozen=True):
    authority: str | None = None
    lane: str | None = None
    kind: str | None = None
    # Only those that are forgotten, or that have a date at which they will be.
    lapsing: bool = False


class Decision(Struct, frozen=True):
    state: str = "open"
    note: str = ""


class Spot(Struct, frozen=True, gc=False):
    """A span that the graph shows: a fact, or else a whole source that was saved on purpose."""

    source: str
    start: int
    stop: int
    observed_at: float
    order: int
    lineage: int | None
    passage: int | None
    document: str | None


def _older(scope: Scope, before: str) -> tuple[str, list[Any]]:
    return (f"AND {_OLDER}", [scope.number, before]) if before else ("", [])


async def listed(sql: Sql, scope: Scope, only: Filter, before: str, limit: int) -> list[str]:
    """Newest first."""
    equal = {name: value for name in ("authority", "kind") if (value := getattr(only, name))}
    conditions = [_VISIBLE, *(f"{name} = ?" for name in equal)]
    # Spelt out, so that the index of saved sources can serve.
    conditions += [f"lane = '{each}'" for each in ("explicit", "captured") if only.lane == each]
    if only.lapsing:
        saved = f"SELECT number FROM sources WHERE scope = {scope.number:d} AND lane = 'explicit'"
        conditions.append(f"number IN (SELECT source FROM forgotten UNION {saved} AND forget_after IS NOT NULL)")
    older, values = _older(scope, before)
    query = (
        f"SELECT id FROM sources WHERE scope = ? AND {' AND '.join(conditions)} {older} ORDER BY number DESC LIMIT ?"
    )
    found = await sql.within(scope).rows(query, (scope.number, *equal.values(), *values, limit), heavy=True)
    return [id_ for (id_,) in found]


async def replies(sql: Sql, scope: Scope, state: str, before: str, limit: int) -> list[tuple[str, str]]:
    """The ids of what the assistant said that is in this state, newest first, each with its note's."""
    older, values = _older(scope, before)
    decided = "proposals.scope = sources.scope AND proposals.source = sources.id"
    if state == "open":
        query = f"""SELECT id, '' FROM sources WHERE scope = ? AND {_VISIBLE} AND authority = 'assistant' AND shared
                    AND NOT EXISTS (SELECT 1 FROM proposals WHERE {decided})"""
    else:
        query = f"""SELECT id, note FROM proposals CROSS JOIN sources ON {decided}
                    WHERE proposals.scope = ? AND state = ? AND {_VISIBLE}"""
        values = [state, *values]
    query += f" {older} ORDER BY sources.number DESC LIMIT ?"
    return await sql.within(scope).rows(query, (scope.number, *values, limit), heavy=True)


async def decision(sql: Sql, scope: Scope, source: str) -> Decision:
    query = "SELECT state, note FROM proposals WHERE scope = ? AND source = ?"
    return next((Decision(*row) for row in await sql.within(scope).rows(query, (scope.number, source))), Decision())


async def decide(sql: Sql, scope: Scope, source: str, made: Decision, patience: float) -> None:
    query, values = "DELETE FROM proposals WHERE scope = ? AND source = ?", [scope.number, source]
    if made.state != "open":
        query = """INSERT INTO proposals VALUES (?, ?, ?, ?)
                   ON CONFLICT (scope, source) DO UPDATE SET state = excluded.state, note = excluded.note"""
        values += [made.state, made.note]
    await sql.within(scope).write(lambda db: db.execute(query, values), patience, synced=True)


_SAVED = f"""sources WHERE scope = :scope AND lane = 'explicit' AND {_VISIBLE}
             AND NOT EXISTS (SELECT 1 FROM facts WHERE facts.source = sources.number)"""
_FACTS = """SELECT id, start, stop, facts.observed_at, facts.number, lineage,
                (SELECT min(number) FROM passages WHERE source = facts.source AND passages.stop > facts.start), NULL
            FROM facts CROSS JOIN sources ON sources.number = facts.source WHERE facts.number IN
                (SELECT number FROM facts WHERE scope = :scope ORDER BY observed_at DESC, number DESC LIMIT :limit)"""
_WHOLE = f"""SELECT id, 0, length(text), observed_at, number, NULL,
                 (SELECT min(number) FROM passages WHERE source = sources.number),
                 (SELECT document FROM document_sources WHERE scope = :scope AND source = sources.id)
             FROM {_SAVED} ORDER BY number DESC LIMIT :limit"""
_COUNT = f"SELECT (SELECT count(*) FROM facts WHERE scope = :scope) + (SELECT count(*) FROM {_SAVED})"


async def spots(sql: Sql, scope: Scope, limit: int) -> tuple[list[Spot], int]:
    """The newest, oldest first, and how many there are in all."""
    values, own = {"scope": scope.number, "limit": limit}, sql.within(scope)
    found = await own.read(
        lambda db: sorted(
            (Spot(*row) for query in (_FACTS, _WHOLE) for row in db.execute(query, values).fetchall()),
            key=lambda spot: (spot.observed_at, spot.order),
        )[-limit:],
        heavy=True,
    )
    if len(found) < limit:
        return found, len(found)
    return found, int((await own.rows(_COUNT, values, heavy=True))[0][0])
