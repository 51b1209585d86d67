"""Queries that read documents."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

import msgspec

from memvouch.evidence.sources import Scope
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import ALL, COLUMNS, Document, Labels, Slot, Statement
from memvouch.store.sql.rows import SCOPE, SCOPE_WIDTH, among

_FIELDS = ", ".join([*(f"d.{name}" for name in COLUMNS), "h.status", "h.text", "h.topic", "h.metadata"])
_FROM = "documents d JOIN sources h ON h.scope = d.scope AND h.id = d.head"
_LIVE = "h.status = 'withheld' AND d.status != 'deleting'"
_SLOT = "p.source, p.position, p.digest, p.line, p.page, p.heading"
_SLOT_WIDTH = _SLOT.count(",") + 1
_FORGOTTEN = "EXISTS (SELECT 1 FROM forgotten f WHERE f.source = s.number)"
_STATE = f"CASE WHEN s.status = 'erased' THEN 'erased' WHEN {_FORGOTTEN} THEN 'forgotten' ELSE '' END"
_PARTS = """document_sources p JOIN sources s ON s.scope = p.scope AND s.id = p.source
            WHERE p.scope = ? AND p.document = ? AND p.role = 'part'"""


def _document(row: Sequence[Any]) -> Document:
    *own, status, name, title, metadata = row
    document = msgspec.convert(dict(zip(COLUMNS, own, strict=True)), Document)
    document.labels = Labels(name, title, metadata) if status == "withheld" else None
    return document


def _documents(db: Connection, scope: Scope, where: str, *values: Any) -> list[Document]:
    query = f"SELECT {_FIELDS} FROM {_FROM} WHERE d.scope = ? AND {where}"
    return [_document(row) for row in db.execute(query, (scope.number, *values)).fetchall()]


def name_key(db: Connection, tenant: str, name: str) -> bytes:
    """The same in all of a tenant's partitions, so that a name can be found without knowing which has it."""
    (salt,) = db.execute("SELECT salt FROM salts").fetchone()
    return blake2b(repr((tenant, name)).encode(), key=bytes(salt), digest_size=16).digest()


def by_id(db: Connection, scope: Scope, id_: str) -> Document | None:
    return next(iter(_documents(db, scope, f"d.id = ? AND d.generation = ? AND {_LIVE}", id_, scope.generation)), None)


def by_key(db: Connection, scope: Scope, key: bytes) -> Document | None:
    """It may be one that has been erased."""
    return next(iter(_documents(db, scope, "d.name_key = ?", key)), None)


def is_live(scope: Scope, document: Document | None) -> bool:
    return bool(document and document.labels and document.generation == scope.generation)


def listed(db: Connection, scope: Scope, prefix: str, before: str, limit: int) -> list[Document]:
    """Newest first."""
    begins = "substr(h.text, 1, length(?)) = ?"
    where = f"d.generation = ? AND {_LIVE} AND d.id < ? AND {begins} ORDER BY d.id DESC LIMIT ?"
    return _documents(db, scope, where, scope.generation, before or "z", prefix, prefix, limit)


def homes(db: Connection, tenant: str, id_or_name: str) -> list[tuple[str, str]]:
    """The partition and id of each of the tenant's documents with this id, or else with this name."""
    query = f"""SELECT c.partition, d.id FROM {_FROM} JOIN scopes c ON c.number = d.scope
                WHERE d.{{}} = ? AND c.tenant || '' = ? AND d.generation = c.generation AND {_LIVE}"""
    found = db.execute(query.format("id"), (id_or_name, tenant)).fetchall()
    return found or db.execute(query.format("name_key"), (name_key(db, tenant, id_or_name), tenant)).fetchall()


def waiting(db: Connection, tenant: str) -> list[tuple[str, str]]:
    query = """SELECT c.partition, d.id FROM documents d JOIN scopes c ON c.number = d.scope
               WHERE d.status IN ('queued', 'extracting', 'deleting') AND d.status != 'deleting'
               AND c.tenant = ? AND d.generation = c.generation ORDER BY d.id"""
    return db.execute(query, (tenant,)).fetchall()


def statements(db: Connection, scope: Scope, now: float) -> list[Statement]:
    """Oldest first."""
    query = """SELECT s.id, s.observed_at, coalesce(h.metadata, s.metadata), f.since, s.forget_after FROM sources s
               LEFT JOIN forgotten f ON f.source = s.number
               LEFT JOIN document_sources p ON p.scope = s.scope AND p.source = s.id
               LEFT JOIN documents d ON d.scope = p.scope AND d.id = p.document
               LEFT JOIN sources h ON h.scope = d.scope AND h.id = d.head
               WHERE s.scope = ? AND s.status NOT IN ('withheld', 'erased') AND p.retired_at IS NULL
               AND (s.kind = 'note' OR EXISTS (SELECT 1 FROM facts WHERE facts.source = s.number))
               ORDER BY s.observed_at, s.number"""
    return [
        Statement(id_, observed_at, metadata, any(end is not None and end <= now for end in ends))
        for id_, observed_at, metadata, *ends in db.execute(query, (scope.number,)).fetchall()
    ]


def is_taken(db: Connection, id_: str) -> bool:
    return bool(db.execute("SELECT 1 FROM documents WHERE id = ?", (id_,)).fetchall())


def slots(db: Connection, scope: Scope, document: Document) -> list[tuple[Slot, str]]:
    """The parts of the version that can be read, in order, each with `erased`, `forgotten` or nothing."""
    query = f"SELECT {_SLOT}, {_STATE} FROM {_PARTS} AND p.version = ? ORDER BY p.position"
    found = db.execute(query, (scope.number, document.id, document.version)).fetchall()
    return [(Slot(*slot), state) for *slot, state in found]


def reusable(db: Connection, scope: Scope, document: Document, *, lapsed_too: bool) -> list[Slot]:
    """Parts that a new version may keep: those of the present one, and those of a reading that was cut short."""
    query = f"SELECT {_SLOT}, {_STATE} FROM {_PARTS} AND p.retired_at IS NULL ORDER BY p.position"
    found = db.execute(query, (scope.number, document.id)).fetchall()
    return [Slot(*slot) for *slot, state in found if lapsed_too or not state]


def texts(db: Connection, scope: Scope, id_: str, limit: int = ALL) -> list[tuple[Slot, str]]:
    """One query, so that it cannot give parts of two versions."""
    query = f"""SELECT {_SLOT}, s.text FROM {_PARTS}
                AND p.version = (SELECT version FROM documents WHERE scope = ? AND id = ?)
                ORDER BY p.position LIMIT ?"""
    found = db.execute(query, (scope.number, id_, scope.number, id_, limit)).fetchall()
    return [(Slot(*slot), text) for *slot, text in found]


def upload(db: Connection, scope: Scope, id_: str, last: int = ALL) -> list[str]:
    query = """SELECT s.text FROM document_sources p JOIN sources s ON s.scope = p.scope AND s.id = p.source
               WHERE p.scope = ? AND p.document = ? AND p.role = 'upload' AND p.version > 0
               ORDER BY p.position DESC LIMIT ?"""
    return [text for (text,) in db.execute(query, (scope.number, id_, last)).fetchall()][::-1]


def owners(db: Connection, scope: Scope, sources: Sequence[str]) -> dict[str, tuple[Document, Slot | None]]:
    """For those that are parts: the document, and the place if they are in the version that can be read."""
    query = f"""SELECT {_SLOT}, p.version, {_FIELDS} FROM {_FROM}
                JOIN document_sources p ON p.scope = d.scope AND p.document = d.id
                WHERE p.scope = ? AND p.source IN (%s)"""
    found = {}
    for row in among(db, query, sources, scope.number):
        document, slot = _document(row[_SLOT_WIDTH + 1 :]), Slot(*row[:_SLOT_WIDTH])
        is_current = row[_SLOT_WIDTH] == document.version and document.status != "deleting"
        found[slot.source] = document, slot if is_current else None
    return found


def all_sources(db: Connection, scope: Scope, id_: str) -> list[str]:
    query = "SELECT source FROM document_sources WHERE scope = ? AND document = ?"
    return [source for (source,) in db.execute(query, (scope.number, id_)).fetchall()]


def every_source(db: Connection, scope: Scope) -> set[str]:
    query = "SELECT source FROM document_sources WHERE scope = ?"
    return {source for (source,) in db.execute(query, (scope.number,)).fetchall()}


def left_behind(db: Connection, scope: Scope, erased: Sequence[str]) -> list[str]:
    """The other sources of the documents that have no text without these: their heads, and their older versions."""
    touched = {each.id: each for each, slot in owners(db, scope, erased).values() if slot and not each.is_waiting}
    gone = set(erased)

    def is_emptied(document: Document) -> bool:
        return all(state == "erased" or slot.source in gone for slot, state in slots(db, scope, document))

    emptied = [id_ for id_, document in touched.items() if is_emptied(document)]
    return [source for id_ in emptied for source in all_sources(db, scope, id_) if source not in gone]


def due(db: Connection, now: float) -> tuple[Scope, Document] | None:
    """One that waits to be read or deleted, and that nobody is working on."""
    query = f"""SELECT {SCOPE}, {_FIELDS} FROM {_FROM} JOIN scopes ON scopes.number = d.scope
                WHERE d.status IN ('queued', 'extracting', 'deleting') AND d.leased_until <= ?
                ORDER BY d.leased_until LIMIT 1"""
    row = db.execute(query, (now,)).fetchone()
    return (Scope(*row[:SCOPE_WIDTH]), _document(row[SCOPE_WIDTH:])) if row else None


def retired(db: Connection, before: float, most_versions: int) -> tuple[Scope, list[str]] | None:
    """The retired parts of one scope that has some from `before`, or a document with too many old versions."""
    query = """SELECT scope, min(retired_at), count(DISTINCT retired_at) FROM document_sources
               WHERE retired_at IS NOT NULL GROUP BY scope, document"""
    ripe = Counter(row[0] for row in db.execute(query).fetchall() if row[1] < before or row[2] > most_versions)
    for number, _ in ripe.most_common(1):
        scope = Scope(*db.execute(f"SELECT {SCOPE} FROM scopes WHERE number = ?", (number,)).fetchone())
        query = "SELECT source FROM document_sources WHERE scope = ? AND retired_at IS NOT NULL"
        return scope, [source for (source,) in db.execute(query, (number,)).fetchall()]
    return None


def purged(db: Connection) -> list[tuple[int, str]]:
    query = (
        "SELECT d.scope, d.id FROM documents d JOIN scopes c ON c.number = d.scope WHERE d.generation < c.generation"
    )
    return db.execute(query).fetchall()
