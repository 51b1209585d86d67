"""Access tokens from the operator's OAuth 2.1 or OpenID issuer, for MCP. They are checked here and go no further."""

import asyncio
import hashlib
import string
import time
from typing import Any
from urllib.parse import quote

import aiohttp
from yarl import URL

from memvouch.gateway.callers import Caller, Right
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.guard import is_loopback
from memvouch.gateway.options import LONGEST_PARTITION
from memvouch.gateway.upstreams import Upstreams
from memvouch.settings import Settings, SettingsError
from memvouch.wire import rawjson
from memvouch.wire.rawjson import Json, MalformedError

METADATA_PATH = "/.well-known/oauth-protected-resource"
# None that is keyed with a shared secret, for which the issuer's public key could be passed off.
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_FRESH_SECONDS, _REST_SECONDS, _FETCH_SECONDS, _LEEWAY_SECONDS = 600, 10, 5, 30
_LARGEST_DOCUMENT = 1 << 20


def _is_secure(url: URL) -> bool:
    return url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host or ""))


def _invalid(cause: str) -> RefusalError:
    """The cause may quote the token."""
    return RefusalError(
        401, "invalid_token", f"the access token is not accepted: {cause.encode(errors='replace').decode()}"
    )


class Issuer:
    def __init__(self, settings: Settings, upstreams: Upstreams) -> None:
        own = self._settings = settings.oauth
        if not settings.public_url:
            raise SettingsError("`oauth.issuer` needs `public_url`, the address at which clients reach this gateway")
        self._upstreams, self.resource = upstreams, f"{settings.public_url.rstrip('/')}/mcp"
        if not _is_secure(upstreams.own("oauth.issuer", own.issuer).base):
            raise SettingsError("`oauth.issuer` must be an https:// URL")
        try:
            self._rights = frozenset(map(Right, own.scopes))
            self._claims = [name for _, name, *_ in string.Formatter().parse(own.partition) if name is not None]
            own.partition.format_map(dict.fromkeys(self._claims, ""))
        except (ValueError, LookupError, AttributeError) as error:
            raise SettingsError(f"`oauth.scopes` or `oauth.partition` is wrong: {error}") from None
        self._keys: list[Json] = []
        self._fetched = self._tried = -float(_FRESH_SECONDS)
        self._fetching = asyncio.Lock()

    def metadata(self, prefix: str) -> Json:
        """RFC 9728. `prefix` is what stands before /mcp in the client's URL."""
        return {
            "resource": self.resource_at(prefix),
            "authorization_servers": [self._settings.issuer],
            "scopes_supported": sorted(self._rights),
            "bearer_methods_supported": ["header"],
            "resource_name": "memvouch",
        }

    def resource_at(self, prefix: str) -> str:
        return f"{self.resource.removesuffix('/mcp')}{prefix}/mcp"

    def metadata_url(self, prefix: str) -> str:
        return f"{self.resource.removesuffix('/mcp')}{METADATA_PATH}{prefix}/mcp"

    async def caller(self, token: str, prefix: str) -> Caller:
        claims, own = await self._verified(token, prefix), self._settings
        granted = claims.get("scope") or claims.get("scp") or ""
        rights = self._rights.intersection(map(str, granted if isinstance(granted, list) else str(granted).split()))
        # With a slash in a claim, one user's partition could lie inside another's.
        values = {name: quote(str(claims[name]), safe="@|:+ ", errors="replace") for name in self._claims}
        if not all(values.values()) or len(partition := own.partition.format_map(values)) > LONGEST_PARTITION:
            raise _invalid("its claims give no usable partition")
        if "email" in values and claims.get("email_verified") in (False, "false"):
            raise _invalid("its email address is not verified")
        subject = hashlib.sha256(f"{own.issuer} {claims['sub']}".encode(errors="replace")).hexdigest()
        held = "" if Right.PARTITION in rights else partition
        return Caller(tenant=own.tenant, id=f"oauth_{subject[:16]}", name=partition, rights=rights, partition=held)

    async def _verified(self, token: str, prefix: str) -> Json:
        import jwt

        try:
            header = jwt.get_unverified_header(token)
            if (algorithm := header.get("alg")) not in _ALGORITHMS:
                raise _invalid("it is not signed with a public-key algorithm")
            key = await self._key(header.get("kid"))
            return jwt.decode(
                token,
                jwt.PyJWK(key, key.get("alg") or algorithm),
                algorithms=_ALGORITHMS,
                issuer=self._settings.issuer,
                audience=[self._settings.audience or self.resource, self.resource_at(prefix)],
                leeway=_LEEWAY_SECONDS,
                options={"require": ["exp", "iss", "aud", "sub", *self._claims]},
            )
        except (jwt.PyJWTError, TypeError, ValueError) as error:
            raise _invalid(str(error) if isinstance(error, jwt.InvalidTokenError) else "no key fits it") from None

    async def _key(self, kid: Any) -> Json:
        def known() -> Json | None:
            fresh = self._keys if time.monotonic() < self._fetched + _FRESH_SECONDS else []
            return next((key for key in fresh if kid in (None, key.get("kid")) and key.get("use") != "enc"), None)

        if key := known():
            return key
        async with self._fetching:
            # The issuer may have a new key. Made-up ones must not have us call it for each request.
            if not known() and time.monotonic() >= self._tried + _REST_SECONDS:
                self._tried = time.monotonic()
                if keys := await self._fetch_keys():
                    self._keys, self._fetched = keys, time.monotonic()
        if key := known():
            return key
        if time.monotonic() < self._fetched + _FRESH_SECONDS:
            raise _invalid("the issuer has no key with its `kid`")
        raise RefusalError(503, "issuer_unavailable", "the issuer's keys cannot be fetched", retry_after=_REST_SECONDS)

    async def _fetch_keys(self) -> list[Json]:
        issuer = URL(self._settings.issuer)
        origin, path = issuer.origin(), issuer.raw_path.rstrip("/")
        places = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
        for url in dict.fromkeys([*(f"{origin}{place}{path}" for place in places), f"{origin}{path}{places[1]}"]):
            if (found := await self._document(url)).get("issuer") == self._settings.issuer:
                return rawjson.as_objects((await self._document(rawjson.as_text(found.get("jwks_uri")))).get("keys"))
        return []

    async def _document(self, url: str) -> Json:
        try:
            if not _is_secure((server := self._upstreams.own("oauth.issuer", url)).base):
                return {}
            async with asyncio.timeout(_FETCH_SECONDS), await self._upstreams.get(server) as answer:
                body = b""
                while (
                    answer.status == 200 and len(body) < _LARGEST_DOCUMENT and (more := await answer.content.readany())
                ):
                    body += more
                return rawjson.as_object(rawjson.decode(body))
        except (RefusalError, SettingsError, MalformedError, TimeoutError, aiohttp.ClientError):
            return {}
