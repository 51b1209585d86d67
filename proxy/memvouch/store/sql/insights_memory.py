"""Finds the ids of what the console lists and draws of one partition. The store itself then reads their text."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from memvouch.evidence.sources import Scope
from memvouch.store.sql import Connection, Sql
from memvouch.store.sql.rows import VISIBLE

_SCANNED = 20_000


class Page(Struct, frozen=True):
    """Ids, newest first, and the id to go on after. It may be short, or empty, though more follows."""

    ids: list[str]
    next: str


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


def _before(db: Connection, scope: Scope, before: str) -> int:
    found = db.execute("SELECT number FROM sources WHERE scope = ? AND id = ?", (scope.number, before)).fetchone()
    return int(found[0]) if found else 0 if before else 1 << 62


def _page(db: Connection, scope: Scope, condition: str, values: Sequence[Any], before: str, limit: int) -> Page:
    """A condition that few sources meet would have every row read, so one page looks only so far."""
    among = f"FROM sources WHERE scope = {scope.number:d} AND {VISIBLE} AND number < {_before(db, scope, before):d}"
    query = f"SELECT number, id {among} ORDER BY number DESC LIMIT 1 OFFSET {_SCANNED - 1}"
    floor, last = db.execute(query).fetchone() or (0, "")
    query = f"SELECT id {among} AND number >= {floor:d} AND {condition} ORDER BY number DESC LIMIT ?"
    return _cut([id_ for (id_,) in db.execute(query, (*values, limit + 1)).fetchall()], limit, last)


def _cut(ids: list[str], limit: int, last: str = "") -> Page:
    return Page(ids[:limit], ids[limit - 1] if len(ids) > limit else last)


async def listed(sql: Sql, scope: Scope, only: Filter, before: str, limit: int) -> Page:
    equal = {name: value for name in ("authority", "lane", "kind") if (value := getattr(only, name))}
    condition = " AND ".join(f"{name} = ?" for name in equal) or "TRUE"
    saved = f"SELECT number FROM sources WHERE scope = {scope.number:d} AND lane = 'explicit'"
    lapsing = f"SELECT source FROM forgotten UNION {saved} AND forget_after IS NOT NULL"

    def read(db: Connection) -> Page:
        if not (only.lapsing or only.lane == "explicit"):
            return _page(db, scope, condition, list(equal.values()), before, limit)
        # These have indexes of their own.
        query = f"""SELECT id FROM sources WHERE number IN ({lapsing if only.lapsing else saved}) AND +scope = ?
                    AND number < ? AND {VISIBLE} AND {condition} ORDER BY number DESC LIMIT ?"""
        values = scope.number, _before(db, scope, before), *equal.values(), limit + 1
        return _cut([id_ for (id_,) in db.execute(query, values).fetchall()], limit)

    return await sql.within(scope).read(read, heavy=True)


async def undecided(sql: Sql, scope: Scope, before: str, limit: int) -> Page:
    """What the assistant said that other conversations may recall."""
    condition = """authority = 'assistant' AND shared AND kind IN ('message', 'note') AND NOT EXISTS
                   (SELECT 1 FROM proposals WHERE proposals.scope = sources.scope AND proposals.source = sources.id)"""
    return await sql.within(scope).read(lambda db: _page(db, scope, condition, (), before, limit), heavy=True)


async def decided(sql: Sql, scope: Scope, state: str, before: str, limit: int) -> tuple[Page, dict[str, str]]:
    """With the id of each one's note."""
    query = f"""SELECT id, note FROM proposals
                CROSS JOIN sources ON sources.scope = proposals.scope AND sources.id = proposals.source
                WHERE proposals.scope = ? AND state = ? AND number < ? AND {VISIBLE} ORDER BY number DESC LIMIT ?"""

    def read(db: Connection) -> dict[str, str]:
        return dict(db.execute(query, (scope.number, state, _before(db, scope, before), limit + 1)).fetchall())

    notes = await sql.within(scope).read(read, heavy=True)
    return _cut(list(notes), limit), notes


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


_SAVED = f"""sources INDEXED BY sources_saved WHERE scope = :scope AND lane = 'explicit' AND {VISIBLE}
             AND NOT EXISTS (SELECT 1 FROM facts WHERE facts.source = sources.number)"""
_FACTS = """SELECT id, start, stop, facts.observed_at, facts.number, lineage,
                (SELECT min(number) FROM passages WHERE source = facts.source AND passages.stop > facts.start), NULL
            FROM facts CROSS JOIN sources ON sources.number = facts.source WHERE facts.number IN
                (SELECT number FROM facts WHERE scope = :scope ORDER BY observed_at DESC, number DESC LIMIT :limit)"""
_WHOLE = f"""SELECT id, 0, length(text), observed_at, number, NULL,
                 (SELECT min(number) FROM passages WHERE source = sources.number),
                 (SELECT document FROM document_sources WHERE scope = :scope AND source = sources.id)
             FROM {_SAVED} ORDER BY number DESC LIMIT :limit"""


async def spots(sql: Sql, scope: Scope, limit: int) -> tuple[list[Spot], int]:
    """The newest, oldest first, and how many there are in all."""
    values = {"scope": scope.number, "limit": limit}

    def read(db: Connection) -> tuple[list[Spot], int]:
        found, total = list[Spot](), 0
        for query, table in ((_FACTS, "facts WHERE scope = :scope"), (_WHOLE, _SAVED)):
            rows = db.execute(query, values).fetchall()
            total += (
                len(rows) if len(rows) < limit else db.execute(f"SELECT count(*) FROM {table}", values).fetchone()[0]
            )
            found += [Spot(*row) for row in rows]
        return sorted(found, key=lambda spot: (spot.observed_at, spot.order))[-limit:], total

    return await sql.within(scope).read(read, heavy=True)
