"""How a running proxy is found: by a file in its data directory, which it keeps locked for as long as it lives.

The system drops the lock however the process ends, so a stale file never leads to another program's port or pid.
"""

import hashlib
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memvouch import __version__
from memvouch.settings import Settings, loading

if sys.platform != "win32":
    import fcntl


class Presence(Struct, frozen=True, kw_only=True):
    url: str
    pid: int
    # A pid and a loopback address mean nothing in another container that shares the folder.
    machine: str
    version: str
    # `wrap` started it, not the user.
    background: bool
    # Hashes, since a database's URL may hold a password.
    store: str
    settings: str
    # For each API, where each upstream takes its `/v1/`.
    upstreams: dict[str, dict[str, str]]
    # Its `openai` and `anthropic` settings, which each `wrap` may have its own of.
    defaults: tuple[str, str] = ("", "")

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2])

    def path(self, data: str) -> Path:
        return Path(data) / f"proxy-{_digest([self.machine, self.url])}.json"

    def is_alive(self, data: str) -> bool:
        return _read(self.path(data)) == (self, True)

    def has_crashed(self, data: str) -> bool:
        """One that was stopped has removed its file."""
        found = _read(self.path(data))
        return found is not None and not found[1]

    def serves(self, settings: Settings) -> bool:
        return self.store == _store(settings)

    def runs_with(self, settings: Settings) -> bool:
        return self.settings == _fingerprint(settings)


@contextmanager
def announced(
    settings: Settings, url: str, upstreams: dict[str, dict[str, str]], *, background: bool = False
) -> Iterator[None]:
    """A proxy that cannot write its file serves all the same."""
    own = Presence(
        url=url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:"),
        pid=os.getpid(),
        machine=_machine(),
        version=__version__,
        background=background,
        store=_store(settings),
        settings=_fingerprint(settings),
        upstreams=upstreams,
        defaults=(settings.openai, settings.anthropic),
    )
    with ExitStack() as held:
        if sys.platform != "win32":
            with suppress(OSError):
                _announce(own, settings.data, held)
        yield


def _announce(own: Presence, data: str, held: ExitStack) -> None:
    def withdraw() -> None:
        with suppress(OSError):
            # A successor may have the port, and with it the file's name, while our last answers finish.
            if own.is_alive(data):
                own.path(data).unlink()
            Path(draft).unlink()

    handle, draft = tempfile.mkstemp(dir=data, prefix=".proxy-")
    held.callback(os.close, handle)
    held.callback(withdraw)
    fcntl.flock(handle, fcntl.LOCK_EX)
    os.write(handle, msgspec.json.encode(own))
    Path(draft).replace(own.path(data))


def find(data: str, *, alive: bool = True) -> list[Presence]:
    """This machine's proxies for a data directory: those that run, or else those that crashed."""
    found = filter(None, map(_read, sorted(Path(data).glob("proxy-*.json"))))
    return [each for each, is_alive in found if is_alive == alive and each.machine == _machine()]


def _read(path: Path) -> tuple[Presence, bool] | None:
    with suppress(OSError, ValueError), path.open("rb") as file:
        found = msgspec.json.decode(file.read(), type=Presence)
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return found, True
        return found, False
    return None


def with_paths(settings: Settings, spelt: Callable[[Path], Path]) -> Settings:
    """With each path spelt anew."""

    def respelt(section: Struct, *names: str) -> dict[str, Any]:
        return {name: str(spelt(Path(path))) for name in names if (path := getattr(section, name))}

    changes = respelt(settings, *loading.PATHS)
    changes["tls"] = replace(settings.tls, **respelt(settings.tls, "certificate", "key"))
    # A model's folder is absolute once the settings are read. Any other `model` is a name on the Hub or an endpoint.
    if Path(settings.embeddings.model).is_absolute() and not settings.embeddings.base_url:
        changes["embeddings"] = replace(settings.embeddings, **respelt(settings.embeddings, "model"))
    if database := loading.sqlite_path(settings.database):
        changes["database"] = f"{loading.SQLITE}{spelt(database)}"
    return replace(settings, **changes)


def _comparable(path: Path) -> Path:
    """The same from any folder. A link to the file itself stays, since a renewed certificate's leads elsewhere."""
    with suppress(OSError):  # The current folder may be gone.
        return Path(os.path.realpath(path.parent), path.name)
    return path


def _store(settings: Settings) -> str:
    return _digest(settings.memory or with_paths(settings, _comparable).database)


def _fingerprint(settings: Settings) -> str:
    settings = with_paths(settings, _comparable)
    plain = msgspec.json.encode(replace(settings, port=0, data="", offline=False, openai="", anthropic=""))
    # Read back, so that a default of 30 and a given 30.0 are the same.
    return _digest(msgspec.json.decode(plain, type=Settings))


def _machine() -> str:
    with suppress(OSError):
        return f"{socket.gethostname()} {Path('/proc/self/ns/pid').readlink()}"
    # A Mac's host name changes with its network.
    return sys.platform


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
