"""Saves what someone has asked memory to keep."""

import time
from contextlib import suppress

from msgspec import Struct

from memvouch.evidence import echoes, secrets
from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source, Status
from memvouch.memory import analysis, identity, indexer
from memvouch.memory.journal import PATIENCE, SAVE_PATIENCE
from memvouch.memory.offload import offload
from memvouch.memory.parts import Parts
from memvouch.memory.withholding import Withholding
from memvouch.store import StoreError

_REPEAT_SECONDS = 600
_FACTS_OF_A_NOTE = 64


class Note(Struct, frozen=True, kw_only=True):
    text: str
    topic: str | None = None
    observed_at: float | None = None
    forget_after: float | None = None
    metadata: str | None = None
    idempotency_key: str | None = None
    private_to: str = ""
    authority: Authority = Authority.USER


class NothingToSaveError(ValueError):
    pass


class KeyReusedError(ValueError):
    pass


class SourceErasedError(ValueError):
    pass


class Notes(Parts):
    async def remember(self, partition: str, note: Note) -> Source:
        """Saves a note, ready to be recalled. The same note again within ten minutes is the same source."""
        text, _ = await offload(len(note.text), lambda: secrets.mask(echoes.strip(note.text)))
        if not text.strip():
            raise NothingToSaveError("`text` is empty, or holds nothing but evidence that memvouch itself recalled")
        said_in = note.text, note.topic or "", note.metadata or ""
        if await offload(len(note.text), lambda: any(map(Withholding.of(self.settings, partition).excludes, said_in))):
            raise NothingToSaveError("the note matches an `exclude` pattern of this partition, and was not saved")
        scope, now = await self.journal.scope(partition, SAVE_PATIENCE), time.time()
        # The note's own key is no part of what it says.
        said = note.text, note.topic, note.observed_at, note.forget_after, note.metadata, note.private_to
        kind = b"note" if note.authority is Authority.USER else note.authority.encode()
        link = identity.keyed(scope, kind, repr(said).encode())
        source = Source(
            id=await self._note_id(scope, note, link, now),
            text=text,
            authority=note.authority,
            lane=Lane.EXPLICIT,
            kind=Kind.NOTE,
            observed_at=now if note.observed_at is None else note.observed_at,
            status=Status.STORED if text == note.text else Status.MASKED,
            private_to=note.private_to,
            link=link,
            topic=note.topic and secrets.mask(note.topic)[0],
            forget_after=note.forget_after,
            metadata=note.metadata,
        )
        analysed = await offload(analysis.effort(source), lambda: analysis.analyse(scope, source))
        saved = await self.store.save(analysed, SAVE_PATIENCE, self.entries.signed(scope, "save", sources=[source.id]))
        if saved.status is Status.ERASED:
            raise SourceErasedError("what was saved with this `idempotency_key` has been erased")
        if saved.text != text:
            raise KeyReusedError("this `idempotency_key` was used before, with another text")
        self._embedding.wake()
        # The note is safe by now. If what it replaces cannot be recorded at once, the queue sees to that.
        with suppress(StoreError):
            await indexer.compare_some(self.store, scope, PATIENCE, _FACTS_OF_A_NOTE, self.readings)
        return saved

    async def _note_id(self, scope: Scope, note: Note, link: bytes, now: float) -> str:
        if note.idempotency_key is not None:
            return identity.source_id(scope, b"key", note.idempotency_key.encode())
        earlier = await self.store.linked(scope, [link])
        is_held = (
            earlier and earlier[-1].has_text and not (await self.store.sources(scope, [earlier[-1].id]))[0].forgotten_at
        )
        if is_held and (note.observed_at is not None or await self._still_holds(scope, earlier[-1], now)):
            return earlier[-1].id
        return identity.source_id(scope, link, b"%d" % len(earlier))

    async def _still_holds(self, scope: Scope, note: Source, now: float) -> bool:
        """To say a note again after something has replaced it is no repeat: it changes the fact back."""
        if now - note.observed_at >= _REPEAT_SECONDS:
            return False
        versions = await self.store.facts.versions(scope, [note.id], now)
        return all(lineage[0].source.id == note.id for lineage in versions.lineages)
