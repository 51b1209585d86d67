"""Works behind the requests: reads queued files, finishes deletions, and erases what new versions have replaced."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from memvouch.evidence.sources import Scope
from memvouch.memory.documents import extraction, uploads, versions
from memvouch.memory.documents.extraction import InterruptedReadingError
from memvouch.memory.documents.formats import Format, UnreadableError
from memvouch.memory.documents.splitting import Piece
from memvouch.memory.eraser import Eraser
from memvouch.memory.journal import PATIENCE, SAVE_PATIENCE, Journal
from memvouch.memory.upkeep import Upkeep
from memvouch.memory.withholding import Withholding
from memvouch.settings import Settings
from memvouch.store import StaleError, Store, StoreError
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import Document, State, reading, writing

# A document whose lease has run out has lost its process.
LEASE_SECONDS = 8.0
_LOOK_SECONDS, _TIDY_SECONDS, _POLL_SECONDS = 1, 60, 0.02
_MOST_ATTEMPTS = 3
# Captured messages share the index's queue, so it is given a few parts at a time.
_PARTS_AT_ONCE = 16
# An erasure disturbs the conversations that quote its text, so old versions wait for one. Many would crowd a search.
RETIRED_SECONDS, MOST_RETIRED = 86_400, 16
log = logging.getLogger(__name__)


class _SupersededError(Exception):
    """The document has been replaced, deleted or taken over."""


class Intake:
    def __init__(self, store: Store, journal: Journal, eraser: Eraser, settings: Settings) -> None:
        self._store, self._journal, self._eraser, self._settings = store, journal, eraser, settings
        self.reading, self.tidying = Upkeep(self._step, _LOOK_SECONDS), Upkeep(self.tidy, _TIDY_SECONDS)

    async def _step(self) -> bool:
        if self._journal.barred or not (due := await self._store.sql.read(partial(reading.due, now=time.time()))):
            return False
        await self.take(*due)
        return True

    async def take(self, scope: Scope, document: Document) -> None:
        """Sees to a document that waits, unless another process is first."""
        sql = self._store.sql.within(scope)
        if document.status is State.DELETING:
            await self.erase(scope, [document.id], {})
        elif not reading.is_live(scope, document):
            await sql.write(lambda db: writing.drop(db, scope.number, document.id), SAVE_PATIENCE)
        elif claimed := await sql.write(partial(_claim, scope, document.id), SAVE_PATIENCE, heavy=True):
            with suppress(_SupersededError, StaleError):
                await self._with_lease(scope, claimed)

    async def _with_lease(self, scope: Scope, document: Document) -> None:
        work = asyncio.create_task(self._read(scope, document))
        try:
            while not (await asyncio.wait([work], timeout=LEASE_SECONDS / 4))[0]:
                await self._write(scope, document, lambda _: None)
            await work
        except asyncio.CancelledError:
            work.cancel()
            with suppress(StoreError):
                await self._store.sql.within(scope).write(partial(_release, scope, document), PATIENCE)
            raise
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def _write(
        self, scope: Scope, document: Document, work: Callable[[Connection], None], *, synced: bool = False
    ) -> None:
        def write(db: Connection) -> None:
            writing.lock(db, scope)
            if not writing.extend_lease(db, scope, document, time.time() + LEASE_SECONDS):
                raise _SupersededError
            work(db)

        await self._store.sql.within(scope).write(write, SAVE_PATIENCE, heavy=True, synced=synced)

    async def _read(self, scope: Scope, document: Document) -> None:
        sql, failure, layout = self._store.sql.within(scope), "", versions.Layout()
        try:
            pieces = await self._pieces(scope, document)
        except UnreadableError as error:
            failure = str(error)
        except InterruptedReadingError as error:
            # It is tried again when the lease has run out.
            log.warning("document_interrupted", extra={"fields": {"document": document.id, "exit": error.args[0]}})
            return
        else:
            reusable = await sql.read(lambda db: reading.reusable(db, scope, document, lapsed_too=False), heavy=True)
            layout = await asyncio.to_thread(versions.lay_out, scope, document, pieces, reusable)
        for at in range(0, len(layout.new), _PARTS_AT_ONCE):
            some = layout.new[at : at + _PARTS_AT_ONCE]
            await self._write(
                scope, document, partial(writing.insert_parts, scope=scope, document=document, parts=some)
            )
            while len(await self._store.index.waiting(scope, _PARTS_AT_ONCE + 1)) > _PARTS_AT_ONCE:  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)

        def finish(db: Connection) -> None:
            # It may have been renamed in the meantime.
            if not (current := reading.by_id(db, scope, document.id)):
                raise _SupersededError
            if failure:
                versions.settle(db, scope, current, failure, time.time())
            else:
                versions.publish(db, scope, current, layout.kept, time.time())

        await self._write(scope, document, finish, synced=True)
        log.info("document_read", extra={"fields": {"document": document.id, "failed": bool(failure)}})

    async def _pieces(self, scope: Scope, document: Document) -> list[Piece]:
        if document.attempts > _MOST_ATTEMPTS:
            raise UnreadableError(f"the process that read it died {_MOST_ATTEMPTS} times")
        content = await self._store.sql.within(scope).read(
            lambda db: uploads.joined(reading.upload(db, scope, document.id)), heavy=True
        )
        pieces = await extraction.extract(content, Format(document.media_type))
        rules = Withholding.of(self._settings, scope.partition)
        if await asyncio.to_thread(_is_excluded, rules, pieces):
            raise UnreadableError(uploads.EXCLUDED)
        return pieces

    async def erase(
        self, scope: Scope, ids: Sequence[str], marks: Mapping[str, str], also: Sequence[str] = ()
    ) -> bytes:
        """Erases documents that are marked as deleting, with the sources in `also`, and gives the receipt."""
        sql = self._store.sql.within(scope)
        sources = await sql.read(lambda db: [s for id_ in ids for s in reading.all_sources(db, scope, id_)], heavy=True)
        receipt = await self._eraser.erase(scope, {*sources, *also}, marks)
        await sql.write(
            lambda db: writing.drop_all(db, [(scope.number, id_) for id_ in ids]), SAVE_PATIENCE, heavy=True
        )
        return receipt

    async def tidy(self) -> bool:
        sql, before = self._store.sql, time.time() - RETIRED_SECONDS
        if self._journal.barred:
            return False
        if purged := await sql.read(reading.purged, heavy=True):
            await sql.write(lambda db: writing.drop_all(db, purged), SAVE_PATIENCE, heavy=True)
        if not (ripe := await sql.read(lambda db: reading.retired(db, before, MOST_RETIRED), heavy=True)):
            return False
        scope, sources = ripe
        await self._eraser.erase(scope, sources, {"integration_path": "documents"})
        await sql.within(scope).write(lambda db: writing.drop_slots(db, scope, sources), SAVE_PATIENCE, heavy=True)
        return True


def _is_excluded(rules: Withholding, pieces: Sequence[Piece]) -> bool:
    return bool(rules.exclude) and rules.excludes("".join(each.text for each in pieces))


def _claim(scope: Scope, id_: str, db: Connection) -> Document | None:
    writing.lock(db, scope)
    document, now = reading.by_id(db, scope, id_), time.time()
    if not (document and document.is_waiting and document.leased_until <= now):
        return None
    document.status, document.leased_until = State.EXTRACTING, now + LEASE_SECONDS
    document.ticket, document.attempts = document.ticket + 1, document.attempts + 1
    writing.save(db, scope, document)
    return document


def _release(scope: Scope, document: Document, db: Connection) -> None:
    """A server that is stopped has not failed at the file."""
    writing.lock(db, scope)
    if (current := reading.by_id(db, scope, document.id)) and current.ticket == document.ticket and current.is_waiting:
        current.status, current.leased_until, current.attempts = State.QUEUED, 0, current.attempts - 1
        # Writes of ours may still be on their way.
        current.ticket += 1
        writing.save(db, scope, current)
