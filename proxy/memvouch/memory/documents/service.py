"""Documents, as a surface uses them."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from memvouch.evidence.sources import Kind, Scope, Source
from memvouch.memory import analysis, indexer
from memvouch.memory.documents import storing, uploads
from memvouch.memory.documents.catalogue import Catalogue
from memvouch.memory.documents.errors import NoSuchDocumentError
from memvouch.memory.documents.intake import Intake
from memvouch.memory.documents.storing import Stored
from memvouch.memory.documents.uploads import Upload
from memvouch.memory.entries import Entries
from memvouch.memory.journal import PATIENCE, SAVE_PATIENCE, Journal
from memvouch.memory.offload import offload
from memvouch.memory.withholding import Withholding
from memvouch.settings import Settings
from memvouch.store import Store, StoreError
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import Document, Labels, State, reading, writing

T = TypeVar("T")
_POLL_SECONDS = 0.1
# Longer than a waiting writer sleeps between its tries.
_PAUSE = 0.03
# An erasure may wait this long for readers. After that, any process finishes the deletion.
_DELETING_SECONDS = 60


class Documents(Catalogue):
    """Methods that take an id raise NoSuchDocumentError."""

    def __init__(self, store: Store, journal: Journal, intake: Intake, entries: Entries, settings: Settings) -> None:
        super().__init__(store, journal)
        self.intake, self._entries, self._settings = intake, entries, settings

    async def put(self, partition: str, upload: Upload, id_: str = "") -> Stored:
        """Stores it under its name, or as the next version of `id_`. Raises InvalidDocumentError and ConflictError."""
        rules = Withholding.of(self._settings, partition)
        labels = await offload(
            len(upload.metadata or ""), lambda: uploads.labels(upload.name, upload.title, upload.metadata, rules)
        )
        scope = await self._journal.scope(partition, SAVE_PATIENCE)
        prepared = await offload(len(upload.content), lambda: uploads.prepare(scope, upload, rules))
        stored = await self._write(scope, partial(storing.put, scope, upload, labels, prepared, id_))
        steps = range(0, len(prepared.queued), storing.PIECES_AT_ONCE)
        if stored.is_staged:
            await self._in_steps(scope, partial(storing.stage, scope, stored.document, prepared), steps)
            stored = await self._write(
                scope, partial(storing.put_staged, scope, upload, labels, prepared, id_, stored.document)
            )
        elif stored.is_new_version:
            await self._in_steps(scope, partial(storing.queue_more, scope, stored.document, prepared), steps[1:])
        if stored.outcome in ("added", "replaced"):
            sources = [each.id for each in stored.new]
            await self._entries.record(scope, "save", document=stored.document.id, sources=sources)
        if stored.document.is_waiting:
            self.intake.reading.wake()
        if notes := [each for each in stored.new if each.kind is Kind.NOTE]:
            await self._index(scope, notes)
        return stored

    async def _in_steps(self, scope: Scope, work: Callable[[int, Connection], None], steps: range) -> None:
        for first in steps:
            await asyncio.sleep(_PAUSE)
            await self._write(scope, partial(work, first))

    async def fingerprint(self, partition: str, upload: Upload) -> bytes | None:
        """That of a document of this partition which has this content."""
        scope = await self._journal.find_scope(partition)
        return await offload(len(upload.content) // 64, lambda: uploads.fingerprint(scope, upload)) if scope else None

    async def _index(self, scope: Scope, notes: Sequence[Source]) -> None:
        """A note is in the profile as soon as it is saved, or else when the queue gets to it."""
        analysed = await offload(sum(map(analysis.effort, notes)), lambda: [analysis.analyse(scope, n) for n in notes])
        with suppress(StoreError):
            await self._store.index.add(analysed, PATIENCE)
            await indexer.compare_some(self._store, scope, PATIENCE)

    async def _write(self, scope: Scope, work: Callable[[Connection], T]) -> T:
        def write(db: Connection) -> T:
            writing.lock(db, scope)
            return work(db)

        return await self._store.sql.within(scope).write(write, SAVE_PATIENCE, synced=True)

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
                storing.rename(db, scope, document, asked.name)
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
