"""The store that needs no set-up: one SQLite file."""

from collections.abc import Collection
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import msgspec

from memvouch.context.turns import Marks, Turn
from memvouch.context.view import Edit, Proof
from memvouch.evidence.sources import Authority, Scope, Source, Status
from memvouch.store import Batch, StaleError, Store, StoredReceipt, TurnTakenError
from memvouch.store.database import Database
from memvouch.store.index import Analysis
from memvouch.store.sqlite import index, scopes, tombstones
from memvouch.store.sqlite.erasures import SqliteErasures
from memvouch.store.sqlite.facts import SqliteFacts
from memvouch.store.sqlite.insertion import insert_source
from memvouch.store.sqlite.ledger import SqliteLedger
from memvouch.store.sqlite.retention import SqliteRetention
from memvouch.store.sqlite.rows import DETAILS, SCOPE, SOURCE, VISIBLE, among, decoded, source_of
from memvouch.store.sqlite.transfers import SqliteTransfers

# Past these, an operation may take milliseconds and leaves the event loop.
_HEAVY_BYTES, _HEAVY_ROWS = 100_000, 100


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        self._use(Database(path))

    def _use(self, database: Database) -> None:
        self._database, self._rows = database, database.rows
        self.index, self.facts = index.SqliteIndex(database), SqliteFacts(database)
        self.transfers = SqliteTransfers(database)
        self.erasures = SqliteErasures(database)
        self.retention = SqliteRetention(database)
        self.ledger, self.sql = SqliteLedger(database), database

    async def close(self) -> None:
        await self._database.close()

    async def tidy(self) -> None:
        await self._database.checkpoint()

    async def _rows_among(self, query: str, scope: Scope, values: Collection[Any]) -> list[Any]:
        return await self._database.read(
            lambda db: list(among(db, query, list(values), scope.number)), heavy=len(values) > _HEAVY_ROWS
        )

    async def find_scope(self, tenant: str, partition: str) -> Scope | None:
        return await self._database.read(lambda db: scopes.find(db, tenant, partition))

    async def create_scope(self, tenant: str, partition: str, patience: float) -> Scope:
        return await self._database.write(lambda db: scopes.create(db, tenant, partition), patience)

    async def scopes(self, tenant: str | None) -> list[Scope]:
        return await self._database.read(lambda db: scopes.listed(db, tenant), heavy=True)

    async def commit(self, scope: Scope, batch: Batch, patience: float) -> None:
        await self._database.write(lambda db: _commit(db, scope, batch), patience, heavy=batch.size > _HEAVY_BYTES)

    async def save(self, analysis: Analysis, patience: float, entry: StoredReceipt | None = None) -> Source:
        scope, source = analysis.scope, analysis.source

        def work(db: Connection) -> Source:
            if number := insert_source(db, scope, source):
                index.insert(db, number, analysis)
                _insert_receipt(db, scope, entry)
            query = f"SELECT {SOURCE} FROM sources WHERE scope = ? AND id = ?"
            return source_of(db.execute(query, (scope.number, source.id)).fetchone())

        return await self._database.write(work, patience, synced=True)

    async def sources(self, scope: Scope, ids: Collection[str]) -> list[Source]:
        rows = await self._rows_among(f"SELECT {SOURCE} FROM sources WHERE scope = ? AND id IN (%s)", scope, ids)
        return [source_of(row) for row in rows]

    async def linked(self, scope: Scope, links: Collection[bytes]) -> list[Source]:
        query = f"SELECT number, id, '', {DETAILS} FROM sources WHERE scope = ? AND link IN (%s)"
        return [source_of(row[1:]) for row in sorted(await self._rows_among(query, scope, links))]

    async def list_sources(self, scope: Scope, before: str, limit: int) -> list[Source]:
        older = "AND number < (SELECT number FROM sources WHERE scope = :scope AND id = :before)" if before else ""
        query = f"""SELECT {SOURCE} FROM sources WHERE scope = :scope AND {VISIBLE} {older}
                    ORDER BY number DESC LIMIT :limit"""
        rows = await self._rows(query, {"scope": scope.number, "before": before, "limit": limit}, heavy=True)
        return [source_of(row) for row in rows]

    async def count(self, scope: Scope) -> int:
        query = f"SELECT count(*) FROM sources WHERE scope = ? AND {VISIBLE}"
        return int((await self._rows(query, (scope.number,), heavy=True))[0][0])

    async def known_chains(self, scope: Scope, chains: Collection[bytes]) -> set[bytes]:
        query = "SELECT DISTINCT chain FROM turns WHERE scope = ? AND chain IN (%s)"
        return {chain for (chain,) in await self._rows_among(query, scope, chains)}

    async def turn(self, scope: Scope, chain: bytes, marks: Marks) -> Turn | None:
        closest = (
            "by_signature = ? IS TRUE DESC, by_ids = ? IS TRUE DESC, by_text = ? IS TRUE DESC," if any(marks) else ""
        )
        query = f"SELECT attempt, body FROM turns WHERE scope = ? AND chain = ? ORDER BY {closest} attempt DESC LIMIT 1"
        rows = await self._rows(query, (scope.number, chain, *(marks if closest else ())))
        return msgspec.structs.replace(decoded(rows[0][1], Turn), attempt=rows[0][0]) if rows else None

    async def edits(self, scope: Scope, last: str) -> list[tuple[Edit, Proof]]:
        rows = await self._database.read(lambda db: _lineage(db, scope.number, last))
        return [(decoded(edit, Edit), decoded(proof, Proof)) for edit, proof in rows]

    async def receipt(self, scope: Scope | None, id_: str) -> StoredReceipt | None:
        query = "SELECT id, signed, edit, kind FROM receipts WHERE id = ? AND scope = coalesce(?, scope)"
        return next((StoredReceipt(*row) for row in await self._rows(query, (id_, scope and scope.number))), None)

    async def scope_of(self, receipt_id: str) -> Scope | None:
        query = f"SELECT {SCOPE} FROM scopes WHERE number = (SELECT scope FROM receipts WHERE id = ?)"
        return next((Scope(*row) for row in await self._rows(query, (receipt_id,))), None)

    async def list_receipts(
        self, scope: Scope | None, before: str, limit: int, kind: str = "request"
    ) -> list[StoredReceipt]:
        within = "scope = :scope" if scope else "TRUE"
        older = f"AND number < (SELECT number FROM receipts WHERE id = :before AND {within})" if before else ""
        query = f"""SELECT id, signed, edit, kind FROM receipts WHERE {within} AND kind = :kind {older}
                    ORDER BY number DESC LIMIT :limit"""
        rows = await self._rows(
            query, {"scope": scope and scope.number, "before": before, "limit": limit, "kind": kind}
        )
        return [StoredReceipt(*row) for row in rows]

    async def proofs(self, receipt_id: str) -> list[Proof]:
        found = await self._rows("SELECT scope, edit FROM receipts WHERE id = ?", (receipt_id,))
        rows = await self._database.read(lambda db: _lineage(db, *found[0])) if found else []
        return [decoded(proof, Proof) for _, proof in rows]

    async def add_public_key(self, key_id: str, key: bytes, patience: float) -> None:
        query = "INSERT OR IGNORE INTO public_keys VALUES (?, ?)"
        await self._database.write(lambda db: db.execute(query, (key_id, key)), patience, synced=True)

    async def public_keys(self) -> dict[str, bytes]:
        return dict(await self._rows("SELECT id, key FROM public_keys"))


def _lineage(db: Connection, scope: int, id_: str) -> list[tuple[bytes, bytes]]:
    """The body and proof of an edit and of its ancestors, oldest first. A damaged file may hold a cycle."""
    found: dict[str, tuple[bytes, bytes]] = {}
    query = "SELECT parent, body, proof FROM edits WHERE scope = ? AND id = ?"
    while id_ and id_ not in found and (rows := db.execute(query, (scope, id_)).fetchall()):
        found[id_], id_ = rows[0][1:], rows[0][0]
    return [*found.values()][::-1]


def _commit(db: Connection, scope: Scope, batch: Batch) -> None:
    if batch.claim and not _insert_turn(db, scope, batch.claim, "DO NOTHING"):
        raise TurnTakenError
    to_index = set(batch.to_index)
    for source in _unerased(db, scope, batch):
        if (number := insert_source(db, scope, source)) and source.id in to_index and source.has_text:
            db.execute("INSERT OR IGNORE INTO unindexed VALUES (?, ?)", (scope.number, number))
    for edit, proof in batch.edits:
        values = scope.number, edit.id, edit.parent, msgspec.json.encode(proof), msgspec.json.encode(edit)
        db.execute("INSERT OR IGNORE INTO edits VALUES (?, ?, ?, ?, ?)", values)
    if turn := batch.turn:
        # A turn replaces its own claim. If another request has its number, it takes the next.
        update = """DO UPDATE SET (by_signature, by_ids, by_text, body) =
                    (excluded.by_signature, excluded.by_ids, excluded.by_text, excluded.body)
                    WHERE time = excluded.time AND coalesce(by_signature, by_ids, by_text) IS NULL"""
        if not _insert_turn(db, scope, turn, update):
            query = "SELECT max(attempt) + 1 FROM turns WHERE scope = ? AND chain = ?"
            (attempt,) = db.execute(query, (scope.number, turn.chain)).fetchone()
            _insert_turn(db, scope, msgspec.structs.replace(turn, attempt=attempt), "DO NOTHING")
    _insert_receipt(db, scope, batch.receipt)


def _unerased(db: Connection, scope: Scope, batch: Batch) -> list[Source]:
    """The batch's sources as they may be stored, given what has been erased while it was on its way."""
    if not (batch.sources or batch.edits):
        return []
    query = "SELECT generation, erasures, last_erasure FROM scopes WHERE number = ?"
    generation, erasures, last_erasure = db.execute(query, (scope.number,)).fetchone()
    if not erasures:
        return batch.sources
    if erasures != scope.erasures and any(edit.holds_text for edit, _ in batch.edits):
        raise StaleError("something was erased in the meantime")
    if generation != scope.generation:
        tombstones.add(db, scope, [source.text for source in batch.sources], 0)
        return [source.as_mark(Status.ERASED) for source in batch.sources]
    # A reply that was written under an older view may repeat what has been erased since.
    is_stale = last_erasure > scope.erasures
    sources = [source for source in batch.sources if not (is_stale and source.authority is Authority.ASSISTANT)]
    return [each.as_mark(Status.ERASED) if tombstones.has(db, scope, each.text) else each for each in sources]


def _insert_receipt(db: Connection, scope: Scope, receipt: StoredReceipt | None) -> None:
    if receipt:
        query = "INSERT OR IGNORE INTO receipts (scope, id, edit, signed, kind) VALUES (?, ?, ?, ?, ?)"
        db.execute(query, (scope.number, receipt.id, receipt.edit, receipt.signed, receipt.kind))


def _insert_turn(db: Connection, scope: Scope, turn: Turn, on_conflict: str) -> bool:
    values = scope.number, turn.chain, turn.attempt, turn.time, *turn.marks, msgspec.json.encode(turn)
    return (
        db.execute(f"INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT {on_conflict}", values).rowcount > 0
    )
