"""Retention: when sources arrived, how large they are, and the count of what has gone."""

from collections import defaultdict

from memvouch.evidence.sources import Scope
from memvouch.store.retention import Retention, Sweep, Tier
from memvouch.store.sql import Connection, Sql
from memvouch.store.sql.rows import SCOPE
from memvouch.store.sql.sweep import BYTES, ROWS_A_READ, TIER, SqlSweep


class SqlRetention(Retention):
    """No write to any scope may run beside one of `database`."""

    def __init__(self, database: Sql) -> None:
        self._database = database

    async def claim(self, now: float, interval: float, patience: float) -> bool:
        def is_due(db: Connection) -> bool:
            query = "SELECT 1 FROM arrivals WHERE time > ? AND time <= ?"
            # One that lies far ahead was made before the clock was set back.
            return not db.execute(query, (now - interval, now + interval)).fetchall()

        def write(db: Connection) -> bool:
            query = """INSERT OR IGNORE INTO arrivals VALUES (?, (SELECT coalesce(max(number), 0) FROM sources),
                       (SELECT coalesce(max(rowid), 0) FROM edits))"""
            return is_due(db) and db.execute(query, (now,)).rowcount > 0

        return await self._database.read(is_due) and await self._database.write(write, patience)

    async def _arrivals(self, moment: float) -> tuple[int, int]:
        query = "SELECT sources, edits FROM arrivals WHERE time <= ? ORDER BY time DESC LIMIT 1"
        [(sources, edits)] = await self._database.rows(query, (moment,)) or [(0, 0)]
        return sources, edits

    async def arrived_by(self, moment: float) -> int:
        return (await self._arrivals(moment))[0]

    async def _most_bytes(self) -> float:
        """All the text together is no larger than this."""
        return float("inf")

    async def text_bytes(self, above: float) -> dict[Tier, int]:
        used = await self._most_bytes()
        query = f"""SELECT {TIER} AS tier, sum(size), max(number) FROM
                    (SELECT number, kind, authority, {BYTES} AS size FROM sources
                     WHERE number > ? AND lane = 'captured' ORDER BY number LIMIT {ROWS_A_READ}) AS page
                    GROUP BY tier"""
        sizes, after = dict.fromkeys(Tier, 0), 0
        while used > above and (found := await self._database.rows(query, (after,), heavy=True)):
            for tier, size, last in found:
                sizes[Tier(tier)] += size
                after = max(after, last)
        return sizes

    async def sweep(self, since: float, first_receipt: str, patience: float) -> Sweep:
        sweep = SqlSweep(self._database, (await self._arrivals(since))[1], patience)
        await sweep.retire(since, first_receipt)
        return sweep

    async def unreported(self) -> list[tuple[Scope, dict[str, int]]]:
        query = f"SELECT name, count, {SCOPE} FROM retired JOIN scopes ON scopes.number = scope"
        found = defaultdict[Scope, dict[str, int]](dict)
        for name, count, *scope in await self._database.rows(query, heavy=True):
            found[Scope(*scope)][name] = count
        return list(found.items())

    async def reported(self, scope: Scope, counts: dict[str, int], patience: float) -> None:
        def write(db: Connection) -> None:
            query = "UPDATE retired SET count = count - ? WHERE scope = ? AND name = ?"
            db.executemany(query, [(count, scope.number, name) for name, count in counts.items()])
            db.execute("DELETE FROM retired WHERE scope = ? AND count <= 0", (scope.number,))

        await self._database.write(write, patience)
