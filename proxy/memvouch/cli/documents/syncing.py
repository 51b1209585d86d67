"""`memvouch sync`: makes the documents under a prefix what a folder's files are."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import typer
from msgspec import Struct
from msgspec.structs import replace

from memvouch.cli import stores, temporary
from memvouch.cli.documents import changes, scanning
from memvouch.cli.documents.changes import FAILED, UNCHANGED, Change, Report
from memvouch.cli.documents.scanning import Scan
from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import access, arguments, printing
from memvouch.cli.verbs.access import Access, Target
from memvouch.evidence import secrets
from memvouch.memory.documents.errors import ConflictError, NoSuchDocumentError
from memvouch.memory.documents.uploads import InvalidDocumentError, Upload
from memvouch.settings import Settings
from memvouch.store import StoreError
from memvouch.store.sql.documents import Document
from memvouch.wire import rawjson

POLL_SECONDS = 1.0
# A folder that never rests is read all the same after this many looks.
_RESTLESS_POLLS = 10
# To lose more than half of the files, and more than this, is more often an accident than not.
_FEW = 10
_FOLDER = "folder"
_FOREIGN = "the document of this name is from elsewhere; choose another --prefix, or --force if the folder has moved"


class Asked(Struct, frozen=True, kw_only=True):
    folder: str
    prefix: str | None = None
    watch: bool = False
    dry_run: bool = False
    force: bool = False
    mine: bool = False


async def run(settings: Settings, target: Target, asked: Asked) -> None:
    if asked.watch and (asked.dry_run or asked.force):
        raise CommandError("--watch goes with neither --dry-run nor --force")
    root = Path(os.path.realpath(asked.folder))  # noqa: ASYNC240 - Nothing else is running yet.
    scan = await _scan(root)
    with ExitStack() as stack:
        if asked.dry_run and not _has_store(settings):
            settings = replace(settings, data=str(stack.enter_context(temporary.folder("memvouch-sync-"))), database="")
        async with access.opened(settings, target, creates=True) as own:
            folder = Folder(own, root, asked)
            await folder.sync(scan, report := Report(as_json=target.as_json, dry_run=asked.dry_run))
            report.end()
            if asked.watch:
                await folder.watch(scan, as_json=target.as_json)
    if report.has_failures:
        raise typer.Exit(1)


def _has_store(settings: Settings) -> bool:
    try:
        stores.require_store(settings)
    except CommandError:
        return False
    return True


async def _scan(root: Path) -> Scan:
    try:
        return await asyncio.to_thread(scanning.scan, root)
    except OSError as error:
        raise CommandError(printing.line(f"cannot read {root}: {error.strerror}; nothing was changed")) from None


class Folder:
    def __init__(self, own: Access, root: Path, asked: Asked) -> None:
        self._own, self._documents, self._root, self._asked = own, own.memory.documents, root, asked
        self._prefix = arguments.text(f"{root.name}/" if asked.prefix is None else asked.prefix)
        self._origin = secrets.mask(arguments.text(str(root)))[0]
        # What each file was like when it was last seen to.
        self._synced = dict[str, tuple[int, ...]]()

    async def watch(self, synced: Scan | None, *, as_json: bool) -> None:
        """Acts once the folder has stood still for a moment, since an editor saves in several steps."""
        last, restless, trouble = synced, 0, ""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            try:
                scan = await _scan(self._root)
                restless, last = restless + 1 if scan != last else 0, scan
                if scan != synced and not 0 < restless < _RESTLESS_POLLS:
                    await self.sync(scan, report := Report(as_json=as_json), erases=not restless)
                    synced, restless = None if restless else scan, 0
                    if as_json and any(each.action != UNCHANGED for each in report.changes):
                        report.end()
                trouble = ""
            except (CommandError, StoreError, NoSuchDocumentError) as error:
                if trouble != str(error):
                    printing.remark(f"memvouch: {error}; still watching")
                trouble = str(error)

    async def sync(self, scan: Scan, report: Report, *, erases: bool = True) -> None:
        held = {each.name: each for each in await self._documents.listed(self._own.partition, self._prefix)}
        ours = await asyncio.to_thread(self._ours, held)
        names = await asyncio.to_thread(lambda: {path: self._name(path, report) for path in sorted(scan.files)})
        present = set(names.values())
        gone = {name: held[name] for name in ours - present if not scan.hides(name.removeprefix(self._prefix))}
        for path, reason in scan.unreadable.items():
            report.add(Change(FAILED, self._prefix + path, detail=f"{reason}; what memory has of it stays"))
        for path in sorted(scan.links - self._synced.keys()):
            self._synced[path] = ()
            report.add(Change("skipped", self._prefix + path, detail="links are not followed"))
        for path, name in names.items():
            if name in held and name not in ours and not (self._asked.force and _origin_of(held[name])):
                report.add(Change(FAILED, name, detail=_FOREIGN))
            elif name in ours and self._synced.get(path) == scan.files[path]:
                report.add(Change(UNCHANGED, name))
            elif name:
                report.add(await self._take(path, name, held.get(name), gone))
                self._synced[path] = scan.files[path]
        if gone and erases:
            await self._erase(gone, report, is_sweeping=not scan.files or len(gone) > max(_FEW, len(ours) / 2))

    def _name(self, path: str, report: Report) -> str:
        """As it is stored. Empty if it cannot be."""
        try:
            return secrets.mask(self._prefix + arguments.text(path))[0]
        except CommandError:
            report.add(Change(FAILED, printing.line(self._prefix + path), detail="its name is not text"))
            return ""

    def _ours(self, held: Mapping[str, Document]) -> set[str]:
        return {name for name, document in held.items() if _origin_of(document) == self._origin}

    async def _take(self, path: str, name: str, old: Document | None, gone: dict[str, Document]) -> Change:
        """A file with the content of a document in `gone` has been renamed, and takes that out."""
        try:
            upload = await asyncio.to_thread(changes.read, self._own, self._root / path, name, mine=self._asked.mine)
            upload = replace(upload, metadata=_with_origin(old, self._origin), unattended=True)
            if not (self._asked.dry_run or (gone and not old)):
                return await changes.store(self._own, upload)
            fingerprint = await self._documents.fingerprint(self._own.partition, upload)
            if not old and (moved := next((each for each in gone.values() if each.fingerprint == fingerprint), None)):
                return await self._rename(gone.pop(moved.name), upload)
        except (OSError, InvalidDocumentError, ConflictError) as error:
            return changes.failed(name, error)
        if self._asked.dry_run:
            return Change("added" if not old else UNCHANGED if old.fingerprint == fingerprint else "replaced", name)
        return await changes.store(self._own, upload)

    async def _rename(self, document: Document, upload: Upload) -> Change:
        if not self._asked.dry_run:
            await self._documents.relabel(self._own.partition, document.id, lambda old: replace(old, name=upload.name))
        return Change("renamed", upload.name, document.id, f"it was {document.name}")

    async def _erase(self, gone: Mapping[str, Document], report: Report, *, is_sweeping: bool) -> None:
        if is_sweeping and not self._asked.force:
            lost = f"{printing.counted(len(gone), 'file')} missing, as if a disk were not mounted"
            report.add(Change(FAILED, self._prefix, detail=f"{lost}; nothing was erased, which takes --force"))
            return
        if not self._asked.dry_run:
            await self._documents.delete(self._own.partition, [each.id for each in gone.values()])
        for name, document in sorted(gone.items()):
            report.add(Change("erased", name, document.id))


def _metadata(document: Document | None) -> rawjson.Json:
    return rawjson.as_object(document and document.metadata and rawjson.decode(document.metadata.encode()))


def _origin_of(document: Document) -> str:
    return rawjson.as_text(_metadata(document).get(_FOLDER))


def _with_origin(document: Document | None, origin: str) -> str:
    return rawjson.encode(_metadata(document) | {_FOLDER: origin}).decode()
