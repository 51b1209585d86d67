"""Posts model requests over connections that are kept alive, for a third of the CPU time that aiohttp's client takes.

It knows no HTTP proxy, and takes only a body that is at hand. `Leg.post` leaves the rest to aiohttp.
"""

import asyncio
import re
import socket
import ssl
import time
from collections.abc import Mapping
from typing import Any, cast

import aiohappyeyeballs
import aiohttp
from yarl import URL

from memvouch.gateway.incoming import Incoming

CONNECT_SECONDS = 10
# The SDKs wait ten minutes for an answer, and the proxy must not give up before they do.
SILENT_SECONDS = 3600
# Well under what providers allow, since a request that meets a closing connection is not sent again.
IDLE_SECONDS = 15
_SWEEP_SECONDS, _ADDRESS_SECONDS, _NEXT_ADDRESS_SECONDS = 5, 10, 0.25
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_Origin = tuple[str, str | None, int | None]


class _Connection(asyncio.Protocol):
    # With TLS, `transport` encrypts and `wire` is the socket beneath. Reading is paused there, since uvloop drops
    # what it has not yet decrypted if the provider hangs up meanwhile.
    transport: asyncio.Transport
    wire: asyncio.Transport

    def __init__(self, idle: dict["_Connection", None], open_: set["_Connection"]) -> None:
        self._idle, self._open, self.used_at = idle, open_, time.monotonic()
        self.answer: Incoming | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = self.wire = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.used_at = time.monotonic()
        if not self.answer:
            self.close()  # Nothing was asked, so this must not become the next request's answer.
        elif self.answer.take(data):
            self.answer = self._idle[self] = None

    def eof_received(self) -> None:
        self._idle.pop(self, None)

    def connection_lost(self, error: Exception | None) -> None:
        self._idle.pop(self, None)
        self._open.discard(self)
        if self.answer:
            self.answer.disconnected(in_good_order=error is None)
            self.answer = None

    def close(self, cause: aiohttp.ClientError | None = None) -> None:
        self._idle.pop(self, None)
        self._open.discard(self)
        if self.answer:
            self.answer.broken(cause or aiohttp.ClientConnectionError("memvouch is stopping"))
        self.wire.abort()

    @property
    def is_closing(self) -> bool:
        return self.wire.is_closing() or self.transport.is_closing()


class Connections:
    """Without `tls`, the system's authorities are trusted."""

    def __init__(self, tls: ssl.SSLContext | None) -> None:
        self._tls, self._reading_certificates = tls, asyncio.Lock()
        self._open, self._idle = set[_Connection](), dict[_Origin, dict[_Connection, None]]()
        self._addresses = dict[_Origin, tuple[float, asyncio.Task[Any]]]()
        self._next_sweep: asyncio.TimerHandle | None = None

    async def post(self, url: URL, headers: Mapping[str, str], body: bytes) -> Incoming:
        """Returns once the answer's headers are there. Raises OSError or aiohttp.ClientError."""
        head, origin = _head(url, headers, len(body)), (url.scheme, url.raw_host, url.port)
        connection = self._reusable(origin) or await self._connect(origin)
        answer = connection.answer = Incoming(connection.wire)
        connection.used_at = time.monotonic()
        try:
            if connection.is_closing:
                answer.disconnected(in_good_order=False)
            else:
                connection.transport.writelines((head, body))
            await answer.begun()
        except BaseException:
            answer.close()
            raise
        return answer

    def _reusable(self, origin: _Origin) -> _Connection | None:
        idle = self._idle.get(origin)
        while idle:
            connection, _ = idle.popitem()
            if time.monotonic() - connection.used_at < IDLE_SECONDS and not connection.is_closing:
                return connection
            connection.close()
        return None

    async def _connect(self, origin: _Origin) -> _Connection:
        (scheme, host, _), loop = origin, asyncio.get_running_loop()
        idle, tls = self._idle.setdefault(origin, {}), await self._context() if scheme == "https" else None
        self._next_sweep = self._next_sweep or loop.call_later(_SWEEP_SECONDS, self._sweep)
        addresses = await self._addresses_of(origin)
        async with asyncio.timeout(CONNECT_SECONDS):
            made = await aiohappyeyeballs.start_connection(addresses, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS)
            wire, connection = await loop.create_connection(lambda: _Connection(idle, self._open), sock=made)
            if tls and not connection.is_closing:
                secured = await loop.start_tls(wire, connection, tls, server_hostname=(host or "").rstrip("."))
                if not secured:
                    raise aiohttp.ServerDisconnectedError
                connection.transport = secured
        self._open.add(connection)
        return connection

    async def _context(self) -> ssl.SSLContext:
        async with self._reading_certificates:
            self._tls = self._tls or await asyncio.to_thread(ssl.create_default_context)
        return self._tls

    async def _addresses_of(self, origin: _Origin) -> Any:
        """A burst of new connections shares one lookup."""
        asked_at, lookup = self._addresses.get(origin, (0, None))
        if not lookup or (lookup.done() and (time.monotonic() - asked_at > _ADDRESS_SECONDS or lookup.exception())):
            loop = asyncio.get_running_loop()
            lookup = loop.create_task(loop.getaddrinfo(*origin[1:], type=socket.SOCK_STREAM))
            self._addresses[origin] = time.monotonic(), lookup
        return lookup.result() if lookup.done() else await asyncio.shield(lookup)

    def _sweep(self) -> None:
        """One timer serves all connections."""
        now = time.monotonic()
        for connection in list(self._open):
            if now - connection.used_at > (SILENT_SECONDS if connection.answer else IDLE_SECONDS):
                connection.close(aiohttp.ServerTimeoutError())
        self._next_sweep = asyncio.get_running_loop().call_later(_SWEEP_SECONDS, self._sweep)

    def close(self) -> None:
        if self._next_sweep:
            self._next_sweep.cancel()
        self._next_sweep = None
        for connection in list(self._open):
            connection.close()


def _head(url: URL, headers: Mapping[str, str], length: int) -> bytes:
    lines = [f"POST {url.raw_path_qs} HTTP/1.1", f"Host: {url.host_port_subcomponent}"]
    lines += map(": ".join, headers.items())
    if _CONTROL.search("".join(lines)):
        raise ValueError("a header holds a control character")
    return "\r\n".join((*lines, f"Content-Length: {length}\r\n\r\n")).encode(errors="surrogateescape")
