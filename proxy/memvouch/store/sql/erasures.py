"""Erasure: short transactions that take the text out, and then a scrub of the files."""

import asyncio
import secrets
import time
from abc import abstractmethod
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.sources import Scope, Source
from memvouch.store.erasures import Erasure, Erasures
from memvouch.store.sql import Connection, Sql, blanking, engine, rows, scopes, tombstones
from memvouch.store.sql.rows import LIST, SCOPE, SOURCE, VISIBLE, listed

T = TypeVar("T")
COUNTERS = ("sources", "passages", "vectors", "facts", "views", "digests", "queued")
# Each step holds the write lock for a small part of a request's patience, and then leaves it free for longer
# than a waiting writer sleeps between tries.
_STEP_SECONDS, _VIEWS_A_STEP, PAUSE = 0.15, 200, 0.025
_SOURCES_AT_ONCE = 125
_PASSAGES_A_MERGE = 40_000
_SCANNED_ROWS = 2000


class Progress(Struct):
    """The number of the last source that is done, and what has been counted."""

    done: int = 0
    counts: dict[str, int] = {}
    taken_out: bool = False
    # The index has been merged and the file vacuumed, as far as either was needed.
    rewritten: bool = False


# Takes the erasure's number.
_Step = Callable[[Connection, int, Progress], T]


class SqlErasures(Erasures):
    def __init__(self, database: Sql) -> None:
        self._database = database

    async def begin(self, scope: Scope, erasure: Erasure, patience: float) -> Erasure:
        def write(db: Connection) -> Erasure:
            (generation,) = db.execute("SELECT generation FROM scopes WHERE number = ?", (scope.number,)).fetchone()
            last = engine.of(db).last_number(db, "sources")
            # One that is repeated on a restored store has these already.
            begun = replace(
                erasure,
                through=min(last, erasure.through or last),
                generation=erasure.generation or generation + erasure.purge,
                tombstones=[],
            )
            query = "INSERT OR IGNORE INTO erasures (id, scope, touched, progress, intent) VALUES (?, ?, ?, '{}', ?)"
            cursor = db.execute(query, (begun.id, scope.number, time.time(), msgspec.json.encode(begun)))
            (number,) = db.execute("SELECT number FROM erasures WHERE id = ?", (begun.id,)).fetchone()
            hashes = [(scope.number, each, number) for each in erasure.tombstones]
            db.executemany("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?)", hashes)
            if cursor.rowcount and erasure.purge:
                query = "UPDATE scopes SET secret = ?, generation = max(generation, ?), partition = ? WHERE number = ?"
                name = scopes.purged_name(db, scope.partition)
                db.execute(query, (secrets.token_bytes(32), begun.generation, name, scope.number))
            _void_what_was_read(db, scope)
            return begun

        return await self._erasing(scope).write(write, patience, synced=True)

    async def unfinished(self, idle_seconds: float) -> list[tuple[Scope, Erasure]]:
        query = f"""SELECT intent, {SCOPE} FROM erasures JOIN scopes ON scopes.number = scope
                    WHERE NOT finished AND touched <= ?"""
        found = await self._database.rows(query, (time.time() - idle_seconds if idle_seconds else float("inf"),))
        return [(Scope(*scope), rows.decoded(intent, Erasure)) for intent, *scope in found]

    async def known(self, ids: Collection[str]) -> set[str]:
        query = f"SELECT id FROM erasures WHERE id IN {LIST}"
        return {id_ for (id_,) in await self._database.rows(query, (listed(ids),), heavy=True)}

    async def take_out(self, scope: Scope, erasure: Erasure, patience: float) -> None:
        if (await self._progress(erasure)).taken_out:
            return
        step, database = partial(self._step, scope, erasure, patience), self._erasing(scope)
        numbers = await database.read(partial(_numbers, scope, erasure), heavy=True)
        merged = 0
        while await step(partial(_blank_sources, scope, numbers)):
            await asyncio.sleep(PAUSE)
            if (gone := (await self._progress(erasure)).counts.get("passages", 0)) - merged >= _PASSAGES_A_MERGE:
                await self._merge_index(erasure, patience)
                merged = gone

        def views_citing(after: int, db: Connection) -> list[int]:
            erased = _Purged(db, scope, erasure.through) if erasure.purge else {*map(str.encode, erasure.sources)}
            return blanking.views_citing(db, scope, erased, after)[0]

        # With the lock in hand, no edit with a lower number is still on its way.
        last = await database.write(lambda db: engine.of(db).last_number(db, "edits"), patience)
        citing = await database.read(partial(views_citing, 0), heavy=True)
        for at in range(0, len(citing), _VIEWS_A_STEP):
            await asyncio.sleep(PAUSE if at else 0)
            await step(partial(_blank_views, citing[at : at + _VIEWS_A_STEP]))

        def with_newest(db: Connection, number: int, progress: Progress) -> None:
            # A fold that was committed in the meantime may have copied evidence from an edit that was still whole.
            _blank_views(views_citing(last, db), db, number, progress)
            if erasure.purge and engine.of(db).has_deletions(db, scope.number):
                progress.counts[blanking.MOVED] = 1
            progress.taken_out = True

        await step(with_newest)

    async def carry_out(self, scope: Scope, erasure: Erasure, patience: float) -> dict[str, int]:
        await self.take_out(scope, erasure, patience)
        progress = await self._progress(erasure)
        await self._scrub(erasure, progress, patience)
        return {name: progress.counts.get(name, 0) for name in COUNTERS}

    @abstractmethod
    async def _scrub(self, erasure: Erasure, progress: Progress, patience: float) -> None:
        """Removes from the files what no read gives any more."""

    async def _merge_index(self, erasure: Erasure, patience: float) -> None:
        """For an index that only notes its deletions, and would otherwise have to carry them all out at once."""

    def _erasing(self, scope: Scope) -> Sql:
        """No other write to the scope may run beside one of this."""
        return self._database.within(scope)

    async def _progress(self, erasure: Erasure) -> Progress:
        [(stored,)] = await self._database.rows("SELECT progress FROM erasures WHERE id = ?", (erasure.id,))
        return rows.decoded(stored, Progress)

    async def _step(self, scope: Scope, erasure: Erasure, patience: float, work: _Step[T]) -> T:
        def write(db: Connection) -> T:
            _void_what_was_read(db, scope)
            return recorded(erasure, work, db)

        return await self._erasing(scope).write(write, patience, heavy=True)

    async def tombstones_of(self, scope: Scope, erasure: Erasure) -> list[int]:
        query = "SELECT hash FROM tombstones WHERE scope = ? AND erasure = (SELECT number FROM erasures WHERE id = ?)"
        return await self._database.within(scope).read(
            lambda db: [each for (each,) in db.execute(query, (scope.number, erasure.id))], heavy=True
        )

    async def finish(self, scope: Scope, erasure: Erasure, signed: bytes, patience: float) -> bytes:
        def write(db: Connection) -> bytes:
            db.execute("UPDATE erasures SET finished = TRUE WHERE id = ?", (erasure.id,))
            query = "INSERT OR IGNORE INTO receipts (scope, id, edit, signed, kind) VALUES (?, ?, '', ?, ?)"
            db.execute(query, (scope.number, erasure.id, signed, "purge" if erasure.purge else "erasure"))
            return bytes(db.execute("SELECT signed FROM receipts WHERE id = ?", (erasure.id,)).fetchone()[0])

        return await self._database.within(scope).write(write, patience, synced=True)

    async def count(self) -> int:
        query = """SELECT (SELECT coalesce(max(number), 0) FROM erasures) * 2
                        - (SELECT count(*) FROM erasures WHERE NOT finished)"""
        return int((await self._database.rows(query))[0][0])

    async def erased(self, scope: Scope, texts: Collection[str]) -> set[str]:
        return await self._database.within(scope).read(
            lambda db: tombstones.among(db, scope, texts), heavy=sum(map(len, texts)) > 50_000
        )

    async def scan(self, scope: Scope, matches: Callable[[str], bool], limit: int) -> list[Source]:
        query = f"""SELECT number, {SOURCE} FROM sources WHERE scope = ? AND number > ? AND {VISIBLE}
                    ORDER BY number LIMIT {_SCANNED_ROWS}"""
        found, after = list[Source](), 0

        def read(db: Connection) -> int:
            last = 0
            for last, *row in db.execute(query, (scope.number, after)):  # noqa: B007
                found.extend([rows.source_of(row)] if matches(row[1]) else ())
            return last

        # In pages, so that no snapshot is held for long.
        while len(found) < limit and (after := await self._database.within(scope).read(read, heavy=True)):
            pass
        return found[:limit]

    async def set_forgotten(self, scope: Scope, ids: Collection[str], since: float | None, patience: float) -> None:
        chosen = f"FROM sources WHERE scope = ? AND id IN {LIST} AND {VISIBLE}"

        def write(db: Connection) -> None:
            if since is None:
                db.execute(
                    f"DELETE FROM forgotten WHERE source IN (SELECT number {chosen})", (scope.number, listed(ids))
                )
            else:
                query = f"""INSERT INTO forgotten SELECT number, ? {chosen}
                            ON CONFLICT (source) DO UPDATE SET since = excluded.since"""
                db.execute(query, (since, scope.number, listed(ids)))

        await self._database.within(scope).write(write, patience, synced=True)


class _Purged(Struct):
    """The ids of the sources that a purge takes. They are looked up, since they may be millions."""

    db: Connection
    scope: Scope
    through: int

    def __contains__(self, id_: object) -> bool:
        query = "SELECT number FROM sources WHERE scope = ? AND id = ?"
        found = self.db.execute(query, (self.scope.number, id_.decode())).fetchall() if isinstance(id_, bytes) else ()
        return any(number <= self.through for (number,) in found)


def _numbers(scope: Scope, erasure: Erasure, db: Connection) -> Sequence[int]:
    if erasure.purge:
        query = "SELECT number FROM sources WHERE scope = ? AND number <= ? ORDER BY number"
        return array("q", (number for (number,) in db.execute(query, (scope.number, erasure.through))))
    query = f"SELECT number FROM sources WHERE scope = ? AND id IN {LIST}"
    return sorted(number for (number,) in db.execute(query, (scope.number, listed(erasure.sources))))


def recorded(erasure: Erasure, work: _Step[T], db: Connection) -> T:
    """Runs a step, and keeps its progress in the same transaction."""
    number, stored = db.execute("SELECT number, progress FROM erasures WHERE id = ?", (erasure.id,)).fetchone()
    result = work(db, number, progress := rows.decoded(stored, Progress))
    query = "UPDATE erasures SET progress = ?, touched = ? WHERE number = ?"
    db.execute(query, (msgspec.json.encode(progress), time.time(), number))
    return result


def _blank_sources(scope: Scope, numbers: Sequence[int], db: Connection, erasure: int, progress: Progress) -> bool:
    """Sources differ a thousandfold in length, so a step goes by the clock. Says whether any are left."""
    deadline = time.monotonic() + _STEP_SECONDS
    for at in range(bisect_right(numbers, progress.done), len(numbers), _SOURCES_AT_ONCE):
        some = [*numbers[at : at + _SOURCES_AT_ONCE]]
        progress.counts = Counter(progress.counts) + blanking.sources(db, scope, some, erasure)
        progress.done = some[-1]
        if time.monotonic() >= deadline:
            return some[-1] != numbers[-1]
    return False


def _blank_views(edit_rows: list[int], db: Connection, _: int, progress: Progress) -> None:
    progress.counts = Counter(progress.counts) + blanking.views(db, edit_rows)


def _void_what_was_read(db: Connection, scope: Scope) -> None:
    db.execute(
        "UPDATE scopes SET erasures = erasures + 1, last_erasure = erasures + 1 WHERE number = ?", (scope.number,)
    )
