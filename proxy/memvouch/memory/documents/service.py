"""Documents, as a surface uses them."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.sources import Kind, Scope, Source
from memvouch.memory import analysis, indexer
from memvouch.memory.documents import citing, uploads, versions
from memvouch.memory.documents.intake import Intake
from memvouch.memory.documents.uploads import Prepared, Upload
from memvouch.memory.entries import Entries
from memvouch.memory.journal import PATIENCE, SAVE_PATIENCE, Journal
from memvouch.memory.offload import offload
from memvouch.memory.withholding import Withholding
from memvouch.settings import Settings
from memvouch.store import Store, StoreError
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import Document, Labels, Slot, State, reading, writing

T = TypeVar("T")
ALL = (1 << 31) - 1
_POLL_SECONDS = 0.1
# An erasure may wait this long for readers. After that, any process finishes the deletion.
_DELETING_SECONDS = 60


class NoSuchDocumentError(LookupError):
    def __init__(self) -> None:
        super().__init__("this partition has no such document")


class ConflictError(ValueError):
    pass


class NameTakenError(ConflictError):
    pass


class Stored(Struct, frozen=True):
    """`outcome` is added, replaced, unchanged or, for an unattended upload, erased."""

    document: Document
    outcome: str
    new: Sequence[Source] = ()


class Part(Struct, frozen=True):
    slot: Slot
    text: str
    heading: str


def new_id(now: float) -> str:
    """Ids rise with time, so that a page can begin after one that has since been deleted."""
    return f"doc_{int(now * 1_000_000):014x}{secrets.token_hex(5)}"


class Documents:
    """Methods that take an id raise NoSuchDocumentError."""

    def __init__(self, store: Store, journal: Journal, intake: Intake, entries: Entries, settings: Settings) -> None:
        self._store, self._journal, self._entries, self._settings = store, journal, entries, settings
        self.intake = intake

    async def put(self, partition: str, upload: Upload, id_: str = "") -> Stored:
        """Stores it under its name, or as the next version of `id_`. Raises InvalidDocumentError and ConflictError."""
        rules = Withholding.of(self._settings, partition)
        labels = await offload(
            len(upload.metadata or ""), lambda: uploads.labels(upload.name, upload.title, upload.metadata, rules)
        )
        scope = await self._journal.scope(partition, SAVE_PATIENCE)
        prepared = await offload(len(upload.content), lambda: uploads.prepare(scope, upload, rules))
        stored = await self._write(scope, partial(_put, scope, upload, labels, prepared, id_))
        if stored.outcome in ("added", "replaced"):
            sources = [each.id for each in stored.new]
            await self._entries.record(scope, "save", document=stored.document.id, sources=sources)
        if stored.document.is_waiting:
            self.intake.reading.wake()
        if upload.as_note and stored.new:
            await self._index(scope, stored.new)
        return stored

    async def _index(self, scope: Scope, notes: Sequence[Source]) -> None:
        """A note is in the profile as soon as it is saved, or else when the queue gets to it."""
        analysed = await offload(sum(map(analysis.effort, notes)), lambda: [analysis.analyse(scope, n) for n in notes])
        try:
            await self._store.index.add(analysed, PATIENCE)
            await indexer.compare_some(self._store, scope, PATIENCE)
        except StoreError:
            return

    async def _write(self, scope: Scope, work: Callable[[Connection], T]) -> T:
        def write(db: Connection) -> T:
            writing.lock(db, scope)
            return work(db)

        return await self._store.sql.within(scope).write(write, SAVE_PATIENCE, synced=True)

    async def _read(self, partition: str, work: Callable[[Connection, Scope], T], *, heavy: bool = False) -> T | None:
        scope = await self._journal.find_scope(partition)
        return await self._store.sql.within(scope).read(lambda db: work(db, scope), heavy=heavy) if scope else None

    async def get(self, partition: str, id_: str) -> Document:
        if document := await self._read(partition, lambda db, scope: reading.by_id(db, scope, id_)):
            return document
        raise NoSuchDocumentError

    async def named(self, partition: str, name: str) -> Document | None:
        def read(db: Connection, scope: Scope) -> Document | None:
            found = reading.by_key(db, scope, reading.name_key(db, scope.tenant, name))
            return found if reading.is_live(scope, found) else None

        return await self._read(partition, read)

    async def listed(self, partition: str, prefix: str = "", before: str = "", limit: int = ALL) -> list[Document]:
        """Newest first."""
        found = await self._read(
            partition, lambda db, scope: reading.listed(db, scope, prefix, before, limit), heavy=True
        )
        return found or []

    async def homes(self, id_or_name: str) -> list[tuple[str, str]]:
        """The partition and id of the tenant's documents with this id or name. The caller may not reach them all."""
        if self._journal.barred:
            raise StoreError(self._journal.barred)
        return await self._store.sql.read(lambda db: reading.homes(db, self._journal.tenant, id_or_name))

    async def owners(self, partition: str, sources: Sequence[str]) -> dict[str, Document]:
        found = await self._read(partition, lambda db, scope: reading.owners(db, scope, sources), heavy=True) or {}
        return {source: document for source, (document, _) in found.items() if document.labels}

    async def parts(self, partition: str, document: Document, limit: int = ALL) -> list[Part]:
        """Those of the version that can be read, in order. One that has been erased has no text."""

        def read(db: Connection, scope: Scope) -> list[Part]:
            found, headed = reading.texts(db, scope, document.id, limit), citing.has_headings(document)
            texts = {slot.source: text for slot, text in found}
            return [
                Part(slot, text, citing.heading_at(text, 0, texts.get(slot.heading, "")) if headed else "")
                for slot, text in found
            ]

        return await self._read(partition, read, heavy=True) or []

    async def text(self, partition: str, document: Document) -> str:
        def read(db: Connection, scope: Scope) -> str:
            return "".join(text for _, text in reading.texts(db, scope, document.id, ALL))

        return await self._read(partition, read, heavy=True) or ""

    async def relabel(self, partition: str, id_: str, change: Callable[[Labels], Labels]) -> Document:
        """Raises InvalidDocumentError and NameTakenError."""
        rules = Withholding.of(self._settings, partition)
        if not (scope := await self._journal.find_scope(partition)):
            raise NoSuchDocumentError

        def write(db: Connection) -> Document:
            if not ((document := reading.by_id(db, scope, id_)) and document.labels):
                raise NoSuchDocumentError
            asked = change(document.labels)
            labels = uploads.labels(asked.name, asked.title, asked.metadata, rules)
            if asked.name != document.name:
                _rename(db, scope, document, asked.name)
            document.updated_at = time.time()
            writing.set_labels(db, scope, document, labels)
            writing.save(db, scope, document)
            return document

        return await self._write(scope, write)

    async def delete(self, partition: str, ids: Sequence[str], also: Sequence[str] = ()) -> bytes:
        """Erases every version of each, and the sources in `also`, under one receipt. Raises UnfinishedError."""
        if not (scope := await self._journal.find_scope(partition)):
            raise NoSuchDocumentError

        def mark(db: Connection) -> None:
            for id_ in dict.fromkeys(ids):
                if not (document := reading.by_id(db, scope, id_)):
                    raise NoSuchDocumentError
                # With a new ticket, whoever is reading its file can add nothing more.
                document.status, document.name_key, document.ticket = State.DELETING, id_.encode(), document.ticket + 1
                document.leased_until = time.time() + _DELETING_SECONDS
                writing.save(db, scope, document)

        async def both() -> bytes:
            await self._write(scope, mark)
            return await self.intake.erase(scope, ids, self._entries.marks, also)

        # Whoever asked may hang up.
        task = asyncio.create_task(both())
        task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return await asyncio.shield(task)

    async def finished(self, partition: str, id_: str) -> Document:
        """Waits until it is done or has failed, and reads it here unless a server does."""
        while (document := await self.get(partition, id_)).is_waiting:
            if document.leased_until <= time.time() and (scope := await self._journal.find_scope(partition)):
                await self.intake.take(scope, document)
            else:
                await asyncio.sleep(_POLL_SECONDS)
        return document


def _rename(db: Connection, scope: Scope, document: Document, name: str) -> None:
    key = reading.name_key(db, scope.tenant, name)
    if (other := reading.by_key(db, scope, key)) and other.id != document.id:
        if reading.is_live(scope, other):
            raise NameTakenError("another document of this partition has that name")
        writing.drop(db, scope.number, other.id)
    document.name_key = key


def _put(scope: Scope, upload: Upload, labels: Labels, prepared: Prepared, id_: str, db: Connection) -> Stored:
    # Without a name it is known by what it says, so that a request which is sent again stores nothing more.
    identity = upload.name or f"\0{prepared.fingerprint.hex()}{labels}{upload.observed_at}"
    key, now = reading.name_key(db, scope.tenant, identity), time.time()
    old = reading.by_id(db, scope, id_) if id_ else reading.by_key(db, scope, key)
    if id_ and not old:
        raise NoSuchDocumentError
    if old and not reading.is_live(scope, old):
        if upload.unattended and (old.fingerprint, old.generation) == (prepared.fingerprint, scope.generation):
            return Stored(old, "erased")
        writing.drop(db, scope.number, old.id)
        old = None
    if old and labels.metadata is None:
        labels = replace(labels, metadata=old.metadata)
    is_same = old is not None and _holds(db, scope, old, upload, prepared)
    if old and is_same and labels == old.labels:
        return Stored(old, "unchanged")
    if upload.if_version not in (None, old.version if old else 0) or (old and upload.if_version == 0):
        raise ConflictError(f"the document is at version {old.version}" if old else "there is no such document")
    document = old or Document(id=new_id(now), generation=scope.generation, name_key=key, created_at=now)
    if id_ and upload.name != document.name:
        _rename(db, scope, document, upload.name)
    elif id_ and not upload.name and not is_same:
        document.name_key = id_.encode()
    document.updated_at, document.ticket = now, document.ticket + (not is_same)
    writing.set_labels(db, scope, document, labels)
    new = [] if is_same else _new_version(db, scope, document, upload, prepared)
    writing.save(db, scope, document)
    return Stored(document, "replaced" if old else "added", new)


def _holds(db: Connection, scope: Scope, document: Document, upload: Upload, prepared: Prepared) -> bool:
    """Whether it has this content already. To send a file again on purpose has a failed one tried again."""
    if document.fingerprint != prepared.fingerprint:
        return False
    if upload.unattended or document.is_waiting:
        return True
    return document.status is State.DONE and not any(erased for _, erased in reading.slots(db, scope, document))


def _new_version(db: Connection, scope: Scope, document: Document, upload: Upload, prepared: Prepared) -> list[Source]:
    now = document.updated_at
    document.fingerprint, document.size, document.media_type = prepared.fingerprint, prepared.size, prepared.format
    document.authority, document.private_to = upload.authority, upload.private_to
    document.observed_at = now if upload.observed_at is None else upload.observed_at
    if prepared.failure:
        versions.settle(db, scope, document, prepared.failure, now)
        return []
    if prepared.pieces is None:
        # The queue is in the order of the leases.
        document.status, document.reason, document.attempts, document.leased_until = State.QUEUED, "", 0, now
        writing.set_upload(db, scope, document, prepared.queued)
        return []
    reusable = reading.reusable(db, scope, document, erased_too=upload.unattended)
    layout = versions.lay_out(
        scope, document, prepared.pieces, reusable, Kind.NOTE if upload.as_note else Kind.DOCUMENT
    )
    writing.insert_parts(db, scope, document, layout.new)
    versions.publish(db, scope, document, layout.kept, now)
    return [source for _, source in layout.new]
