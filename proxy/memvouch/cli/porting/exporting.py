"""`memvouch export`: streams memory to JSON Lines or to Markdown files."""

import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from rich.progress import Progress

from memvouch.cli.errors import CommandError, no_partition
from memvouch.cli.porting import lines, markdown, outputs, settling
from memvouch.cli.receipts import print_json
from memvouch.cli.verbs import access, printing
from memvouch.cli.verbs.printing import counted
from memvouch.evidence.sources import Kind, Scope
from memvouch.gateway.options import DEFAULT_PARTITION
from memvouch.memory.documents import porting
from memvouch.memory.documents.errors import NoSuchDocumentError
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.service import Memory
from memvouch.settings import Settings
from memvouch.store import Batch, StoreError
from memvouch.store.transfers import Parcel


async def export(
    settings: Settings, name: str, partition: str | None, *, as_markdown: bool, replace: bool, as_json: bool
) -> None:
    if name == "-" and (as_markdown or as_json):
        raise CommandError("--markdown and --json need a path, since `-` takes standard output for the export itself")
    path = None if name == "-" else outputs.checked(settings, name)
    async with access.opened(settings, access.Target(DEFAULT_PARTITION if partition is None else partition)) as opened:
        memory, only = opened.memory, None if partition is None else opened.partition
        scopes = await _scopes(memory, only)
        with outputs.progress(hidden=not path and sys.stdout.isatty()) as progress:
            run = _Run(memory, scopes, progress)
            await run.prepare()
            if not path:
                with outputs.failing("to standard output"):
                    await run.as_lines(sys.stdout.buffer)
                return
            if as_markdown:
                await run.as_markdown(path, only, replace=replace)
            else:
                with outputs.new_file(path, replace=replace) as file:
                    await run.as_lines(file)
    if as_json:
        print_json({"path": printing.line(str(path)), "partitions": len(scopes), "sources": run.sources})
    else:
        print(f"Exported {counted(run.sources, 'source')} of {counted(len(scopes), 'partition')} to {name}.")
        print("It holds their text unencrypted, and no later erasure will reach it.")


async def _scopes(memory: Memory, partition: str | None) -> list[Scope]:
    if memory.journal.barred:
        raise StoreError(memory.journal.barred)
    if await memory.store.erasures.unfinished(0):
        raise CommandError("an erasure is under way; export when it has finished")
    if partition is None:
        return [scope for scope in await memory.store.scopes(memory.actor.tenant) if await _holds_any(memory, scope)]
    if not (scope := await memory.journal.find_scope(partition)):
        raise no_partition(partition)
    return [scope]


async def _holds_any(memory: Memory, scope: Scope) -> bool:
    return bool(await memory.store.count(scope) or await memory.documents.listed(scope.partition, limit=1))


class _Run:
    def __init__(self, memory: Memory, scopes: Sequence[Scope], progress: Progress) -> None:
        self._memory, self._scopes, self._progress = memory, scopes, progress
        self._task, self.sources = progress.add_task("indexing", total=None), 0

    async def prepare(self) -> None:
        """What replaced what is known only once everything is indexed."""
        names = {scope.partition for scope in self._scopes}
        for partition, id_ in (each for each in await self._memory.documents.waiting() if each[0] in names):
            with suppress(NoSuchDocumentError):
                await self._memory.documents.finished(partition, id_)
        await settling.settle(self._memory, self._scopes, lambda _: None)
        total = sum([await self._memory.store.count(scope) for scope in self._scopes])
        self._progress.reset(self._task, total=total, description="exporting")

    async def as_lines(self, file: IO[bytes]) -> None:
        file.write(lines.encoded(lines.Header(version=lines.VERSION, partitions=len(self._scopes))))
        written = 0
        for scope in self._scopes:
            records = await self._begin(scope, "jsonl")
            for record in records:
                file.write(lines.encoded(lines.document_line(scope.partition, record)))
            async for parcel in self._parcels(scope, records):
                file.write(lines.encoded(lines.line_of(scope.partition, parcel)))
                written += 1
        file.write(lines.encoded(lines.End(sources=written)))
        file.flush()

    async def as_markdown(self, root: Path, partition: str | None, *, replace: bool) -> None:
        with outputs.failing(root):
            _make_folder(root, replace=replace)
            with outputs.scratch(root) as made:
                for scope in self._scopes:
                    records = await self._begin(scope, "markdown")
                    await markdown.write(made, scope.partition, self._parcels(scope, records), records)
                markdown.publish(made, root, partition)

    async def _begin(self, scope: Scope, format_: str) -> list[porting.Record]:
        """No text leaves before the ledger says so."""
        store = self._memory.store
        entry = self._memory.entries.signed(scope, "export", format=format_, count=await store.count(scope))
        await store.commit(scope, Batch(receipt=entry), SAVE_PATIENCE)
        return [record async for record in porting.records(store, scope)]

    async def _parcels(self, scope: Scope, records: Sequence[porting.Record]) -> AsyncIterator[Parcel]:
        """Of a document, only the parts that its record names."""
        store, current = self._memory.store, {slot.source for record in records for slot in record.slots}
        others = await porting.all_sources(store, scope) - current
        async for parcel in store.transfers.parcels(scope):
            if parcel.source.id in others or (parcel.source.kind is Kind.DOCUMENT and not parcel.source.has_text):
                continue
            self.sources += parcel.source.has_text
            self._progress.update(self._task, completed=self.sources)
            yield parcel


def _make_folder(root: Path, *, replace: bool) -> None:
    if root.exists() and not root.is_dir():
        raise CommandError(f"{root} is a file, and --markdown writes a directory")
    root.mkdir(mode=0o700, exist_ok=True)
    if not replace and any(root.iterdir()):
        raise CommandError(f"{root} is not empty; --replace brings an earlier export in it up to date")
