"""Erasure in SQLite, which ends with a scrub of the file."""

import asyncio
import time
from functools import partial
from sqlite3 import Connection

from memvouch.store.database import Database
from memvouch.store.erasures import Erasure
from memvouch.store.sql import blanking
from memvouch.store.sql.erasures import COUNTERS as COUNTERS
from memvouch.store.sql.erasures import PAUSE, Progress, SqlErasures, recorded

_PAGES_A_STEP = 400
# A purge drops far more than it writes.
_PAGES_A_PURGING_STEP = 100


class SqliteErasures(SqlErasures):
    _database: Database

    async def _scrub(self, erasure: Erasure, progress: Progress, patience: float) -> None:
        # This is done once, however often a reader keeps the WAL from being emptied.
        if not progress.rewritten and progress.counts.keys() & {"passages", blanking.MOVED}:
            if "passages" in progress.counts:
                await self._merge_index(erasure, patience)
            if blanking.MOVED in progress.counts:
                await self._database.vacuum(patience)
            await self._database.write(partial(recorded, erasure, _mark_rewritten), patience, heavy=True)
        await self._database.empty_wal(patience)

    async def _merge_index(self, erasure: Erasure, patience: float) -> None:
        """Deleted terms stay in the index until all its segments have been merged.

        A step is bounded by the pages that it writes, and so not at all where every term has been deleted.
        """

        def has_more(pages: int, db: Connection) -> bool:
            db.execute("UPDATE erasures SET touched = ? WHERE id = ?", (time.time(), erasure.id))
            before = db.total_changes
            db.execute("INSERT INTO words (words, rank) VALUES ('merge', ?)", (pages,))
            # While others write there is always a little to merge, so the end is a step that leaves pages unused.
            return db.total_changes - before >= abs(pages)

        # A negative count starts a merge of all segments, and a positive one goes on with it.
        step = _PAGES_A_PURGING_STEP if erasure.purge else _PAGES_A_STEP
        pages = -step
        while await self._database.write(partial(has_more, pages), patience, heavy=True):
            await asyncio.sleep(PAUSE)
            pages = step


def _mark_rewritten(_: object, __: int, progress: Progress) -> None:
    progress.rewritten = True
