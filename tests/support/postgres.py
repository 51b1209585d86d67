"""A real PostgreSQL in a temporary folder. It listens on a Unix socket there, and on no port."""

import fcntl
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

# Read now, since the tests hide the developer's environment.
_NAMED = os.environ.get("POSTGRES_BIN")
MISSING = "PostgreSQL 16 or newer with pgvector is not installed, or POSTGRES_BIN does not name its bin folder"
ROLE, PASSWORD = "memvouch", "pw-that-no-message-shows"
_SETTINGS = """
listen_addresses = ''
unix_socket_directories = '{folder}'
fsync = {fsync}
full_page_writes = {fsync}
max_connections = 300
shared_buffers = 64MB
"""
LOCK_FOR_WRITING = (
    "BEGIN; LOCK scopes, sources, turns, edits, receipts, erasures, passages, facts, allowances IN EXCLUSIVE MODE"
)
_ACCESS = "local all postgres trust\nlocal all all password\n"


@cache
def programs():
    """The folder of a server that has pgvector, if there is one."""
    on_path = shutil.which("initdb")
    usual = [*([Path(on_path).resolve().parent] if on_path else []), *Path("/usr/lib/postgresql").glob("*/bin")]
    for folder in [Path(_NAMED)] if _NAMED else usual:
        version = folder.parent.name
        shares = folder.parent / "share", folder.parent / "share/postgresql", Path("/usr/share/postgresql") / version
        is_old = version.isdigit() and int(version) < 16
        if not is_old and any((share / "extension/vector.control").exists() for share in shares):
            return folder
    return None


class Cluster:
    """Several processes may use one folder. The first that needs the server starts it."""

    def __init__(self, folder=None, *, fsync=False):
        # Not under pytest's own folder, which only its owner may enter, and whose path is too long for a socket.
        self.folder, self._fsync = Path(folder or tempfile.mkdtemp(prefix="memvouch-pg-")), fsync
        self.data = self.folder / "data"

    def run(self, program, *arguments):
        # The server refuses to run as root.
        nobody = pwd.getpwnam("nobody")
        user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}
        if user:
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        command = [programs() / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False, **user)
        assert done.returncode == 0, done.stderr

    def ready(self):
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.data.exists():
                self._create()
        return self

    def _create(self):
        from memvouch.store.postgres import schema
        from memvouch.store.postgres.address import Address

        self.run("initdb", "-D", self.data, "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync")
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(_SETTINGS.format(folder=self.folder, fsync="on" if self._fsync else "off"))
        (self.data / "pg_hba.conf").write_text(_ACCESS)
        self.start()
        with self.superuser() as db:
            # Checking the password takes thousands of hashes for each connection otherwise.
            db.execute(f"SET scram_iterations = 1; CREATE ROLE {ROLE} LOGIN PASSWORD '{PASSWORD}'")
        with self.superuser("template1") as db:
            db.execute("CREATE EXTENSION vector")
        schema.opened(Address.of(self.new_database("migrated", template="template1"))).close()

    def start(self):
        self.run("pg_ctl", "start", "-D", self.data, "-w", "-l", self.folder / "log")

    def stop(self, mode="immediate"):
        """An immediate stop is a crash: the next start recovers from the WAL."""
        self.run("pg_ctl", "stop", "-D", self.data, "-w", "-m", mode)

    def remove(self):
        if (self.data / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def url(self, name, *, user=f"{ROLE}:{PASSWORD}", connect_timeout=20):
        """By default a busy machine is not taken for a server that hangs."""
        timeout = f"?connect_timeout={connect_timeout}" if connect_timeout else ""
        return f"postgresql://{user}@{quote(str(self.folder), safe='')}/{name}{timeout}"

    def superuser(self, name="postgres"):
        return as_superuser(self.url(name))

    def new_database(self, name=None, *, template="migrated"):
        """Its URL. `template1` gives one with pgvector and no tables, and `template0` one with neither."""
        name = name or f"test_{secrets.token_hex(6)}"
        with self.superuser() as db:
            db.execute(f"CREATE DATABASE {name} TEMPLATE {template} OWNER {ROLE}")
        return self.url(name)

    def drop_database(self, url):
        with self.superuser() as db:
            db.execute(f"DROP DATABASE {name_in(url)} WITH (FORCE)")

    @contextmanager
    def frozen(self):
        """The server takes connections and queries, and answers none."""
        own = [parent := int((self.data / "postmaster.pid").read_text().split()[0])]
        try:
            with self.superuser() as db:
                # The parent first, or a connection made meanwhile would go on working.
                _signal(own, signal.SIGSTOP)
                own += [pid for (pid,) in db.execute("SELECT pid FROM pg_stat_activity WHERE usename = %s", (ROLE,))]
            # One that is still logging in is not listed there.
            own += _children(parent)
            _signal(own, signal.SIGSTOP)
            yield
        finally:
            _signal(own, signal.SIGCONT)


def _children(parent):
    """As far as /proc tells."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"\nPPid:\t{parent}\n".encode() in (process / "status").read_bytes():
                yield int(process.name)


def name_in(url):
    return url.partition("?")[0].rpartition("/")[2]


def as_superuser(url):
    """A connection to the database at `url` that sees every row."""
    import psycopg

    url = url.replace(f"{ROLE}:{PASSWORD}@", "postgres@")
    return psycopg.connect(url, autocommit=True, options="-c search_path=memvouch,public")


def every_row(url):
    with as_superuser(url) as db:
        tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'memvouch'").fetchall()
        values = [value for (table,) in tables for row in db.execute(f"SELECT * FROM {table}") for value in row]
    return b" ".join(each if isinstance(each, bytes) else str(each).encode() for each in values)


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
