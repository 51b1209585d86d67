"""Finds out who a request is from. Without the store nobody is let in on a key: this fails closed."""

import time

from aiohttp import web
from msgspec.structs import replace

from memvouch.gateway import options
from memvouch.gateway.access import keys, vault
from memvouch.gateway.access.keys import Keys
from memvouch.gateway.access.oauth import Issuer
from memvouch.gateway.callers import Caller, Right
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.guard import is_loopback
from memvouch.gateway.routes import Route
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.service import Memory
from memvouch.store import StoreError

_HOW = "send it as X-Memvouch-Key, or where the provider's key would go"


def bare(value: str) -> str:
    scheme, _, rest = value.strip().partition(" ")
    return rest.strip() if scheme.lower() == "bearer" else value.strip()


def _shown(request: web.BaseRequest) -> str:
    """Our key, from its own header or from the place of a provider's."""
    if own := request.headers.get("X-Memvouch-Key", "").strip():
        return bare(own)
    for name in vault.HEADERS:
        for value in request.headers.getall(name, ()):
            if keys.PREFIX in value and (key := bare(value)).startswith(keys.PREFIX):
                return key
    return ""


class Door:
    def __init__(self, memory: Memory, upstreams: Upstreams) -> None:
        settings = memory.settings
        self._journal, self._keys, self._anyone = memory.journal, Keys(memory), Caller(tenant=settings.tenant)
        self.issuer = Issuer(settings, upstreams) if settings.oauth.issuer else None
        # Once locked it stays so: revoking the last key must not open the memory to everyone.
        self._locked = settings.require_keys or bool(self.issuer) or not is_loopback(settings.host)
        self._has_looked = False

    async def is_locked(self) -> bool:
        """The first key takes effect at once. A proxy without any must go on serving while its store is away."""
        if not self._locked and not (self._has_looked and self._journal.degraded):
            try:
                self._locked, self._has_looked = await self._keys.tables.holds_keys() or self._locked, True
            except StoreError as error:
                self._journal.failed(error)
        return self._locked

    async def caller(self, request: web.BaseRequest, route: Route, *, takes_tokens: bool) -> Caller:
        """To be asked after `is_locked`. Raises StoreError."""
        shown = _shown(request)
        if shown and (self._locked or shown.startswith(keys.PREFIX)):
            return await self._holder(shown)
        if self.issuer and takes_tokens and (token := bare(request.headers.get("Authorization", ""))):
            caller = await self.issuer.caller(token, route.prefix)
            return replace(caller, tenant_limits=await self._keys.tenant_limits(caller.tenant))
        if self._locked:
            raise RefusalError(401, "key_required", f"this gateway needs a memvouch key; {_HOW}")
        return self._anyone if self._has_looked else self._unknown(route)

    def _unknown(self, route: Route) -> Caller:
        """The store has never been read, and may hold keys. A request to a provider needs nothing from it."""
        is_ours = route.path.startswith(("/memvouch/", "/mcp")) or not (route.protocol or route.upstream)
        if is_ours and not route.path.startswith(("/v1/", "/openai/")):
            raise StoreError(self._journal.barred or "it has not been read yet")
        return replace(self._anyone, rights=frozenset({Right.PARTITION, Right.WRITE}))

    async def _holder(self, shown: str) -> Caller:
        if not (key := await self._keys.find(shown)):
            raise RefusalError(401, "invalid_key", "this gateway has no such memvouch key")
        if (state := key.state(time.time())) != "active":
            raise RefusalError(401, "invalid_key", f"this memvouch key is {state}")
        return key.caller


def narrowed(caller: Caller, request: web.BaseRequest, route: Route) -> Caller:
    """Each X-Memvouch-Scopes header can only take away. Giving up `memory:partition` keeps the one that is named."""
    for sent in request.headers.getall("X-Memvouch-Scopes", []):
        try:
            kept = caller.rights.intersection(map(Right, sent.lower().replace(",", " ").split()))
        except ValueError:
            raise RefusalError(400, "invalid_header", f"X-Memvouch-Scopes may hold: {', '.join(Right)}") from None
        if caller.may(Right.PARTITION) and Right.PARTITION not in kept:
            if not (named := options.named_in(request.headers, route.partition)) and caller.id:
                raise RefusalError(400, "invalid_partition", f"to give up `{Right.PARTITION}`, name a partition")
            caller = replace(caller, partition=named or options.DEFAULT_PARTITION)
        caller = replace(caller, rights=kept)
    return caller
