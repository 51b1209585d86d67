"""Which credential goes upstream, and what a hosted one may be used for. Our own key never goes."""

import logging
import re
from collections.abc import Iterable

from msgspec import Struct

from memvouch.gateway import tls
from memvouch.gateway.access import keys, vault
from memvouch.gateway.access.door import bare
from memvouch.gateway.access.vault import CredentialError, Vault
from memvouch.gateway.callers import Caller
from memvouch.gateway.errors import RefusalError, invalid
from memvouch.gateway.guard import is_loopback
from memvouch.gateway.leg import Leg
from memvouch.memory.service import Memory
from memvouch.receipts.key_files import KeyFileError
from memvouch.settings import SettingsError

_ROUTE = re.compile(r"(GET|POST|PUT|PATCH|DELETE) +(/\S*)", re.IGNORECASE)
# With these a caller could choose which of the operator's accounts pays.
_ACCOUNT_HEADERS = ("openai-organization", "openai-project", "anthropic-workspace-id", "anthropic-user-profile-id")
log = logging.getLogger(__name__)


class Loan(Struct, frozen=True):
    """A hosted credential is in use. `ids` stand in the request's path."""

    ids: tuple[str, ...]


def _unversioned(path: str) -> str:
    return (path[3:] if path.startswith("/v1/") else path).rstrip("/")


def hosted_route(route: str) -> tuple[str, re.Pattern[str]]:
    """`{id}` stands for an id that the scope has made, and `*` for any one segment."""
    if not (found := _ROUTE.fullmatch(route.strip())):
        raise SettingsError(f"`hosted_routes`: {route!r} is not a method and a path, such as 'POST /v1/embeddings'")
    pattern = re.escape(_unversioned(found[2])).replace(r"\{id\}", r"([\w.:-]+)").replace(r"\*", r"[\w.:-]+")
    return found[1].upper(), re.compile(pattern, re.ASCII)


def _may_go(name: str, value: str) -> bool:
    return not keys.TRACE.search(value) and bool(name.lower() not in vault.HEADERS or bare(value))


class Custody:
    def __init__(self, memory: Memory, routes: Iterable[str]) -> None:
        self._vault, self._routes = Vault(memory), [hosted_route(route) for route in routes]

    async def provide(self, leg: Leg, caller: Caller) -> Loan | None:
        """Leaves in the leg's headers the caller's own credential, or else the hosted one. Raises StoreError."""
        headers, upstream, method, path = leg.headers, leg.upstream, leg.request.method, leg.route.path
        if keys.TRACE.search(leg.request.query_string):
            raise invalid("a memvouch key goes in a header; the query goes upstream")
        for name in tls.FORWARDING_HEADERS:
            headers.popall(name, None)
        for name in {name for name, value in headers.items() if not _may_go(name, value)}:
            headers.extend([(name, value) for value in headers.popall(name, []) if _may_go(name, value)])
        if any(name in headers for name in vault.HEADERS):
            return None
        try:
            credential = await self._vault.of(caller.tenant, upstream)
        except (KeyFileError, CredentialError) as error:
            log.error("credential_unusable", extra={"fields": {"upstream": upstream.name, "cause": str(error)}})
            raise RefusalError(
                503, "credential_unusable", "the hosted credential cannot be used; see the log"
            ) from None
        if not credential:
            # A model that the operator runs may need no key.
            if upstream.private or is_loopback(upstream.base.host or ""):
                return None
            message = f"no credential is hosted for `{upstream.name}`; send your own, and ours as X-Memvouch-Key"
            raise RefusalError(403, "no_credential", message)
        matches = (pattern.fullmatch(_unversioned(path)) for listed, pattern in self._routes if listed == method)
        if not (found := next(filter(None, matches), None)):
            raise RefusalError(403, "route_not_hosted", "the hosted credential does not serve this route")
        for name in (*_ACCOUNT_HEADERS, "cookie", "x-http-method-override"):
            headers.popall(name, None)
        headers.add(*credential.as_header(anthropic=leg.anthropic))
        return Loan(found.groups())
