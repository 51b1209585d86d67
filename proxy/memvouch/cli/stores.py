"""Which store the settings name, and the files that are kept beside it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from memvouch.cli.errors import CommandError
from memvouch.memory.erasure_log import ErasureLog
from memvouch.receipts.checkpoints import Witness
from memvouch.settings import Settings, SettingsError
from memvouch.settings.loading import SQLITE, sqlite_path
from memvouch.store import Store
from memvouch.store.sqlite import SqliteStore, files

if TYPE_CHECKING:
    from memvouch.store.postgres.address import Address


def is_postgres(settings: Settings) -> bool:
    return not settings.memory and settings.database.lower().startswith(("postgresql://", "postgres://"))


def database_path(settings: Settings) -> Path:
    if settings.memory:
        if settings.database:
            raise SettingsError("give `memory` or `database`, not both: a gateway's memory needs no database here")
        # Apart from any local memory, none of which the gateway has acknowledged.
        return Path(settings.data) / "working-copy.db"
    if not settings.database:
        return Path(settings.data) / "memvouch.db"
    if path := sqlite_path(settings.database):
        return path
    require_file(settings, "this needs an SQLite file")
    raise SettingsError(
        f"`database` must be the URL of an SQLite file ({SQLITE}relative.db or {SQLITE}/absolute.db) "
        "or of PostgreSQL (postgresql://user@host/name)"
    )


def address(settings: Settings) -> "Address":
    if not find_spec("psycopg"):
        raise SettingsError("PostgreSQL needs an extra: pip install 'memvouch[postgres]'")
    from memvouch.store.postgres.address import Address

    return Address.of(settings.database)


def location(settings: Settings) -> str:
    """For people to read. It holds no password."""
    if settings.memory:
        return settings.memory
    return str(address(settings) if is_postgres(settings) else database_path(settings))


def require_file(settings: Settings, instead: str) -> None:
    if is_postgres(settings):
        raise CommandError(f"the store is in PostgreSQL: {instead}")


@asynccontextmanager
async def opened(settings: Settings) -> AsyncIterator[Store]:
    """One that exists already."""
    require_store(settings)
    store = open_store(settings)
    try:
        yield store
    finally:
        await store.close()


def require_store(settings: Settings) -> None:
    if is_postgres(settings):
        place = address(settings)
        from memvouch.store.postgres import schema

        if not schema.exists(place):
            raise CommandError(f"there is no store in {place}; `memvouch serve` or `memvouch migrate` makes one")
        return
    path = database_path(settings)
    # Opening the store gives the reason for any other failure.
    with suppress(OSError):
        if not path.exists():
            raise CommandError(f"there is no store at {path}; `memvouch serve` makes one, and --data names another")


def open_store(settings: Settings) -> Store:
    if not is_postgres(settings):
        return SqliteStore(database_path(settings))
    address(settings)
    from memvouch.store.postgres import PostgresStore

    return PostgresStore(settings.database)


def is_in_use(settings: Settings) -> bool:
    """Whether another process has the store open."""
    if not is_postgres(settings):
        return files.is_in_use(database_path(settings))
    place = address(settings)
    from memvouch.store.postgres import schema

    return schema.is_in_use(place)


async def size(settings: Settings, store: Store) -> int:
    """The bytes that the store takes on its disk."""
    if is_postgres(settings):
        return int((await store.sql.rows("SELECT pg_database_size(current_database())", heavy=True))[0][0])
    total = 0
    for ending in ("", "-wal"):
        with suppress(OSError):
            total += Path(f"{database_path(settings)}{ending}").stat().st_size  # noqa: ASYNC240
    return total


def open_witness(settings: Settings) -> Witness:
    if not is_postgres(settings):
        return Witness(database_path(settings).with_suffix(".checkpoint.json"))
    # One data directory may be used with several databases, and each has a log of its own.
    name = sha256(str(address(settings)).rpartition("@")[2].encode()).hexdigest()[:12]
    return Witness(Path(settings.data) / f"postgresql-{name}.checkpoint.json", required=False)


def open_erasure_log(settings: Settings) -> ErasureLog:
    return ErasureLog(Path(settings.data) / "erasures.log")
