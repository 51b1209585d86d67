"""Finds, starts, revives and stops the proxy of a data directory."""

import fcntl
import http.client
import json
import os
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from memvouch.cli.agents import presence
from memvouch.cli.agents.presence import Presence
from memvouch.cli.errors import CommandError
from memvouch.receipts import key_files
from memvouch.settings import Settings

# A start may have a large store to migrate. A stop takes this long at most once answers have finished.
_START_SECONDS, _STOP_SECONDS, _ANSWER_SECONDS = 120, 15, 10
_POLL_SECONDS, _WATCH_SECONDS = 0.05, 0.5
_MOST_REVIVALS = 5
_LARGEST_LOG = 5_000_000
NEEDS_KEY = "the proxy asks for a memvouch key, so the tool gets no MCP server and must send that key itself"
NEEDS_KEY_FIX = (
    "give the key as the tool's API key and its partition as --partition, or use a --data of your own; "
    "with `memory` set, the key goes in MEMVOUCH_API_KEY"
)


def log_path(settings: Settings) -> Path:
    return Path(settings.data) / "proxy.log"


def running(settings: Settings) -> Presence | None:
    found = [each for each in presence.find(settings.data) if each.serves(settings)]
    return min(found, key=lambda each: each.port != settings.port, default=None)


def ensure(settings: Settings) -> tuple[Presence, bool]:
    """The proxy, and whether it had to be started. If another program has its port, it takes a free one."""
    with _one_at_a_time(settings):
        if found := running(settings):
            if health(found.url) is not None:
                return found, False
            if found.is_alive(settings.data) and not is_free(settings.host, found.port):
                raise CommandError(f"the proxy at {found.url} does not answer; `memvouch stop` ends it")
        return _start(replace(settings, port=port_for(settings))), True


def port_for(settings: Settings) -> int:
    """Tools that were running at a crash still call the old port, and their keys must go where they went before."""
    alike = {
        each.port: each.runs_with(settings) and each.defaults == (settings.openai, settings.anthropic)
        for each in presence.find(settings.data, alive=False)
    }
    return next((port for port in (*alike, settings.port) if alike.get(port, True) and is_free(settings.host, port)), 0)


@contextmanager
def kept_alive(settings: Settings, proxy: Presence) -> Iterator[None]:
    """Starts the proxy again on its port if it crashes, though not with other settings than it had."""
    done = threading.Event()
    same = replace(settings, port=proxy.port, openai=proxy.defaults[0], anthropic=proxy.defaults[1])

    def watch() -> None:
        revivals = 0
        while revivals < _MOST_REVIVALS and not done.wait(_WATCH_SECONDS):
            if proxy.has_crashed(settings.data):
                with suppress(CommandError), _one_at_a_time(settings):
                    if proxy.has_crashed(settings.data) and is_free(settings.host, proxy.port):
                        revivals += 1
                        _start(same)

    if proxy.background and proxy.runs_with(settings):
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def stop(settings: Settings) -> list[Presence]:
    if not Path(settings.data).is_dir():
        return []
    with _one_at_a_time(settings):
        found = presence.find(settings.data)
        for number in signal.SIGTERM, signal.SIGKILL:
            for each in found:
                if each.is_alive(settings.data):
                    with suppress(ProcessLookupError):
                        os.kill(each.pid, number)
            deadline = time.monotonic() + _STOP_SECONDS + settings.drain_seconds * (number == signal.SIGTERM)
            while any(each.is_alive(settings.data) for each in found) and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
        for each in presence.find(settings.data, alive=False):
            each.path(settings.data).unlink(missing_ok=True)
    return found


def health(url: str) -> dict[str, str] | None:
    """What `/healthz` says, if a memvouch answers there."""
    answer = _ask(url, "/healthz")
    return answer if isinstance(answer, dict) and {"status", "counted_with"} <= answer.keys() else None


def needs_key(url: str) -> bool:
    answer = _ask(url, "/memvouch/v1/receipts?limit=1")
    return isinstance(answer, dict) and answer.get("error", {}).get("code") == "key_required"


def warm_mcp(url: str) -> None:
    """The proxy loads its MCP server on first use, and Codex begins its first turn without one that is slow."""
    _ask(url, "/mcp", b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}')


def _ask(url: str, path: str, body: bytes | None = None) -> object:
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=_ANSWER_SECONDS)
    if url.startswith("https:"):
        # Nothing secret is sent, and its certificate is for its public name.
        unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
        connection = http.client.HTTPSConnection(urlsplit(url).netloc, timeout=_ANSWER_SECONDS, context=unchecked)
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with suppress(OSError, ValueError, http.client.HTTPException), closing(connection):
        connection.request("POST" if body else "GET", path, body, headers)
        return json.loads(connection.getresponse().read(65_536))
    return None


def is_free(host: str, port: int) -> bool:
    with (
        suppress(OSError),
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET),
    ):
        return True
    return False


@contextmanager
def _one_at_a_time(settings: Settings) -> Iterator[None]:
    try:
        Path(settings.data).mkdir(mode=0o700, parents=True, exist_ok=True)
        with key_files.private(Path(settings.data) / "proxy.lock", append=True) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise CommandError(f"cannot use {error.filename or settings.data}: {error.strerror}") from None


def _start(settings: Settings) -> Presence:
    log = log_path(settings)
    if log.exists() and log.stat().st_size > _LARGEST_LOG:
        log.replace(log.with_suffix(".log.1"))
    # With -P, a project's own modules cannot stand in for ours. In its own session, Ctrl-C does not reach it.
    command = [sys.executable, "-P", "-m", "memvouch.cli.agents.background"]
    with key_files.private(log, append=True) as output:
        before = output.tell()
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, cwd="/", start_new_session=True
        )
    assert process.stdin
    try:
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(msgspec.json.encode(settings))
        threading.Thread(target=_reap, args=(process,), daemon=True).start()
        if started := _announced(settings, process):
            return started
    except BaseException:
        # Until it has announced itself, `stop` cannot find it, and the next `wrap` would start another.
        process.terminate()
        raise
    said = log.read_bytes()[before:].decode(errors="replace").strip().rpartition("\n")[2]
    raise CommandError(f"the proxy did not start: {said or f'it ended with status {process.returncode}'}")


def _announced(settings: Settings, process: "subprocess.Popen[bytes]") -> Presence | None:
    """None if it ends first."""
    deadline = time.monotonic() + _START_SECONDS
    while process.returncode is None:
        if started := next((each for each in presence.find(settings.data) if each.pid == process.pid), None):
            return started
        if time.monotonic() > deadline:
            raise CommandError(f"the proxy did not start within {_START_SECONDS} seconds; see {log_path(settings)}")
        time.sleep(_POLL_SECONDS)
    return None


def _reap(process: "subprocess.Popen[bytes]") -> None:
    # A signal that is meant for the tool must not be taken by this thread.
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    process.wait()
