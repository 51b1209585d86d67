"""What a working copy has yet to send to its gateway, and what it last heard from there.

A working copy has no index, so the index's queue holds the sources that the gateway has not acknowledged.
"""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import asdict

from memvouch.evidence.sources import Scope
from memvouch.store import StoredReceipt
from memvouch.store.sql import Connection

# The link of a mark that stands for evidence from the gateway.
EVIDENCE = b"evidence"
_SOURCES, _CHARACTERS, _RECEIPTS = 500, 2_000_000, 100


class Heard(Struct, frozen=True):
    """The gateway's epoch and count of erasures that this copy agrees with, and the last receipt that it took."""

    epoch: int = 0
    erasures: int = 0
    receipt: int = 0


class Outgoing(Struct, frozen=True):
    heard: Heard
    sources: list[str]
    receipts: dict[int, StoredReceipt]
    is_all: bool


def _job(scope: Scope, name: str) -> str:
    return f"remote {scope.number} {name}"


def outgoing(db: Connection, scope: Scope) -> Outgoing:
    """The oldest of what waits."""
    jobs = [_job(scope, name) for name in Heard.__struct_fields__]
    known = dict(db.execute("SELECT job, number FROM progress WHERE job IN (?, ?, ?)", jobs).fetchall())
    heard, ids, size = Heard(*(known.get(job, 0) for job in jobs)), list[str](), 0
    query = """SELECT id, length(CAST(text AS BLOB)) FROM unindexed JOIN sources ON sources.number = source
               WHERE unindexed.scope = ? ORDER BY source LIMIT ?"""
    for id_, length in db.execute(query, (scope.number, _SOURCES)).fetchall():
        if size < _CHARACTERS:
            ids, size = [*ids, id_], size + length
    query = """SELECT number, id, signed, edit FROM receipts WHERE scope = ? AND kind = 'request' AND number > ?
               ORDER BY number LIMIT ?"""
    rows = db.execute(query, (scope.number, heard.receipt, _RECEIPTS))
    receipts = {number: StoredReceipt(*rest) for number, *rest in rows}
    return Outgoing(heard, ids, receipts, len(ids) < _SOURCES and size < _CHARACTERS and len(receipts) < _RECEIPTS)


def acknowledge(db: Connection, scope: Scope, sources: Collection[str], heard: Heard) -> None:
    query = (
        "DELETE FROM unindexed WHERE scope = ?1 AND source = (SELECT number FROM sources WHERE scope = ?1 AND id = ?2)"
    )
    db.executemany(query, [(scope.number, id_) for id_ in sources])
    rows = [(_job(scope, name), number) for name, number in asdict(heard).items()]
    db.executemany("INSERT OR REPLACE INTO progress (job, number) VALUES (?, ?)", rows)


def rely_on(db: Connection, scope: Scope, marks: Collection[str]) -> None:
    """Evidence that is given again after a purge has an erased mark here, which `relied_on` would pass over."""
    query = "UPDATE sources SET status = 'withheld', link = ? WHERE scope = ? AND id = ? AND status = 'erased'"
    db.executemany(query, [(EVIDENCE, scope.number, id_) for id_ in marks])


def relied_on(db: Connection, scope: Scope) -> list[str]:
    """What the gateway has acknowledged, and the evidence that it has given."""
    query = """SELECT id FROM sources WHERE scope = ?1 AND status != 'erased' AND (status != 'withheld' OR link = ?2)
               AND number NOT IN (SELECT source FROM unindexed WHERE scope = ?1)"""
    return [id_ for (id_,) in db.execute(query, (scope.number, EVIDENCE))]
