"""The way to the gateway. Its only credential is our own key."""

import asyncio
import hashlib
import logging
import os
import time
from typing import TypeVar
from urllib.parse import quote

import aiohttp
import msgspec
from msgspec import Struct
from yarl import URL

from memvouch.gateway.errors import RefusalError
from memvouch.gateway.guard import is_loopback
from memvouch.gateway.options import DEFAULT_PARTITION, LONGEST_PARTITION
from memvouch.gateway.upstreams import Headers, Upstreams
from memvouch.memory.offload import offload
from memvouch.settings import SettingsError
from memvouch.store import StoreError

T = TypeVar("T")
KEY_VARIABLE = "MEMVOUCH_API_KEY"
# A request waits this long for the gateway, and a second more for each megabyte.
PATIENCE, REST_SECONDS = 3.0, 2.0
log = logging.getLogger(__name__)


class _Identity(Struct):
    partition: str
    scopes: list[str]


class Link:
    def __init__(self, url: str, upstreams: Upstreams) -> None:
        self._upstreams, self._server = upstreams, upstreams.own("memory", url)
        if self._server.base.scheme != "https" and not is_loopback(self._server.base.host or ""):
            raise SettingsError("`memory` must be an https:// URL, since conversations and a key travel there")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SettingsError(f"{KEY_VARIABLE} holds characters that no key has")
        self._held: str | None = None
        # Why the last call failed. No request waits for the gateway until one has succeeded again.
        self.down, self._rests_until = "", 0.0

    @property
    def may_try(self) -> bool:
        return time.monotonic() >= self._rests_until

    async def name_of(self, partition: str) -> str:
        """A key that is held to a partition has the local ones inside that. Raises StoreError."""
        if self._held is None:
            own = await self._call("GET", "/whoami", Headers(), b"", _Identity)
            self._held = "" if "memory:partition" in own.scopes else own.partition
        if not self._held or f"{partition}/".startswith(f"{self._held}/"):
            return partition
        name = self._held if partition == DEFAULT_PARTITION else f"{self._held}/{partition}"
        if len(name) <= LONGEST_PARTITION:
            return name
        # The gateway would refuse it for ever, and count as unavailable for every other partition too.
        return f"{name[: LONGEST_PARTITION - 17]}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"

    async def send(self, method: str, path: str, headers: Headers, body: object) -> aiohttp.ClientResponse:
        """`path` is encoded already. Raises RefusalError."""
        headers.update({"X-Memvouch-Key": self._key} if self._key else {})
        url = URL(f"{str(self._server.base).rstrip('/')}{path}", encoded=True)
        return await self._upstreams.send(self._server, method, url, headers, body)

    async def ask(self, route: str, partition: str, message: Struct, reply: type[T]) -> T:
        """Raises StoreError."""
        headers = Headers({"X-Memvouch-Partition": quote(await self.name_of(partition), safe="")})
        return await self._call("POST", f"/remote/{route}", headers, msgspec.json.encode(message), reply)

    async def _call(self, method: str, route: str, headers: Headers, body: bytes, reply: type[T]) -> T:
        if not self.may_try:
            # Those who queued behind a call that timed out must not each wait as long again.
            raise self.unavailable()
        headers.update({"Content-Type": "application/json", "X-Memvouch-Integration": "remote"})
        try:
            async with (
                asyncio.timeout(PATIENCE + len(body) / 1e6),
                await self.send(method, f"/memvouch/v1{route}", headers, body or None) as answer,
            ):
                if answer.status != 200:
                    raise self._failed(f"it answered {answer.status} {answer.headers.get('x-memvouch-state', '')}")
                raw = await answer.read()
            decoded = await offload(len(raw) // 100, lambda: msgspec.json.decode(raw, type=reply))
        except RefusalError as error:
            raise self._failed(str(error)) from None
        except (TimeoutError, aiohttp.ClientError, msgspec.DecodeError) as error:
            raise self._failed(type(error).__name__) from None
        if self.down:
            log.info("gateway_available")
        self.down, self._rests_until = "", 0.0
        return decoded

    def _failed(self, cause: str) -> StoreError:
        if not self.down:
            log.error("gateway_unavailable", extra={"fields": {"cause": cause}})
        self.down, self._rests_until = cause, time.monotonic() + REST_SECONDS
        return self.unavailable()

    def unavailable(self) -> StoreError:
        return StoreError(f"the gateway is unavailable: {self.down}")
