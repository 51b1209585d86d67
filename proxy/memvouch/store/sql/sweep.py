"""One pass of retention."""

import asyncio
import re
import time
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from memvouch.context.turns import Turn
from memvouch.evidence.sources import Scope
from memvouch.store import StoreError
from memvouch.store.retention import Held, Sweep, Tier
from memvouch.store.sql import Connection, Sql, blanking, engine, rows
from memvouch.store.sql.rows import LIST, SCOPE, VISIBLE, listed

T = TypeVar("T")
TIER = "iif(kind = 'message' AND authority != 'observed', authority, 'tool')"
BYTES = "length(CAST(text AS BLOB))"
ROWS_A_READ = 1000
# Were a forgotten source to go, the next request that repeats it would make it recallable again. And an
# erasure that is under way needs the text, for its tombstones.
_MAY_GO = f"""lane = 'captured' AND {VISIBLE} AND NOT EXISTS (SELECT 1 FROM forgotten WHERE source = sources.number)
              AND scope NOT IN (SELECT scope FROM erasures WHERE NOT finished)"""
# A step holds the write lock for about this long, and then leaves it free for longer than a waiting writer sleeps.
_STEP_SECONDS, _PAUSE, _AT_ONCE = 0.02, 0.06, 20
_EDIT_ID = re.compile(rb"ed_[0-9a-f]+")


class SqlSweep(Sweep):
    """Edits after the row `old_edits` count as in use, whether or not their request has ended.

    No write to any scope may run beside one of `database`.
    """

    def __init__(self, database: Sql, old_edits: int, patience: float) -> None:
        self._database, self._old_edits, self._patience = database, old_edits, patience
        self._edits_in_use, self._sources_in_use = set[tuple[int, str]](), set[bytes]()
        # The last rows that have been looked at for what they use.
        self._last_edit, self._last_receipt = old_edits, 0
        self._freed = 0

    async def retire(self, since: float, first_receipt: str) -> None:
        read = partial(self._database.read, heavy=True)
        _, self._last_receipt = await self._database.write(_settled, self._patience)
        while first_receipt := await read(partial(self._follow_receipts, first_receipt)):
            pass
        key: Sequence[Any] = 0, b"", 0
        while key:
            key, spent = await read(partial(self._follow_turns, since, key))
            await self._in_steps(spent, _delete_turns, changes_views=False)
        settled = await self._database.write(_settled, self._patience)
        while await read(partial(self._follow_newest, settled=settled)):
            pass
        for after in range(0, self._old_edits, ROWS_A_READ):
            await self._in_steps(await read(partial(self._views_to_retire, after)), self._retire_views)

    def _use(self, db: Connection, edits: Iterable[tuple[int, str]]) -> None:
        """A view is an edit and its ancestors."""
        for scope, id_ in edits:
            while id_ and (scope, id_) not in self._edits_in_use:
                query = "SELECT parent, proof FROM edits WHERE scope = ? AND id = ?"
                [(parent, proof)] = db.execute(query, (scope, id_)).fetchall() or [("", b"")]
                self._sources_in_use.update(blanking.SOURCE_ID.findall(proof))
                self._edits_in_use.add((scope, id_))
                id_ = parent

    def _follow_receipts(self, after: str, db: Connection) -> str:
        query = f"SELECT id, scope, edit FROM receipts WHERE id > ? ORDER BY id LIMIT {ROWS_A_READ}"
        found = db.execute(query, (after,)).fetchall()
        self._use(db, (row[1:] for row in found))
        return str(found[-1][0]) if found else ""

    def _follow_turns(self, since: float, after: Sequence[Any], db: Connection) -> tuple[Sequence[Any], list[Any]]:
        """The key of the last turn read, and the keys of those that can go."""
        query = f"""SELECT scope, chain, attempt, time, body FROM turns WHERE (scope, chain, attempt) > (?, ?, ?)
                    ORDER BY scope, chain, attempt LIMIT {ROWS_A_READ}"""
        found, spent = db.execute(query, after).fetchall(), []
        for *key, moment, body in found:
            if moment >= since:
                self._use(db, ((key[0], id_.decode()) for id_ in _EDIT_ID.findall(body)))
            elif not _made_an_edit(body):
                spent.append(key)
        return found[-1][:3] if found else (), spent

    def _follow_newest(self, db: Connection, settled: tuple[int, int] = (1 << 62, 1 << 62)) -> bool:
        """Takes in what has been committed since the last look, and says whether there may be more."""
        query = f"SELECT rowid, scope, id FROM edits WHERE rowid > ? AND rowid <= ? ORDER BY rowid LIMIT {ROWS_A_READ}"
        edits = db.execute(query, (self._last_edit, settled[0])).fetchall()
        query = f"""SELECT number, scope, edit FROM receipts WHERE number > ? AND number <= ?
                    ORDER BY number LIMIT {ROWS_A_READ}"""
        receipts = db.execute(query, (self._last_receipt, settled[1])).fetchall()
        self._use(db, (row[1:] for row in (*edits, *receipts)))
        self._last_edit = edits[-1][0] if edits else self._last_edit
        self._last_receipt = receipts[-1][0] if receipts else self._last_receipt
        return ROWS_A_READ in (len(edits), len(receipts))

    async def _in_steps(
        self, items: Sequence[T], work: Callable[[Connection, list[T]], None], *, changes_views: bool = True
    ) -> None:
        waiting = deque(list(items[at : at + _AT_ONCE]) for at in range(0, len(items), _AT_ONCE))

        def step(db: Connection) -> int:
            # With the lock in hand, no other view can come into use.
            while changes_views and self._follow_newest(db):
                pass
            deadline, done = time.monotonic() + _STEP_SECONDS, 0
            while done < len(waiting) and not (done and time.monotonic() > deadline):
                work(db, waiting[done])
                done += 1
            return done

        while waiting:
            for _ in range(await self._database.write(step, self._patience, heavy=True)):
                waiting.popleft()
            await asyncio.sleep(_PAUSE if waiting else 0)

    def _views_to_retire(self, after: int, db: Connection) -> list[int]:
        query = "SELECT rowid, scope, id, body FROM edits WHERE rowid > ? AND rowid <= ?"
        found = db.execute(query, (after, min(after + ROWS_A_READ, self._old_edits)))
        unused = ((row, body) for row, scope, id_, body in found if (scope, id_) not in self._edits_in_use)
        return [row for row, body in unused if blanking.mark_of(body) != body]

    def _retire_views(self, db: Connection, edit_rows: list[int]) -> None:
        """The proof stays, for the receipts. A row that only shrank would keep its page, so it is written anew."""
        query = f"SELECT rowid, scope, id, parent, proof, body FROM edits WHERE rowid IN {LIST}"
        found = [row for row in db.execute(query, (listed(edit_rows),)) if row[1:3] not in self._edits_in_use]
        db.execute(f"DELETE FROM edits WHERE rowid IN {LIST}", (listed([row[0] for row in found]),))
        query = "INSERT INTO edits (rowid, scope, id, parent, proof, body) VALUES (?, ?, ?, ?, ?, ?)"
        db.executemany(query, [(*row[:-1], blanking.mark_of(row[-1])) for row in found])
        engine.of(db).note_move(db, "edits", edit_rows[0], edit_rows[-1])
        for scope, count in Counter(row[1] for row in found).items():
            _text_has_gone(db, scope, {"views": count})

    async def held(self, through: int) -> AsyncIterator[list[Held]]:
        query = f"""SELECT number, scope, {TIER}, id, {_MAY_GO} FROM sources
                    WHERE number > ? AND number <= ? ORDER BY number LIMIT {ROWS_A_READ}"""
        after = 0
        while found := await self._database.rows(query, (after, through), heavy=True):
            after = found[-1][0]
            yield [
                Held(number, scope, Tier(tier))
                for number, scope, tier, id_, may_go in found
                if may_go and id_.encode() not in self._sources_in_use
            ]

    async def take(self, numbers: Sequence[int], enough: float = float("inf")) -> int:
        before = self._freed
        await self._in_steps(numbers, partial(self._take, before + enough))
        return self._freed - before

    def _take(self, target: float, db: Connection, numbers: list[int]) -> None:
        query = f"SELECT number, scope, id, {BYTES} FROM sources WHERE number IN {LIST} AND {_MAY_GO} ORDER BY number"
        sizes = defaultdict[int, dict[int, int]](dict)
        for number, scope, id_, size in db.execute(query, (listed(numbers),)) if self._freed < target else ():
            if self._freed < target and id_.encode() not in self._sources_in_use:
                sizes[scope][number] = size
                self._freed += size
        for scope, own in sizes.items():
            _delete_sources(db, scope, own)


def _settled(db: Connection) -> tuple[int, int]:
    """The last edit and receipt. With the lock in hand, none with a lower number is still on its way."""
    return engine.of(db).last_number(db, "edits"), engine.of(db).last_number(db, "receipts")


def _made_an_edit(body: bytes) -> bool:
    """That turn stays: by it, a conversation that returns learns which of its reasoning is bound to a lost view."""
    with suppress(StoreError):
        turn = rows.decoded(body, Turn)
        return turn.track.edit != turn.base
    return False


def _delete_turns(db: Connection, keys: list[Any]) -> None:
    for key in keys:
        gone = db.execute("DELETE FROM turns WHERE scope = ? AND chain = ? AND attempt = ?", key).rowcount
        _count(db, key[0], {"turns": gone})


def _delete_sources(db: Connection, scope_number: int, sizes: Mapping[int, int]) -> None:
    scope = Scope(*db.execute(f"SELECT {SCOPE} FROM scopes WHERE number = ?", (scope_number,)).fetchone())
    numbers = list(sizes)
    derived = blanking.derived(db, scope, numbers)
    query = f"DELETE FROM passages WHERE source IN {LIST} RETURNING number"
    if passages := [number for (number,) in db.execute(query, (listed(numbers),)).fetchall()]:
        engine.of(db).note_move(db, "passages", min(passages), max(passages))
    db.execute(f"DELETE FROM sources WHERE number IN {LIST}", (listed(numbers),))
    engine.of(db).note_move(db, "sources", numbers[0], numbers[-1])
    counts = {name: derived[name] for name in ("passages", "vectors", "facts")}
    _text_has_gone(db, scope_number, counts | {"sources": len(numbers), "bytes": sum(sizes.values())})


def _text_has_gone(db: Connection, scope: int, counts: Mapping[str, int]) -> None:
    """Voids the transcripts that any process has cached, and the edits that are being made."""
    db.execute("UPDATE scopes SET erasures = erasures + 1 WHERE number = ?", (scope,))
    engine.of(db).note_deletion(db, scope)
    _count(db, scope, counts)


def _count(db: Connection, scope: int, counts: Mapping[str, int]) -> None:
    query = """INSERT INTO retired VALUES (?, ?, ?)
               ON CONFLICT (scope, name) DO UPDATE SET count = retired.count + excluded.count"""
    db.executemany(query, [(scope, name, count) for name, count in counts.items() if count])
