"""`memvouch backup` and `restore`. A backup is a zip of the store, the keys and the log of erasures."""

import os
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from memvouch.cli import assembly, stores, temporary
from memvouch.cli.errors import CommandError
from memvouch.cli.logs import unpacking
from memvouch.cli.porting import outputs
from memvouch.cli.receipts import print_json
from memvouch.cli.verbs import access, printing
from memvouch.cli.verbs.printing import counted
from memvouch.evidence.sources import iso_time
from memvouch.gateway.options import DEFAULT_PARTITION
from memvouch.memory.erasure_log import ErasureLog
from memvouch.receipts.signing import KeyFileError
from memvouch.settings import Settings
from memvouch.store import StoreError
from memvouch.store.sqlite import files

_VERSION = 1
_MANIFEST, _STORE, _ERASURES = "memvouch-backup.json", "memvouch.db", "erasures.log"
_KEYS = ("signing-key.pem", "hmac-secret")
_LARGEST_MANIFEST = 4096
_ANY = access.Target(DEFAULT_PARTITION)


class _Manifest(Struct, frozen=True):
    version: int
    time: str


def backup(settings: Settings, name: str, *, replace: bool, as_json: bool) -> None:
    stores.require_file(settings, "back it up with `pg_dump`, and keep the data directory's files beside the dump")
    path, manifest = outputs.checked(settings, name), _Manifest(_VERSION, iso_time(time.time()))
    assembly.require_store(settings)
    with outputs.new_file(path, replace=replace) as file, outputs.scratch(path.parent) as folder:
        files.snapshot(assembly.database_path(settings), folder / _STORE)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(_MANIFEST, msgspec.json.encode(manifest))
            (folder / _STORE).chmod(0o600)
            archive.write(folder / _STORE, _STORE)
            # These are read after the store, so the log has every erasure that was finished by now.
            for each in (*_KEYS, _ERASURES):
                with suppress(FileNotFoundError):
                    archive.write(Path(settings.data, each), each)
    if as_json:
        print_json({"path": printing.line(str(path)), "time": manifest.time, "bytes": path.stat().st_size})
    else:
        print(f"Backed up to {name} ({path.stat().st_size:,} bytes).")
        print("It holds the signing key and all stored text, unencrypted, and no later erasure will reach it.")


async def restore(settings: Settings, name: str, *, replace: bool, as_json: bool) -> None:
    stores.require_file(settings, "restore a dump with `pg_restore`, or restore without --database and then migrate")
    database, data = assembly.database_path(settings), Path(settings.data)
    with _opened(name) as (archive, manifest):
        had_store = _may_restore(database, replace=replace)
        with _unpacked(archive, name, database.parent) as folder:
            if had_store:
                # An erasure that a crash cut short is in the store alone. A damaged store has none to give.
                with suppress(StoreError, KeyFileError):
                    async with access.opened(settings, _ANY):
                        pass
            kept = _put_in_place(folder, database, data)
    repeated = await _repeat_erasures(settings)
    if as_json:
        print_json({"time": manifest.time, "erasures_repeated": repeated, "keys_kept": kept})
    else:
        print(f"Restored the backup of {printing.line(manifest.time)}, and repeated {counted(repeated, 'erasure')}.")
        print(
            *(f"The data directory's {each} differs from the backup's, and was kept.\n" for each in kept),
            end="",
            sep="",
        )


@contextmanager
def _opened(name: str) -> Iterator[tuple[zipfile.ZipFile, _Manifest]]:
    try:
        with zipfile.ZipFile(name) as archive:
            if not all(map(unpacking.is_plain, archive.infolist())):
                raise CommandError(f"{name} is encrypted or not compressed with Deflate; unpack it and zip it again")
            try:
                with archive.open(_MANIFEST) as file:
                    manifest = msgspec.json.decode(file.read(_LARGEST_MANIFEST), type=_Manifest)
                archive.getinfo(_STORE)
            except (KeyError, ValueError, RecursionError):
                raise CommandError(f"{name} is not a memvouch backup; `memvouch import` takes exports") from None
            if manifest.version != _VERSION:
                raise CommandError(f"{name} is a backup in version {manifest.version}: upgrade memvouch")
            yield archive, manifest
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError):
        raise CommandError(f"{name} is damaged, or is not a memvouch backup; nothing was changed") from None
    except OSError as error:
        raise CommandError(f"cannot use {error.filename or name}: {error.strerror}") from None


def _may_restore(database: Path, *, replace: bool) -> bool:
    """Whether there is a store to be replaced."""
    if files.is_in_use(database):
        raise CommandError(f"{database} is in use; stop the server first")
    if (exists := database.exists()) and not replace:
        raise CommandError(f"there is a store at {database}; --replace destroys it, and --data names another place")
    return exists


@contextmanager
def _unpacked(archive: zipfile.ZipFile, name: str, beside: Path) -> Iterator[Path]:
    members = [info for info in archive.infolist() if info.filename in (_STORE, _ERASURES, *_KEYS)]
    beside.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A restore that was killed has left a copy, which erasure cannot reach.
    shutil.rmtree(folder := beside / ".memvouch-restoring", ignore_errors=True)
    if (size := sum(info.file_size for info in members)) > shutil.disk_usage(beside).free:
        raise CommandError(f"{name} unpacks to {size:,} bytes, and there is no room for that in {beside}")
    folder.mkdir(mode=0o700)
    with temporary.removed(folder):
        for info in members:
            with archive.open(info) as packed, outputs.private(folder / info.filename) as file:
                shutil.copyfileobj(packed, file)
                file.flush()
                os.fsync(file.fileno())
        try:
            files.check(folder / _STORE)
        except StoreError as error:
            raise CommandError(f"the store in {name} cannot be used: {error}; nothing was changed") from None
        yield folder


def _put_in_place(folder: Path, database: Path, data: Path) -> list[str]:
    """The store comes last, so a crash leaves the old one or the new. Gives the keys that were not taken."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    log = ErasureLog(data / _ERASURES)
    known = {entry.erasure.id for entry in log.entries()}
    for entry in ErasureLog(folder / _ERASURES).entries():
        if entry.erasure.id not in known:
            log.append(entry)
    kept = []
    for each in (each for each in _KEYS if (folder / each).exists()):
        key = (folder / each).read_bytes()
        # The backup's key may have been rotated away because it leaked.
        if not (data / each).exists():
            with outputs.new_file(data / each, replace=False) as file:
                file.write(key)
        elif (data / each).read_bytes() != key:
            kept.append(each)
    files.replace(database, folder / _STORE)
    return kept


async def _repeat_erasures(settings: Settings) -> int:
    logged = {entry.erasure.id for entry in assembly.open_erasure_log(settings).entries()}
    store = assembly.open_store(settings)
    try:
        before = await store.erasures.known(logged)
    finally:
        await store.close()
    async with access.opened(settings, _ANY) as opened:
        memory = opened.memory
        if memory.journal.barred or await memory.store.erasures.unfinished(0):
            raise CommandError("the backup is in place, but erasures are unfinished; the next start finishes them")
        return len(await memory.store.erasures.known(logged) - before)
