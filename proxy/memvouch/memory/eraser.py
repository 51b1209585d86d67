"""Erases for good. The receipt is signed only when no file of the store holds the text any more."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from memvouch.evidence.sources import Scope, iso_time
from memvouch.memory import identity, loans
from memvouch.memory.erasure_log import ErasureLog, Logged
from memvouch.receipts.receipt import new_id
from memvouch.receipts.signing import Signer
from memvouch.store import Store, StoreError
from memvouch.store.erasures import Erasure

_PATIENCE, _START_UP_PATIENCE = 30.0, 2.0
# An erasure that has not moved for this long has lost its process.
_ABANDONED_SECONDS = 5.0
_UNMARKED: Mapping[str, str] = {}
# Marks an erasure in a borrower's scope with the id of the lender's that caused it.
_FOLLOWS = "follows"
log = logging.getLogger(__name__)


class UnfinishedError(StoreError):
    """The erasure is on record, and will be finished as soon as the store allows. Its receipt will have this id."""

    def __init__(self, id_: str, cause: StoreError) -> None:
        super().__init__(f"{cause}; erasure {id_} has begun, and will finish by itself")
        self.id = id_


def _asked(marks: Mapping[str, str], **what: Any) -> Erasure:
    now = time.time()
    return Erasure(id=new_id(now), time=now, marks=dict(marks), **what)


class Eraser:
    """`drop_caches` makes this process let go of all text that it holds."""

    def __init__(
        self, store: Store, signer: Signer, copies: ErasureLog | None, drop_caches: Callable[[], None]
    ) -> None:
        self._store, self._signer, self._copies, self._drop_caches = store, signer, copies, drop_caches
        self._running: dict[str, asyncio.Task[bytes]] = {}
        self._seen: int | None = None

    async def erase(self, scope: Scope, ids: Collection[str], marks: Mapping[str, str] = _UNMARKED) -> bytes:
        """Returns the signed receipt. `marks` say who asked, and by which way."""
        return await self._to_the_end(scope, _asked(marks, sources=sorted(ids)), begun=False)

    async def purge(self, scope: Scope, marks: Mapping[str, str] = _UNMARKED) -> bytes:
        return await self._to_the_end(scope, _asked(marks, purge=True), begun=False)

    async def purge_all(self, scopes: Sequence[Scope], marks: Mapping[str, str] = _UNMARKED) -> list[bytes]:
        """All are on record before any is carried out, and the index is merged once and not for each."""
        erasures = self._store.erasures
        asked = [(scope, _asked(marks, purge=True)) for scope in scopes]
        begun = [(scope, await erasures.begin(scope, erasure, _PATIENCE)) for scope, erasure in asked]
        for scope, erasure in begun:
            await self._take_out(scope, erasure, _PATIENCE)
        return [await self._to_the_end(scope, erasure, begun=True) for scope, erasure in begun]

    async def _to_the_end(self, scope: Scope, erasure: Erasure, *, begun: bool, patience: float = 0) -> bytes:
        """Whoever asked may hang up; the erasure goes on."""
        if task := self._running.get(erasure.id):
            return await asyncio.shield(task)
        task = self._running[erasure.id] = asyncio.create_task(self._run(scope, erasure, begun, patience or _PATIENCE))
        task.add_done_callback(lambda _: (self._running.pop(erasure.id, None), task.cancelled() or task.exception()))
        return await asyncio.shield(task)

    async def _run(self, scope: Scope, erasure: Erasure, begun: bool, patience: float) -> bytes:
        erasures = self._store.erasures
        erasure = erasure if begun else await erasures.begin(scope, erasure, patience)
        try:
            for borrower, own in await self._take_out(scope, erasure, patience):
                await self._to_the_end(borrower, own, begun=True, patience=patience)
            counters = await erasures.carry_out(scope, erasure, patience)
            self._drop_caches()
            if self._copies:
                whole = replace(erasure, tombstones=await erasures.tombstones_of(scope, erasure))
                await asyncio.to_thread(self._copies.append, Logged(identity.opaque(scope), whole))
            return await erasures.finish(scope, erasure, self._receipt(scope, erasure, counters), patience)
        except StoreError as error:
            log.error("erasure_unfinished", extra={"fields": {"receipt": erasure.id, "cause": str(error)}})
            raise UnfinishedError(erasure.id, error) from None

    async def _take_out(self, scope: Scope, erasure: Erasure, patience: float) -> list[tuple[Scope, Erasure]]:
        """Takes the text out here, and out of the views that borrowed it. Returns what is unfinished there.

        This erasure is not finished before those are, so whoever resumes it after a crash comes this way again.
        """
        store, erasures = self._store, self._store.erasures
        await erasures.take_out(scope, erasure, patience)
        if _FOLLOWS in erasure.marks or not (borrowers := await loans.borrowers(store, scope)):
            return []
        following = [each for each in await erasures.unfinished(0) if each[1].marks.get(_FOLLOWS) == erasure.id]
        for borrower in borrowers:
            begun = [own for where, own in following if where.number == borrower.number]
            # The first is needed even if it names nothing: it voids the edits that are being made. A second takes
            # one that was committed just before that.
            while (ids := await self._still_lent(scope, erasure, borrower, begun)) or not begun:
                asked = _asked(erasure.marks | {_FOLLOWS: erasure.id}, sources=sorted(ids))
                begun.append(await erasures.begin(borrower, asked, patience))
                following.append((borrower, begun[-1]))
        for borrower, own in following:
            await erasures.take_out(borrower, own, patience)
        return following

    async def _still_lent(self, scope: Scope, erasure: Erasure, borrower: Scope, begun: Sequence[Erasure]) -> set[str]:
        lent = (await loans.lent(self._store, scope, borrower)).difference(*(each.sources for each in begun))
        return await loans.gone(self._store, scope, lent) if erasure.purge else lent.intersection(erasure.sources)

    def _receipt(self, scope: Scope, erasure: Erasure, counters: dict[str, int]) -> bytes:
        fields = {
            "id": erasure.id,
            "time": iso_time(time.time()),
            "asked_at": iso_time(erasure.time),
            "scope": identity.opaque(scope),
            "generation": erasure.generation,
            "counters": counters,
        }
        named = {} if erasure.purge else {"sources": erasure.sources}
        return self._signer.sign_with_hmac("purge" if erasure.purge else "erasure", erasure.marks | fields | named)

    async def recover(self) -> None:
        """Repeats what a restored store has missed, and finishes what a crash cut short.

        The store must not be used until this has returned, since it may hold erased text.
        """
        logged = (
            {each.erasure.id: each for each in await asyncio.to_thread(list, self._copies.entries())}
            if self._copies
            else {}
        )
        if missed := logged.keys() - await self._store.erasures.known(logged):
            scopes = {identity.opaque(scope): scope for scope in await self._store.scopes(None)}
            for entry in (each for each in logged.values() if each.erasure.id in missed and each.scope in scopes):
                log.warning("erasure_repeated", extra={"fields": {"receipt": entry.erasure.id}})
                await self._store.erasures.begin(scopes[entry.scope], entry.erasure, _PATIENCE)
        unfinished = await self._store.erasures.unfinished(0)
        for scope, erasure in unfinished:
            await self._take_out(scope, erasure, _PATIENCE)
        # Nothing can read the text now. If a reader keeps it in the WAL, upkeep sees to that.
        with suppress(UnfinishedError):
            for scope, erasure in unfinished:
                await self._to_the_end(scope, erasure, begun=True, patience=_START_UP_PATIENCE)

    async def upkeep(self) -> bool:
        """Follows what other processes erase, and takes over what they could not finish."""
        if (count := await self._store.erasures.count()) != self._seen and self._seen is not None:
            self._drop_caches()
        self._seen = count
        abandoned = await self._store.erasures.unfinished(_ABANDONED_SECONDS)
        abandoned = [(scope, erasure) for scope, erasure in abandoned if erasure.id not in self._running]
        for scope, erasure in abandoned:
            await self._take_out(scope, erasure, _PATIENCE)
        for scope, erasure in abandoned:
            await self._to_the_end(scope, erasure, begun=True)
        return False

    async def stop(self) -> None:
        """What is cut short here is finished at the next start."""
        for task in (tasks := list(self._running.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
