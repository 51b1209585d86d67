"""Makes and upgrades the schema `memvouch`, and fences every table of it that has a `scope` column."""

import logging
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources

import psycopg
from psycopg import errors

from memvouch.store import StoreError
from memvouch.store.postgres.address import Address
from memvouch.store.postgres.session import Session

# The first of memvouch's advisory locks, which is held during a migration: "memv" in ASCII.
LOCKS = 0x6D656D76
EVERY_SCOPE = "all"
_SCRIPT = re.compile(r"(\d{4})_\w+\.sql")
_OLDEST_SERVER, _OLDEST_PGVECTOR = 16, (0, 7)
_SETTING = "current_setting('memvouch.scope', true)"
# A connection that has named no scope sees nothing. The subqueries are evaluated once, and not for each row.
_POLICY = f"""ALTER TABLE {{table}} ENABLE ROW LEVEL SECURITY; ALTER TABLE {{table}} FORCE ROW LEVEL SECURITY;
    CREATE POLICY one_scope ON {{table}} USING ((SELECT {_SETTING} = '{EVERY_SCOPE}')
        OR {{column}} = (SELECT nullif(nullif({_SETTING}, '{EVERY_SCOPE}'), '')::bigint))"""
_UNFENCED = """SELECT attrelid::regclass::text, attname::text FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE relnamespace = 'memvouch'::regnamespace AND relkind = 'r' AND NOT relforcerowsecurity
    AND attname = CASE relname WHEN 'scopes' THEN 'number' ELSE 'scope' END"""
log = logging.getLogger(__name__)


@contextmanager
def connected(address: Address) -> Iterator[Session]:
    """It blocks, so it is for start-up and for commands. The connection is closed if anything fails."""
    session = None
    try:
        yield (session := Session(address))
    except (psycopg.Error, StoreError) as error:
        if session:
            session.close()
        raise StoreError(f"cannot open {address}: {address.explain(error)}") from None


def opened(address: Address) -> Session:
    """A connection to a store in the present format."""
    with connected(address) as session:
        _check_server(session)
        migrate(session)
        if bypasses_fence(session):
            advice = "connect as a role that is no superuser and lacks BYPASSRLS"
            log.warning("row_security_bypassed", extra={"fields": {"advice": advice}})
        return session


def exists(address: Address) -> bool:
    with connected(address) as session, closing(session):
        return _format(session, max(scripts())) > 0


def is_in_use(address: Address) -> bool:
    with connected(address) as session, closing(session):
        return has_others(session)


def has_others(session: Session) -> bool:
    """Whether another memvouch is connected."""
    query = """SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()
               AND application_name = current_setting('application_name')"""
    return bool(session.execute(query).fetchall())


def bypasses_fence(session: Session) -> bool:
    return not session.execute("SELECT row_security_active('memvouch.sources')").fetchall()[0][0]


def scripts() -> dict[int, str]:
    """Each has the number of the SQLite format that it matches."""
    folder = resources.files("memvouch.store.postgres") / "migrations"
    found = {int(name[1]): each for each in folder.iterdir() if (name := _SCRIPT.fullmatch(each.name))}
    return {number: found[number].read_text("utf-8") for number in sorted(found)}


def migrate(session: Session) -> None:
    known = scripts()
    if _format(session, max(known)) == max(known):
        return
    with session:
        session.script(f"BEGIN; SET LOCAL lock_timeout = '60s'; SELECT pg_advisory_xact_lock({LOCKS}, 0)")
        # Another replica may have migrated while this one waited for the lock.
        if not (done := _format(session, max(known))):
            _create(session)
        session.script(f"SET LOCAL search_path = memvouch; SET LOCAL memvouch.scope = '{EVERY_SCOPE}'")
        for script in (script for number, script in known.items() if number > done):
            session.script(script)
        for table, column in session.execute(_UNFENCED).fetchall():
            session.script(_POLICY.format(table=table, column=column))
        session.execute("UPDATE format SET number = ?", (max(known),))


def _format(session: Session, newest: int) -> int:
    query = "SELECT tablename::text FROM pg_tables WHERE schemaname = 'memvouch'"
    if not (tables := {name for (name,) in session.execute(query)}):
        return 0
    if "format" not in tables:
        raise StoreError("its schema `memvouch` is another program's")
    [(number,)] = session.execute("SELECT number FROM memvouch.format").fetchall()
    if number > newest:
        raise StoreError(f"it is in format {number}, and this memvouch knows up to {newest}: upgrade memvouch")
    return int(number)


def _create(session: Session) -> None:
    if not session.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'").fetchall():
        raise StoreError("pgvector is not installed on the server")
    try:
        session.script("CREATE EXTENSION IF NOT EXISTS vector")
    except errors.InsufficientPrivilege:
        raise StoreError("it lacks pgvector: as a superuser, run `CREATE EXTENSION vector` in it") from None
    _check_server(session)
    if not session.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'memvouch'").fetchall():
        session.script("CREATE SCHEMA memvouch")
    # `origin` is a fingerprint of the SQLite store that was moved here, if one was.
    session.script("CREATE TABLE memvouch.format (number bigint NOT NULL, origin text)")
    session.script("INSERT INTO memvouch.format VALUES (0)")


def _check_server(session: Session) -> None:
    info = session.connection.info
    if info.server_version < _OLDEST_SERVER * 10_000:
        raise StoreError(f"memvouch needs PostgreSQL {_OLDEST_SERVER} or newer")
    if info.parameter_status("server_encoding") != "UTF8":
        raise StoreError("its encoding is not UTF8")
    if info.parameter_status("in_hot_standby") == "on":
        raise StoreError("it is a standby, and memvouch needs the primary")
    for (version,) in session.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'").fetchall():
        if tuple(map(int, re.findall(r"\d+", version))) < _OLDEST_PGVECTOR:
            raise StoreError(f"it has pgvector {version}, and memvouch needs 0.7 or newer")
