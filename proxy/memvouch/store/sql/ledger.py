"""The ledger. A store has one log, which any of its processes may extend."""

from collections.abc import Collection, Mapping, Sequence

from memvouch.store import StoreError
from memvouch.store.ledger import Entry, Head, Leaf, Ledger, Log
from memvouch.store.sql import Connection, Sql
from memvouch.store.sql.rows import LIST, listed

# No partition has this number.
_NO_SCOPE = 0
# These are read to find out whether they were tampered with, so no column's type is taken for granted.
ENTRY = "CAST(receipts.id AS TEXT), CAST(kind AS TEXT), CAST(signed AS BLOB)"
_LEAF = "position, CAST(leaves.id AS TEXT), CAST(hashes AS BLOB)"
_SIZE = "SELECT coalesce(max(position) + 1, 0) FROM leaves"
HAS_NO_LEAF = "NOT EXISTS (SELECT 1 FROM leaves WHERE id = receipts.id AND position < :size)"


class SqlLog(Log):
    """The writes of `database` must take turns."""

    def __init__(self, database: Sql) -> None:
        self._database = database

    async def head(self) -> Head:
        return await self._database.read(_head)

    async def append(self, leaves: Sequence[Leaf], patience: float) -> bool:
        def write(db: Connection) -> bool:
            if db.execute(_SIZE).fetchone()[0] != leaves[0].index:
                return False
            self._add(db, leaves)
            return True

        return await self._database.write(write, patience)

    def _add(self, db: Connection, leaves: Sequence[Leaf]) -> None:
        db.executemany("INSERT INTO leaves VALUES (?, ?, ?)", [(at.index, at.id, at.hashes) for at in leaves])

    def _keep(self, db: Connection, checkpoint: bytes) -> None:
        db.execute("UPDATE logs SET checkpoint = ?", (checkpoint,))

    async def hashes(self, indexes: Collection[int]) -> dict[int, bytes]:
        query = f"SELECT position, CAST(hashes AS BLOB) FROM leaves WHERE position IN {LIST}"
        return dict(await self._database.rows(query, (listed(indexes),)))

    async def leaf(self, id_: str) -> Leaf | None:
        rows = await self._database.rows(f"SELECT {_LEAF} FROM leaves WHERE id = ?", (id_,))
        return Leaf(*rows[0]) if rows else None

    async def leaves(self, start: int, stop: int, limit: int) -> list[tuple[Leaf, Entry | None]]:
        query = f"""SELECT {_LEAF}, {ENTRY} FROM leaves LEFT JOIN receipts USING (id)
                    WHERE position >= ? AND position < ? ORDER BY position LIMIT ?"""
        rows = await self._database.rows(query, (start, stop, limit), heavy=True)
        return [(Leaf(*row[:3]), None if row[3] is None else Entry(*row[3:])) for row in rows]

    async def keep_checkpoint(self, signed: bytes, replacing: Head, patience: float) -> bool:
        def write(db: Connection) -> bool:
            head = _head(db)
            if (head.name, head.checkpoint) != (replacing.name, replacing.checkpoint):
                return False
            self._keep(db, signed)
            return True

        return await self._database.write(write, patience, synced=True)

    async def fork(self, name: str, entry: Entry, replacing: Head, patience: float) -> bool:
        def write(db: Connection) -> bool:
            if _head(db).name != replacing.name:
                return False
            db.execute("UPDATE logs SET name = ?, checkpoint = x''", (name,))
            _insert(db, [entry])
            return True

        return await self._database.write(write, patience, synced=True)


class SqlLedger(Ledger):
    def __init__(self, database: Sql, own: Log) -> None:
        self._database, self.own = database, own

    async def logs(self) -> list[Log]:
        return [self.own]

    async def add(self, entries: Sequence[Entry], public_keys: Mapping[str, bytes], patience: float) -> None:
        def write(db: Connection) -> None:
            query = "INSERT INTO public_keys VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET key = excluded.key"
            db.executemany(query, public_keys.items())
            _insert(db, entries)

        await self._database.write(write, patience, synced=True)

    async def unscoped(self, kinds: Collection[str]) -> list[Entry]:
        query = f"SELECT {ENTRY} FROM receipts WHERE scope = {_NO_SCOPE} AND kind IN {LIST} ORDER BY number"
        return [Entry(*row) for row in await self._database.rows(query, (listed(kinds),))]


def _head(db: Connection) -> Head:
    for row in db.execute(f"SELECT CAST(name AS TEXT), ({_SIZE}), CAST(checkpoint AS BLOB) FROM logs").fetchall():
        return Head(*row)
    raise StoreError("the ledger is damaged: the table `logs` is empty")


def _insert(db: Connection, entries: Sequence[Entry]) -> None:
    query = f"INSERT INTO receipts (scope, id, edit, signed, kind) VALUES ({_NO_SCOPE}, ?, '', ?, ?)"
    db.executemany(query, [(entry.id, entry.signed, entry.kind) for entry in entries])
