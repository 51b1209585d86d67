"""Reads and lists documents, their parts, and the statements among them."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from msgspec import Struct

from memvouch.evidence.sources import Extract, Scope, Source
from memvouch.memory import analysis
from memvouch.memory.documents import citing
from memvouch.memory.documents.errors import NoSuchDocumentError
from memvouch.memory.journal import Journal
from memvouch.store import Store, StoreError
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import ALL, Document, Slot, Statement, reading

T = TypeVar("T")


class Part(Struct, frozen=True):
    slot: Slot
    text: str
    heading: str


class Traits(Struct, frozen=True):
    """Of some sources: those with a lasting fact, those with one that has been replaced, and what each has replaced."""

    lasting: set[str] = set()
    replaced: set[str] = set()
    earlier: dict[str, list[Extract]] = {}


class Catalogue:
    def __init__(self, store: Store, journal: Journal) -> None:
        self._store, self._journal = store, journal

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

    async def find(self, partition: str, id_or_name: str) -> Document:
        by_id = await self._read(partition, lambda db, scope: reading.by_id(db, scope, id_or_name))
        if document := by_id or await self.named(partition, id_or_name):
            return document
        raise NoSuchDocumentError

    async def listed(self, partition: str, prefix: str = "", before: str = "", limit: int = ALL) -> list[Document]:
        """Newest first."""
        found = await self._read(
            partition, lambda db, scope: reading.listed(db, scope, prefix, before, limit), heavy=True
        )
        return found or []

    async def homes(self, id_or_name: str) -> list[tuple[str, str]]:
        """The partition and id of the tenant's documents with this id or name. The caller may not reach them all."""
        return await self._of_tenant(lambda db, tenant: reading.homes(db, tenant, id_or_name))

    async def waiting(self) -> list[tuple[str, str]]:
        """Like `homes`, for those that have yet to be read."""
        return await self._of_tenant(reading.waiting)

    async def _of_tenant(self, work: Callable[[Connection, str], T]) -> T:
        if self._journal.barred:
            raise StoreError(self._journal.barred)
        return await self._store.sql.read(lambda db: work(db, self._journal.tenant))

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
            return "".join(text for _, text in reading.texts(db, scope, document.id))

        return await self._read(partition, read, heavy=True) or ""

    async def places(self, partition: str, documents: Sequence[Document]) -> list[tuple[Document, Slot]]:
        """Of the parts that may be recalled, in order."""

        def read(db: Connection, scope: Scope) -> list[tuple[Document, Slot]]:
            return [(each, slot) for each in documents for slot, state in reading.slots(db, scope, each) if not state]

        return await self._read(partition, read, heavy=True) or []

    async def sources(self, partition: str, documents: Sequence[Document]) -> list[Source]:
        return await self.by_ids(partition, [slot.source for _, slot in await self.places(partition, documents)])

    async def by_ids(self, partition: str, ids: Sequence[str]) -> list[Source]:
        """Those that have text, in the order given."""
        scope = await self._journal.find_scope(partition)
        found = {each.id: each for each in await self._store.sources(scope, ids) if each.has_text} if scope else {}
        return [found[id_] for id_ in ids if id_ in found]

    async def statements(self, partition: str) -> list[Statement]:
        return await self._read(partition, partial(reading.statements, now=time.time()), heavy=True) or []

    async def traits(self, partition: str, ids: Sequence[str]) -> Traits:
        if not (ids and (scope := await self._journal.find_scope(partition))):
            return Traits()
        facts, now = await self._store.facts.of_sources(scope, ids), time.time()
        traits = Traits({each.source.id for each in facts if each.standing == analysis.STATIC})
        for lineage in (await self._store.facts.versions(scope, ids, None)).lineages:
            held = [each.extract for each in lineage if not each.source.lapse(now)]
            traits.replaced.update(each.source.id for each in held[1:])
            for at, each in enumerate(held):
                traits.earlier.setdefault(each.source.id, []).extend(held[at + 1 :])
        return traits
