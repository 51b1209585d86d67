"""The parts of access control, put together for the server's entrance and for the pipeline."""

import asyncio
import re
from contextlib import suppress
from urllib.parse import quote

from aiohttp import web
from msgspec.structs import replace

from memvouch.gateway import tls
from memvouch.gateway.access import record
from memvouch.gateway.access.custody import Custody, hosted_route
from memvouch.gateway.access.door import Door, narrowed
from memvouch.gateway.access.escort import Escort, failing_closed
from memvouch.gateway.access.limits import Limiter
from memvouch.gateway.access.oauth import METADATA_PATH, Issuer
from memvouch.gateway.access.quotas import Quotas
from memvouch.gateway.callers import Caller, Right
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.leg import Leg
from memvouch.gateway.routes import Route
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.service import Memory
from memvouch.memory.upkeep import Upkeep
from memvouch.settings import Settings, SettingsError
from memvouch.store import StoreError
from memvouch.wire.rawjson import Json

_ENTER_SECONDS = 5
_METADATA = re.compile(rf"{re.escape(METADATA_PATH)}(?:((?:/[up]/[^/]+)*)/mcp)?/?")


def check(settings: Settings, upstreams: Upstreams) -> None:
    """Raises SettingsError for what would stop each worker, before any is started."""
    _refuse_shared_remote(settings)
    tls.TrustedProxies(settings.tls.trusted_proxies)
    for route in settings.hosted_routes:
        hosted_route(route)
    if settings.oauth.issuer:
        Issuer(settings, upstreams)


def _refuse_shared_remote(settings: Settings) -> None:
    if settings.memory and (settings.require_keys or settings.oauth.issuer):
        # Whoever got in would act at the gateway with this proxy's one key, and all its scopes.
        raise SettingsError("a proxy with `memory` serves one person: `require_keys` and `oauth` belong on the gateway")


class Access:
    def __init__(self, memory: Memory, upstreams: Upstreams) -> None:
        _refuse_shared_remote(memory.settings)
        self.door, self.limiter, self.quotas = Door(memory, upstreams), Limiter(memory.store.sql), Quotas(memory.store)
        self._custody = Custody(memory, memory.settings.hosted_routes)
        self._memory, self._has_entered = memory, False
        self._tasks: list[asyncio.Task[None]] = []

    async def admit(self, request: web.BaseRequest, route: Route, *, takes_tokens: bool = False) -> Caller:
        """Before the body is read, so that a refusal costs little."""
        with failing_closed():
            caller = await self.door.caller(request, route, takes_tokens=takes_tokens)
            held = narrowed(caller, request, route)
            if not caller.id:
                return held
            await self.limiter.admit(caller)
            writes = held.may(Right.WRITE) and request.method not in ("GET", "DELETE")
            # The quota is of all that the key reaches, however little of that this request does.
            return replace(held, over_quota=await self.quotas.exceeded(caller)) if writes else held

    async def escort(self, memory: Memory, caller: Caller, leg: Leg) -> Escort:
        """A key that is only for receipts or administration spends nothing."""
        if not caller.may(Right.WRITE):
            caller.require(Right.READ)
        with failing_closed():
            return Escort(memory, self.limiter, caller, leg, await self._custody.provide(leg, caller))

    async def admit_operator(self, request: web.BaseRequest, route: Route) -> None:
        """For what concerns all tenants."""
        if await self.door.is_locked() and not tls.is_from_this_machine(request):
            (caller := await self.admit(request, route)).require(Right.ADMIN)
            if caller.tenant != (own := self._memory.settings.tenant):
                raise RefusalError(403, "insufficient_scope", f"this needs a key of the operator's tenant, `{own}`")

    def metadata(self, path: str) -> Json | None:
        found = _METADATA.fullmatch(path)
        return self.door.issuer.metadata(found[1] or "") if found and self.door.issuer else None

    def challenge(self, refusal: RefusalError, mcp_prefix: str | None) -> None:
        """Tells a client how to get in. An MCP client finds the issuer by it."""
        if refusal.status == 401:
            kind = 'realm="memvouch"' if refusal.code == "key_required" else 'error="invalid_token"'
            refusal.headers["WWW-Authenticate"] = f"Bearer {kind}"
        if self.door.issuer and mcp_prefix is not None and "WWW-Authenticate" in refusal.headers:
            url = self.door.issuer.metadata_url(quote(mcp_prefix, "/%", errors="replace"))
            refusal.headers["WWW-Authenticate"] += f', resource_metadata="{url}"'

    async def start(self) -> None:
        with suppress(StoreError):
            await self._enter_settings()
        upkeeps = self.limiter.upkeep, Upkeep(self._enter_settings, _ENTER_SECONDS)
        self._tasks = [asyncio.create_task(upkeep.run()) for upkeep in upkeeps]

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        with suppress(StoreError):
            await self.limiter.keep_up()

    async def _enter_settings(self) -> bool:
        """Once, as soon as there are keys and the store allows."""
        if not self._has_entered and await self.door.is_locked():
            await record.enter_settings(self._memory)
            self._has_entered = True
        return False
