"""Documents in an export. A record comes before the sources that are its parts, which travel like any other."""

import time
from collections.abc import AsyncIterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.sources import Scope, Status
from memvouch.memory.documents import storing
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.store import Store
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import ALL, Document, Labels, Slot, reading, writing


class Record(Struct, frozen=True):
    document: Document
    labels: Labels
    slots: Sequence[Slot]


async def records(store: Store, scope: Scope) -> AsyncIterator[Record]:
    """Oldest first, each with the version that can be read."""
    sql = store.sql.within(scope)
    for document in (await sql.read(lambda db: reading.listed(db, scope, "", "", ALL), heavy=True))[::-1]:
        slots = await sql.read(partial(reading.slots, scope=scope, document=document), heavy=True)
        yield Record(document, document.labels or Labels(), [slot for slot, state in slots if state != "erased"])


async def all_sources(store: Store, scope: Scope) -> set[str]:
    """Those of every version of every document, with their heads and queued files."""
    return await store.sql.within(scope).read(lambda db: reading.every_source(db, scope), heavy=True)


async def was_erased(store: Store, scopes: Sequence[Scope], record: Record) -> bool:
    """Whether one of `scopes` has erased all its parts."""
    ids = [slot.source for slot in record.slots]
    for scope in scopes if ids else ():
        statuses = await store.transfers.statuses(scope, ids)
        if all(statuses.get(id_) is Status.ERASED for id_ in ids):
            return True
    return False


async def add(store: Store, scope: Scope, record: Record) -> set[str]:
    """If the scope has another version of it, gives the parts that must not be stored."""
    ids, labels = [slot.source for slot in record.slots], record.labels
    is_taken = await store.sql.read(lambda db: reading.is_taken(db, record.document.id))

    def write(db: Connection) -> set[str]:
        writing.lock(db, scope)
        key = reading.name_key(db, scope.tenant, labels.name or f"\0{record.document.id}")
        listed = [each for each, _ in reading.owners(db, scope, ids).values()]
        held = reading.by_id(db, scope, record.document.id), reading.by_key(db, scope, key), *listed
        for other in filter(None, held):
            if reading.is_live(scope, other):
                return set(ids).difference(reading.all_sources(db, scope, other.id))
            writing.drop(db, scope.number, other.id)
        # A route that is given only an id must find one document.
        id_ = storing.new_id(min(max(record.document.created_at, 0), time.time())) if is_taken else record.document.id
        document = replace(record.document, id=id_, generation=scope.generation, name_key=key, labels=None)
        document.ticket = document.version or 1
        writing.set_labels(db, scope, document, labels)
        writing.insert_slots(db, scope, document, record.slots)
        writing.save(db, scope, document)
        return set()

    return await store.sql.within(scope).write(write, SAVE_PATIENCE, heavy=True)


async def move_part(store: Store, scope: Scope, old: str, new: str) -> None:
    """For an erased part that has come back under another id."""
    await store.sql.within(scope).write(lambda db: writing.move_slot(db, scope, old, new), SAVE_PATIENCE)
