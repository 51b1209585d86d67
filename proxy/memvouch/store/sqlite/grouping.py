"""Commits small writes that are ready at the same moment in one transaction, which costs little more than one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from sqlite3 import Connection

from memvouch.store.database import Database

Work = Callable[[Connection], None]
# So many take two or three milliseconds of the event loop.
_MOST_TOGETHER = 12


class Grouping:
    def __init__(self, database: Database) -> None:
        self._database, self._waiting = database, dict[Work, None]()

    async def write(self, work: Work, patience: float) -> None:
        """Returns once `work` is committed. If a group fails, each of its writes is tried again by itself."""
        self._waiting[work] = None
        try:
            await asyncio.sleep(0)
            if work in self._waiting and len(self._waiting) > 1:
                await self._commit_some()
        finally:
            is_committed = work not in self._waiting
            self._waiting.pop(work, None)
        if not is_committed:
            await self._database.write(work, patience)

    async def _commit_some(self) -> None:
        group = list(islice(self._waiting, _MOST_TOGETHER))

        def together(db: Connection) -> None:
            for work in group:
                work(db)

        # Without patience the write never yields, so no task sees the group half done. Whose write is at fault
        # finds out when it is tried alone.
        with suppress(Exception):
            await self._database.write(together, patience=0)
            for work in group:
                del self._waiting[work]
