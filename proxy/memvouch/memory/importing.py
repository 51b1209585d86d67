"""Stores and indexes what an import brings, in transactions short enough for a server to work beside them."""

import asyncio
import itertools
import time
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.sources import Lane, Scope, Source, Status
from memvouch.memory import analysis, identity
from memvouch.memory.documents import porting
from memvouch.memory.service import Memory
from memvouch.store.transfers import Arrival, Parcel, Place

_PATIENCE = 60.0
_BATCH_SOURCES, _BATCH_CHARACTERS = 32, 100_000
# Longer than a waiting writer sleeps between its tries.
_LONGEST_PAUSE = 0.06


class Tally(Struct):
    """Sources with text: those that were added, were there before, or were kept out. Marks are not counted."""

    added: int = 0
    present: int = 0
    erased: int = 0
    withheld: int = 0
    # Of those added, the ones that had been erased.
    revived: int = 0


class Importer:
    """For one partition. It only adds: a source that is there stays as it is."""

    def __init__(self, memory: Memory, scope: Scope, *, was_empty: bool, include_erased: bool) -> None:
        self.scope, self.tally = scope, Tally()
        self._memory, self._store, self._include_erased = memory, memory.store, include_erased
        self._waiting, self._size = list[Parcel](), 0
        self._is_alone, self._has_begun = was_empty, False
        self._erased_in = [scope]
        # The first fact of each lineage in the file, and the ids under which erased sources came back.
        self._lineages, self._revived = dict[int, Place](), dict[str, str]()
        # The parts of this file's documents, and those of them that belong to a version which the partition lacks.
        self._parts, self._unwanted = set[str](), set[str]()

    async def begin_file(self, origin: Scope | None = None) -> None:
        """What was erased in `origin`, the partition that the file was exported from, does not come back here."""
        await self.flush()
        self._erased_in = [self.scope, origin] if origin and origin.number != self.scope.number else [self.scope]
        self._is_alone &= not self._has_begun
        self._has_begun, self._lineages, self._unwanted = True, {}, set()

    async def take_document(self, record: porting.Record) -> None:
        """Its parts are to follow. If the partition has a document of its name, that one stays."""
        if self._include_erased or not await porting.was_erased(self._store, self._erased_in, record):
            self._parts.update(slot.source for slot in record.slots)
            self._unwanted |= await porting.add(self._store, self.scope, record)

    async def take(self, parcel: Parcel) -> None:
        if parcel.source.id in self._unwanted:
            self.tally.present += 1
            return
        self._waiting.append(parcel)
        self._size += len(parcel.source.text)
        if len(self._waiting) >= _BATCH_SOURCES or self._size >= _BATCH_CHARACTERS:
            await self.flush()

    async def flush(self) -> None:
        parcels, self._waiting, self._size = self._waiting, [], 0
        if not parcels:
            return
        await self._link([parcel.source for parcel in parcels])
        statuses = await self._store.transfers.statuses(self.scope, [parcel.source.id for parcel in parcels])
        erased, arrivals = await self._erased(parcels, statuses), list[Arrival]()
        for parcel in parcels:
            source = parcel.source
            if Status.WITHHELD in (source.status, statuses.get(source.id)):
                self.tally.withheld += bool(source.text)
                arrivals.append(Arrival(Parcel(source.as_mark(Status.WITHHELD))))
            elif source.id in erased:
                self.tally.erased += not self._include_erased
                arrivals.append(Arrival(Parcel(source.as_mark(Status.ERASED))))
                arrivals += [await self._revival(parcel)] if self._include_erased else []
            else:
                arrivals.append(self._arrival(parcel, is_new=source.id not in statuses))
        await self._write(arrivals, statuses)

    async def _write(self, arrivals: Sequence[Arrival], statuses: dict[str, Status]) -> None:
        needed = [each for each in arrivals if each.parcel.findings or each.parcel.source.id not in statuses]
        self.tally.present += sum(each.parcel.source.has_text for each in arrivals)
        if not needed:
            return
        began = time.monotonic()
        for each, status in zip(needed, await self._store.transfers.add(self.scope, needed, _PATIENCE), strict=True):
            if status and each.parcel.source.has_text:
                self.tally.present -= 1
                self.tally.erased += status is Status.ERASED
                self.tally.added += status is not Status.ERASED
                self.tally.revived += each.revived
        await asyncio.sleep(min(time.monotonic() - began, _LONGEST_PAUSE))

    async def _link(self, sources: Sequence[Source]) -> None:
        """An export holds no keyed hashes. With these, a conversation that goes on is not stored a second time."""
        unlinked = [source for source in sources if not source.link]
        before = {source.id: source for source in sources}
        stored = await self._store.sources(self.scope, {each.parent for each in unlinked if each.parent not in before})
        before |= {source.id: source for source in stored}
        for source in unlinked:
            if source.lane is Lane.CAPTURED and source.has_text:
                source.link = identity.link_of(self.scope, source, before.get(source.parent))
            else:
                source.link = identity.keyed(self.scope, b"imported", source.id.encode())

    async def _erased(self, parcels: Sequence[Parcel], statuses: dict[str, Status]) -> set[str]:
        """The ids of those that bring erased text, or text for an erased id."""
        held = {id_ for id_, status in statuses.items() if status is not Status.ERASED}
        asked = {each.source.id: each.source.text for each in parcels if each.source.has_text}
        asked, found = {id_: text for id_, text in asked.items() if id_ not in held}, set[str]()
        for scope in self._erased_in if asked else ():
            own = await self._store.transfers.statuses(scope, asked.keys())
            texts = await self._store.erasures.erased(scope, set(asked.values())) if scope.erasures else set()
            # A note may have been saved anew after its text was erased.
            found.update(id_ for id_, status in own.items() if status is Status.ERASED)
            found.update(id_ for id_, text in asked.items() if text in texts and id_ not in own)
        return found

    async def _revival(self, parcel: Parcel) -> Arrival:
        """An erased id is never used again, so the text comes back under the first free one that derives from it."""
        old = parcel.source
        for attempt in itertools.count():
            id_ = identity.source_id(self.scope, b"revived", old.id.encode(), b"%d" % attempt)
            if (status := (await self._store.transfers.statuses(self.scope, [id_])).get(id_)) is not Status.ERASED:
                break
        self._revived[old.id] = id_
        if old.id in self._parts:
            await porting.move_part(self._store, self.scope, old.id, id_)
        link = identity.keyed(self.scope, b"imported", id_.encode())
        source = replace(old, id=id_, parent=self._revived.get(old.parent, old.parent), link=link)
        return replace(self._arrival(replace(parcel, source=source), is_new=not status), revived=True, compared=False)

    def _arrival(self, parcel: Parcel, *, is_new: bool) -> Arrival:
        batch, versions = self._memory.batch_of([parcel.source]), {}
        [source] = batch.sources
        for fact in parcel.facts:
            if fact.lineage is not None:
                versions[fact.span] = self._lineages.setdefault(fact.lineage, Place(source.id, fact.span))
        findings = [
            replace(each, newer=self._moved(each.newer), older=each.older and self._moved(each.older))
            for each in parcel.findings
        ]
        withdrawn = parcel.withdrawn and self._revived.get(parcel.withdrawn, parcel.withdrawn)
        analysed = analysis.analyse(self.scope, source) if is_new and batch.to_index else None
        return Arrival(Parcel(source, parcel.facts, findings, withdrawn), analysed, versions, self._is_alone)

    def _moved(self, place: Place) -> Place:
        return Place(self._revived.get(place.source, place.source), place.span)
