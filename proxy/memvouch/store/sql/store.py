"""Scopes, sources, views and receipts, in either database."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any

import msgspec

from memvouch.context.turns import Marks, Turn
from memvouch.context.view import Edit, Proof
from memvouch.evidence.sources import Authority, Scope, Source, Status
from memvouch.store import Batch, StaleError, Store, StoredReceipt, StoreError, TurnTakenError
from memvouch.store.index import Analysis
from memvouch.store.sql import Connection, Sql, index, scopes, tombstones
from memvouch.store.sql.insertion import insert_source, insert_sources
from memvouch.store.sql.rows import DETAILS, SCOPE, SOURCE, VISIBLE, among, decoded, source_of

# Past these, an operation may take milliseconds and leaves the event loop.
_HEAVY_BYTES, _HEAVY_ROWS = 100_000, 100
_SMALL_BYTES = 10_000
# SQLite makes a temporary table for each list after IN, which takes longer than to look up so few one by one.
_ONE_BY_ONE = 8
_CLOSEST = "(by_signature = ?) IS TRUE DESC, (by_ids = ?) IS TRUE DESC, (by_text = ?) IS TRUE DESC,"
_WITHOUT_TEXT = f"SELECT number, id, '', {DETAILS} FROM sources WHERE scope = ?"
_AFTER = f"{_WITHOUT_TEXT} AND number > coalesce((SELECT number FROM sources WHERE scope = ? AND id = ?), 0)"


class SqlStore(Store):
    def _adding_to(self, scope: Scope) -> Sql:
        """No step of an erasure may run beside one of its writes."""
        return self.sql.within(scope)

    def _seeing(self, scope: Scope | None) -> Sql:
        return self.sql.within(scope) if scope else self.sql

    async def _rows_among(self, query: str, scope: Scope, values: Collection[Any]) -> list[Any]:
        return await self.sql.within(scope).read(
            lambda db: list(among(db, query, list(values), scope.number)), heavy=len(values) > _HEAVY_ROWS
        )

    async def find_scope(self, tenant: str, partition: str) -> Scope | None:
        return await self.sql.read(lambda db: scopes.find(db, tenant, partition))

    async def create_scope(self, tenant: str, partition: str, patience: float) -> Scope:
        return await self.sql.write(lambda db: scopes.create(db, tenant, partition), patience)

    async def scopes(self, tenant: str | None) -> list[Scope]:
        return await self.sql.read(lambda db: scopes.listed(db, tenant), heavy=True)

    async def commit(self, scope: Scope, batch: Batch, patience: float) -> None:
        work, size = partial(_commit, scope, batch), batch.size
        if batch.receipt and not batch.claim and size <= _SMALL_BYTES:
            await self._write_small(scope, work, patience)
        else:
            await self._adding_to(scope).write(work, patience, heavy=size > _HEAVY_BYTES)

    async def _write_small(self, scope: Scope, work: Callable[[Connection], None], patience: float) -> None:
        """What most requests end with."""
        await self._adding_to(scope).write(work, patience)

    async def save(self, analysis: Analysis, patience: float, entry: StoredReceipt | None = None) -> Source:
        scope, source = analysis.scope, analysis.source

        def work(db: Connection) -> Source:
            if number := insert_source(db, scope, source):
                if index.is_long(analysis):
                    index.enqueue(db, scope, [number])
                else:
                    index.insert(db, number, analysis)
                _insert_receipt(db, scope, entry)
            query = f"SELECT {SOURCE} FROM sources WHERE scope = ? AND id = ?"
            return source_of(db.execute(query, (scope.number, source.id)).fetchone())

        saved = await self.sql.within(scope).write(work, patience, synced=True)
        # It is safe by now, and the indexer finishes what this cannot.
        with suppress(StoreError):
            await self.index.add([analysis] if index.is_long(analysis) and saved.text == source.text else [], patience)
        return saved

    async def sources(self, scope: Scope, ids: Collection[str]) -> list[Source]:
        rows = await self._rows_among(f"SELECT {SOURCE} FROM sources WHERE scope = ? AND id IN (%s)", scope, ids)
        return [source_of(row) for row in rows]

    async def linked(self, scope: Scope, links: Collection[bytes]) -> list[Source]:
        query = f"{_WITHOUT_TEXT} AND link IN (%s)"

        def read(db: Connection, most: int | None = None) -> list[Source]:
            return [source_of(row[1:]) for row in sorted(islice(among(db, query, list(links), scope.number), most))]

        # An agent may have got the same result thousands of times.
        sql, is_short = self.sql.within(scope), len(links) <= _HEAVY_ROWS
        if is_short and len(found := await sql.read(partial(read, most=_HEAVY_ROWS))) < _HEAVY_ROWS:
            return found
        return await sql.read(read, heavy=True)

    async def last_linked(self, scope: Scope, link: bytes, most: int) -> list[Source]:
        query = f"{_WITHOUT_TEXT} AND link = ? ORDER BY number DESC LIMIT ?"
        rows = await self.sql.within(scope).rows(query, (scope.number, link, most))
        return [source_of(row[1:]) for row in reversed(rows)]

    async def linked_after(
        self, scope: Scope, parent: str, links: Collection[bytes], ids: Collection[str]
    ) -> list[Source]:
        if not (links and ids):
            return await self.linked(scope, links)

        def read(db: Connection) -> list[Any]:
            if len(links) + len(ids) > _ONE_BY_ONE:
                after = among(db, f"{_AFTER} AND link IN (%s)", [*links], scope.number, scope.number, parent)
                return [*after, *among(db, f"{_WITHOUT_TEXT} AND id IN (%s)", [*ids], scope.number)]
            values = [each for link in links for each in (scope.number, scope.number, parent, link)]
            values += [each for id_ in ids for each in (scope.number, id_)]
            return db.execute(_linked_after(len(links), len(ids)), values).fetchall()

        rows = await self.sql.within(scope).read(read)
        return [source_of(row[1:]) for row in sorted({row[0]: row for row in rows}.values())] if rows else []

    async def list_sources(self, scope: Scope, before: str, limit: int) -> list[Source]:
        older = "AND number < (SELECT number FROM sources WHERE scope = :scope AND id = :before)" if before else ""
        query = f"""SELECT {SOURCE} FROM sources WHERE scope = :scope AND {VISIBLE} {older}
                    ORDER BY number DESC LIMIT :limit"""
        rows = await self._seeing(scope).rows(
            query, {"scope": scope.number, "before": before, "limit": limit}, heavy=True
        )
        return [source_of(row) for row in rows]

    async def count(self, scope: Scope) -> int:
        query = f"SELECT count(*) FROM sources WHERE scope = ? AND {VISIBLE}"
        return int((await self._seeing(scope).rows(query, (scope.number,), heavy=True))[0][0])

    async def known_chains(self, scope: Scope, chains: Collection[bytes]) -> set[bytes]:
        if 0 < len(chains) <= _ONE_BY_ONE:
            values = [each for chain in chains for each in (scope.number, chain)]
            [found] = await self.sql.within(scope).rows(_known_chains(len(chains)), values)
            return set(filter(None, found))
        query = "SELECT DISTINCT chain FROM turns WHERE scope = ? AND chain IN (%s)"
        return {chain for (chain,) in await self._rows_among(query, scope, chains)}

    async def turn(self, scope: Scope, chain: bytes, marks: Marks) -> Turn | None:
        closest = _CLOSEST if any(marks) else ""
        query = f"SELECT attempt, body FROM turns WHERE scope = ? AND chain = ? ORDER BY {closest} attempt DESC LIMIT 1"
        rows = await self._seeing(scope).rows(query, (scope.number, chain, *(marks if closest else ())))
        return msgspec.structs.replace(decoded(rows[0][1], Turn), attempt=rows[0][0]) if rows else None

    async def edits(self, scope: Scope, last: str) -> list[tuple[Edit, Proof]]:
        rows = await self.sql.within(scope).read(lambda db: _lineage(db, scope.number, last))
        return [(decoded(edit, Edit), decoded(proof, Proof)) for edit, proof in rows]

    async def receipt(self, scope: Scope | None, id_: str) -> StoredReceipt | None:
        query = "SELECT id, signed, edit, kind FROM receipts WHERE id = ? AND scope = coalesce(?, scope)"
        found = await self._seeing(scope).rows(query, (id_, scope and scope.number))
        return next((StoredReceipt(*row) for row in found), None)

    async def scope_of(self, receipt_id: str) -> Scope | None:
        query = f"SELECT {SCOPE} FROM scopes WHERE number = (SELECT scope FROM receipts WHERE id = ?)"
        return next((Scope(*row) for row in await self.sql.rows(query, (receipt_id,))), None)

    async def list_receipts(
        self, scope: Scope | None, before: str, limit: int, kind: str = "request"
    ) -> list[StoredReceipt]:
        within = "scope = :scope" if scope else "TRUE"
        older = f"AND number < (SELECT number FROM receipts WHERE id = :before AND {within})" if before else ""
        query = f"""SELECT id, signed, edit, kind FROM receipts WHERE {within} AND kind = :kind {older}
                    ORDER BY number DESC LIMIT :limit"""
        rows = await self._seeing(scope).rows(
            query, {"scope": scope and scope.number, "before": before, "limit": limit, "kind": kind}
        )
        return [StoredReceipt(*row) for row in rows]

    async def proofs(self, receipt_id: str) -> list[Proof]:
        found = await self.sql.rows("SELECT scope, edit FROM receipts WHERE id = ?", (receipt_id,))
        rows = await self.sql.read(lambda db: _lineage(db, *found[0])) if found else []
        return [decoded(proof, Proof) for _, proof in rows]

    async def add_public_key(self, key_id: str, key: bytes, patience: float) -> None:
        query = "INSERT OR IGNORE INTO public_keys VALUES (?, ?)"
        await self.sql.write(lambda db: db.execute(query, (key_id, key)), patience, synced=True)

    async def public_keys(self) -> dict[str, bytes]:
        return dict(await self.sql.rows("SELECT id, key FROM public_keys"))


@cache
def _linked_after(links: int, ids: int) -> str:
    return " UNION ALL ".join([f"{_AFTER} AND link = ?"] * links + [f"{_WITHOUT_TEXT} AND id = ?"] * ids)


@cache
def _known_chains(count: int) -> str:
    return "SELECT " + ", ".join(["(SELECT chain FROM turns WHERE scope = ? AND chain = ? LIMIT 1)"] * count)


def _lineage(db: Connection, scope: int, id_: str) -> list[tuple[bytes, bytes]]:
    """The body and proof of an edit and of its ancestors, oldest first. A damaged file may hold a cycle."""
    found: dict[str, tuple[bytes, bytes]] = {}
    query = "SELECT parent, body, proof FROM edits WHERE scope = ? AND id = ?"
    while id_ and id_ not in found and (rows := db.execute(query, (scope, id_)).fetchall()):
        found[id_], id_ = rows[0][1:], rows[0][0]
    return [*found.values()][::-1]


def _commit(scope: Scope, batch: Batch, db: Connection) -> None:
    if batch.claim and not _insert_turn(db, scope, batch.claim, "DO NOTHING"):
        raise TurnTakenError
    # Before the sources, as a claim is, so that two requests with one history cannot wait for each other.
    if batch.turn:
        _end_turn(db, scope, batch.turn)
    to_index, sources = set(batch.to_index), _unerased(db, scope, batch)
    new = zip(insert_sources(db, scope, sources), sources, strict=True)
    index.enqueue(db, scope, [number for number, each in new if number and each.id in to_index and each.has_text])
    for edit, proof in batch.edits:
        values = scope.number, edit.id, edit.parent, msgspec.json.encode(proof), msgspec.json.encode(edit)
        db.execute("INSERT OR IGNORE INTO edits VALUES (?, ?, ?, ?, ?)", values)
    _insert_receipt(db, scope, batch.receipt)


def _end_turn(db: Connection, scope: Scope, turn: Turn) -> None:
    """A turn replaces its own claim. If another request has its number, it takes the next."""
    on_conflict = """(scope, chain, attempt) DO UPDATE SET (by_signature, by_ids, by_text, body) =
                     (excluded.by_signature, excluded.by_ids, excluded.by_text, excluded.body)
                     WHERE turns.time = excluded.time
                     AND coalesce(turns.by_signature, turns.by_ids, turns.by_text) IS NULL"""
    while not _insert_turn(db, scope, turn, on_conflict):
        query = "SELECT coalesce(max(attempt) + 1, 0) FROM turns WHERE scope = ? AND chain = ?"
        (attempt,) = db.execute(query, (scope.number, turn.chain)).fetchone()
        turn, on_conflict = msgspec.structs.replace(turn, attempt=attempt), "DO NOTHING"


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
    erased = tombstones.among(db, scope, [each.text for each in sources])
    return [each.as_mark(Status.ERASED) if each.text in erased else each for each in sources]


def _insert_receipt(db: Connection, scope: Scope, receipt: StoredReceipt | None) -> None:
    if receipt:
        query = "INSERT OR IGNORE INTO receipts (scope, id, edit, signed, kind) VALUES (?, ?, ?, ?, ?)"
        db.execute(query, (scope.number, receipt.id, receipt.edit, receipt.signed, receipt.kind))


def _insert_turn(db: Connection, scope: Scope, turn: Turn, on_conflict: str) -> bool:
    values = scope.number, turn.chain, turn.attempt, turn.time, *turn.marks, msgspec.json.encode(turn)
    return (
        db.execute(f"INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT {on_conflict}", values).rowcount > 0
    )
