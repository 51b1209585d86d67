"""Queries that change documents. Each transaction begins with `lock`."""

import secrets
from collections.abc import Sequence

from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source, Status
from memvouch.store import StaleError
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import COLUMNS, Document, Labels, Slot
from memvouch.store.sql.insertion import insert_sources

_ROWS = "FROM document_sources WHERE scope = ? AND document = ? AND role = ?"
# The role of a file's pieces while they arrive beside an earlier file, which has yet to be read.
STAGED = "staged"


def lock(db: Connection, scope: Scope) -> None:
    """Keeps other writers of documents and erasures in this scope waiting. Raises StaleError after a purge."""
    query = "UPDATE scopes SET generation = generation WHERE number = ? AND generation = ?"
    if not db.execute(query, (scope.number, scope.generation)).rowcount:
        raise StaleError("the partition was purged in the meantime")


def new_source_id() -> str:
    return f"src_{secrets.token_hex(8)}"


def save(db: Connection, scope: Scope, document: Document) -> None:
    changes = ", ".join(f"{name} = excluded.{name}" for name in COLUMNS[1:])
    query = f"""INSERT INTO documents (scope, {", ".join(COLUMNS)}) VALUES (?{", ?" * len(COLUMNS)})
                ON CONFLICT (scope, id) DO UPDATE SET {changes}"""
    db.execute(query, (scope.number, *_values(document, COLUMNS)))


def _values(record: object, names: Sequence[str]) -> list[object]:
    values = (getattr(record, name) for name in names)
    return [str(value) if isinstance(value, str) else value for value in values]


def extend_lease(db: Connection, scope: Scope, document: Document, until: float) -> bool:
    """False if the document has been replaced, deleted or taken over since it was read."""
    query = "UPDATE documents SET leased_until = ? WHERE scope = ? AND id = ? AND ticket = ?"
    return db.execute(query, (until, scope.number, document.id, document.ticket)).rowcount > 0


def insert_slots(db: Connection, scope: Scope, document: Document, slots: Sequence[Slot], role: str = "part") -> None:
    """They belong to the version that the document's ticket will become. A source that it has already is moved."""
    query = """INSERT INTO document_sources
               (scope, document, role, version, source, position, digest, line, page, heading)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (scope, source) DO UPDATE
               SET version = excluded.version, position = excluded.position, line = excluded.line,
               page = excluded.page, heading = excluded.heading"""
    own = scope.number, document.id, role, document.ticket
    db.executemany(query, [(*own, *_values(slot, Slot.__struct_fields__)) for slot in slots])


def insert_parts(db: Connection, scope: Scope, document: Document, parts: Sequence[tuple[Slot, Source]]) -> None:
    """Tombstones are not asked: like a note, a document may store erased text anew."""
    numbers = insert_sources(db, scope, [source for _, source in parts])
    insert_slots(db, scope, document, [slot for slot, _ in parts])
    db.executemany("INSERT INTO unindexed (scope, source) VALUES (?, ?)", [(scope.number, each) for each in numbers])


def _hidden(document: Document, text: str, title: str | None = None, metadata: str | None = None) -> Source:
    about = Authority.OBSERVED, Lane.EXPLICIT, Kind.DOCUMENT, document.updated_at, Status.WITHHELD
    return Source(new_source_id(), text, *about, shared=False, topic=title, metadata=metadata)


def _replace_hidden(db: Connection, scope: Scope, document: Document, role: str, sources: Sequence[Source]) -> None:
    """Nothing derives from these rows, so the old ones are blanked. They stay listed, for an erasure to scrub after."""
    own = scope.number, document.id, role
    query = f"""UPDATE sources SET text = '', topic = NULL, metadata = NULL, status = 'erased'
                WHERE scope = ? AND id IN (SELECT source {_ROWS} AND version > 0)"""
    db.execute(query, (scope.number, *own))
    db.execute("UPDATE document_sources SET version = 0 WHERE scope = ? AND document = ? AND role = ?", own)
    insert_sources(db, scope, sources)
    insert_slots(db, scope, document, [Slot(source.id, at, b"") for at, source in enumerate(sources)], role)


def set_labels(db: Connection, scope: Scope, document: Document, labels: Labels) -> None:
    if labels != document.labels:
        head = _hidden(document, labels.name, labels.title, labels.metadata)
        _replace_hidden(db, scope, document, "head", [head])
        document.head, document.labels = head.id, labels


def set_upload(db: Connection, scope: Scope, document: Document, pieces: Sequence[str]) -> None:
    _replace_hidden(db, scope, document, "upload", [_hidden(document, piece) for piece in pieces])
    drop_staged(db, scope, document)


def drop_staged(db: Connection, scope: Scope, document: Document) -> None:
    _replace_hidden(db, scope, document, STAGED, ())


def promote_staged(db: Connection, scope: Scope, document: Document) -> None:
    _replace_hidden(db, scope, document, "upload", ())
    query = "UPDATE document_sources SET role = 'upload' WHERE scope = ? AND document = ? AND role = ?"
    db.execute(query, (scope.number, document.id, STAGED))


def continue_upload(
    db: Connection, scope: Scope, document: Document, pieces: Sequence[str], first: int, role: str = "upload"
) -> None:
    insert_sources(db, scope, sources := [_hidden(document, piece) for piece in pieces])
    insert_slots(db, scope, document, [Slot(each.id, at, b"") for at, each in enumerate(sources, first)], role)


def retire_others(db: Connection, scope: Scope, document: Document, now: float) -> None:
    """Softly forgets the parts that are not in the version that can be read."""
    older = "role = 'part' AND version != ? AND retired_at IS NULL AND scope = ? AND document = ?"
    values = document.version, scope.number, document.id
    query = f"""INSERT INTO forgotten (source, since) SELECT number, ? FROM sources WHERE scope = ?
                AND status != 'erased' AND id IN (SELECT source FROM document_sources WHERE {older})
                ON CONFLICT (source) DO UPDATE SET since = excluded.since"""
    db.execute(query, (now, scope.number, *values))
    db.execute(f"UPDATE document_sources SET retired_at = ? WHERE {older}", (now, *values))


def drop(db: Connection, scope_number: int, id_: str) -> None:
    """For a document whose sources have been erased."""
    db.execute("DELETE FROM document_sources WHERE scope = ? AND document = ?", (scope_number, id_))
    db.execute("DELETE FROM documents WHERE scope = ? AND id = ?", (scope_number, id_))


def drop_all(db: Connection, documents: Sequence[tuple[int, str]]) -> None:
    for scope_number, id_ in documents:
        drop(db, scope_number, id_)


def move_slot(db: Connection, scope: Scope, old: str, new: str) -> None:
    query = """UPDATE document_sources SET source = ? WHERE scope = ? AND source = ?
               AND NOT EXISTS (SELECT 1 FROM document_sources WHERE scope = ? AND source = ?)"""
    db.execute(query, (new, scope.number, old, scope.number, new))


def drop_slots(db: Connection, scope: Scope, sources: Sequence[str]) -> None:
    query = "DELETE FROM document_sources WHERE scope = ? AND source = ?"
    db.executemany(query, [(scope.number, source) for source in sources])
