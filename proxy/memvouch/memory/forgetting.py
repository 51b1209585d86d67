"""Forgetting, as a user asks for it: by id or by text, softly or for good, with or without a preview."""

import time
from collections.abc import Sequence

from msgspec import Struct

from memvouch.evidence.sources import Scope
from memvouch.memory import loans, matching
from memvouch.memory.embedding import Embeddings
from memvouch.memory.endpoint import NOWHERE
from memvouch.memory.entries import Entries
from memvouch.memory.eraser import Eraser
from memvouch.memory.journal import SAVE_PATIENCE, Journal
from memvouch.memory.matching import Likeness, Match
from memvouch.memory.withholding import Withholding
from memvouch.settings import Settings
from memvouch.store import Store
from memvouch.store.sql.documents import reading


class Forget(Struct, frozen=True, kw_only=True):
    """`soft` only keeps the sources from being recalled, from `after` on or else at once, and can be undone."""

    ids: Sequence[str] = ()
    text: str = ""
    preview: bool = False
    soft: bool = False
    after: float | None = None
    private_to: str = ""


class Forgotten(Struct, frozen=True):
    """`receipt` is the signed JSON. There is none if nothing was done."""

    matches: Sequence[Match] = ()
    receipt: bytes | None = None


class NoSuchSourceError(LookupError):
    pass


class TooManyMatchesError(ValueError):
    pass


class Forgetting:
    def __init__(
        self,
        store: Store,
        journal: Journal,
        eraser: Eraser,
        entries: Entries,
        embeddings: Embeddings,
        settings: Settings,
    ) -> None:
        self._store, self._journal, self._eraser = store, journal, eraser
        self._entries, self._embeddings, self._settings = entries, embeddings, settings

    async def forget(self, partition: str, asked: Forget) -> Forgotten:
        if asked.text:
            # What waits in the spool would be missed, and stored afterwards.
            await self._journal.flush(partition)
        scope = await self._journal.find_scope(partition)
        if not asked.text:
            matches = await self._by_id(scope, asked.ids)
        else:
            private_to = NOWHERE if Withholding.of(self._settings, partition).excludes(asked.text) else asked.private_to
            matches = (
                await matching.by_text(self._store, self._embeddings, scope, asked.text, private_to) if scope else []
            )
            if len(matches) > matching.MOST_MATCHES:
                raise TooManyMatchesError(f"more than {matching.MOST_MATCHES:,} sources hold this text")
        is_certain = not asked.text or (matches and all(each.by is Likeness.EXACT for each in matches))
        if asked.preview or not (scope and is_certain):
            return Forgotten(matches)
        ids = [each.source.id for each in matches] if asked.text else list(dict.fromkeys(asked.ids))
        if not asked.soft and asked.after is None:
            # A document that loses all its text loses its name and metadata too.
            rest = await self._store.sql.within(scope).read(lambda db: reading.left_behind(db, scope, ids), heavy=True)
            return Forgotten(matches, await self._eraser.erase(scope, [*ids, *rest], self._entries.marks))
        await self._store.erasures.set_forgotten(
            scope, ids, time.time() if asked.after is None else asked.after, SAVE_PATIENCE
        )
        return Forgotten(matches, await self._entries.record(scope, "forget", sources=ids))

    async def restore(self, partition: str, ids: Sequence[str]) -> Forgotten:
        """Undoes soft forgetting."""
        matches = await self._by_id(scope := await self._journal.find_scope(partition), ids)
        if not scope or len(matches) < len(set(ids)):
            raise NoSuchSourceError("what has been erased cannot be restored")
        await self._store.erasures.set_forgotten(scope, ids, None, SAVE_PATIENCE)
        return Forgotten(matches, await self._entries.record(scope, "restore", sources=list(dict.fromkeys(ids))))

    async def _by_id(self, scope: Scope | None, ids: Sequence[str]) -> list[Match]:
        """An id that is erased already is no error, so that a request can be repeated."""
        found = {each.id: each for each in await self._store.sources(scope, set(ids))} if scope else {}
        if unknown := [id_ for id_ in ids if id_ not in found]:
            raise NoSuchSourceError(f"this partition has no source {unknown[0]}; nothing was done")
        if foreign := [id_ for id_ in ids if loans.is_mark(found[id_])]:
            raise NoSuchSourceError(f"{foreign[0]} was read from another partition; forget it there. Nothing was done")
        return [Match(found[id_], Likeness.ID) for id_ in dict.fromkeys(ids) if found[id_].has_text]

    async def purge(self, partition: str) -> bytes:
        """A partition that was never used gets its receipt too, with nothing counted."""
        # A receipt that is stored later would bring the partition's name back.
        await self._journal.drain()
        scope = await self._journal.find_scope(partition) or await self._journal.scope(partition, SAVE_PATIENCE)
        return await self._eraser.purge(scope, self._entries.marks)

    async def purge_tenant(self, tenant: str) -> list[bytes]:
        """A receipt for each partition. One that is purged already is left, unless a save crossed that purge."""
        await self._journal.drain()
        scopes = await self._store.scopes(tenant)
        in_use = [each for each in scopes if not each.purged or await self._store.count(each)]
        return await self._eraser.purge_all(in_use, self._entries.marks)
