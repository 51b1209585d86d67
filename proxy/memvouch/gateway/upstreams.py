"""The providers that requests go to, and how they are reached."""

import ipaddress
import os
import re
import socket
import ssl
import urllib.request
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import aiohttp
import certifi
from msgspec import Struct
from multidict import CIMultiDict
from yarl import URL

from memvouch.gateway import bodies, registered
from memvouch.gateway.connections import CONNECT_SECONDS, SILENT_SECONDS, Connections
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.guard import is_loopback
from memvouch.gateway.incoming import Incoming
from memvouch.gateway.routes import Route
from memvouch.memory.endpoint import Endpoint
from memvouch.settings import Api, Settings, SettingsError, UpstreamSettings

Headers = CIMultiDict[str]
_BUILT_IN = {Api.OPENAI: "https://api.openai.com/v1", Api.ANTHROPIC: "https://api.anthropic.com"}
_NOT_END_TO_END = re.compile(r"(?i)(connection|keep-alive|te|trailer|transfer-encoding|upgrade)\Z|proxy-|x-memvouch-")
_NOT_FORWARDED = frozenset({"host", "content-length", "expect", "accept-encoding"})
_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS, sock_read=SILENT_SECONDS)


class Upstream(Struct, frozen=True):
    name: str
    base: URL
    api: Api | None
    private: bool
    proxy: str | None

    def url(self, path: str, query: str, *, anthropic: bool) -> URL:
        return _url(self.base, self.api, path, query, anthropic)


@lru_cache(maxsize=64)
def _url(base: URL, api: Api | None, path: str, query: str, anthropic: bool) -> URL:
    root = base.raw_path.rstrip("/")
    # An OpenAI SDK's base URL includes the version, and Anthropic's does not.
    versioned = api is Api.OPENAI or root.endswith("/v1") or bool(not api and root and not anthropic)
    if versioned and path.startswith("/v1/"):
        path = path[3:]
    query = "&".join(filter(None, (base.raw_query_string, query)))
    return URL(f"{base.origin()}{root}{path}{'?' * bool(query)}{query}", encoded=True)


class _Connector(aiohttp.TCPConnector):
    """While TLS is paused uvloop reads ahead, and drops what it has not decrypted if it finds that the peer hung up."""

    async def connect(self, *arguments: Any, **named: Any) -> aiohttp.connector.Connection:
        connection = await super().connect(*arguments, **named)
        if set_limits := getattr(connection.transport, "set_read_buffer_limits", None):
            set_limits(high=1, low=0)
        return connection


class Upstreams:
    def __init__(self, settings: Settings) -> None:
        configured = {api.value: UpstreamSettings(base_url=url, api=api) for api, url in _BUILT_IN.items()}
        configured |= settings.upstreams
        for api, url in ((Api.OPENAI, settings.openai), (Api.ANTHROPIC, settings.anthropic)):
            if url:
                configured[api] = UpstreamSettings(base_url=url, api=api, private=configured[api].private)
        self.by_name = {name: _upstream(name, each) for name, each in configured.items()}
        secure = any(each.base.scheme == "https" or each.proxy for each in self.by_name.values())
        secure |= any(url.lower().startswith("https") for url in (settings.oauth.issuer, settings.memory))
        self._tls = _tls(settings.ca_bundle) if secure or settings.ca_bundle else None
        self._ca_bundle, self._data = settings.ca_bundle, settings.data
        self._registered: dict[str, Upstream] = {}
        self._session: aiohttp.ClientSession | None = None
        self._connections = Connections(self._tls)

    def endpoint(self, setting: str, base_url: str, key_variable: str) -> Endpoint:
        """A server that memvouch calls on its own account, reached as the providers are."""
        base = _base(base_url, f"`{setting}.base_url`")
        proxy = _proxy_for(base)
        tls = self._tls or (_tls(self._ca_bundle) if base.scheme == "https" or proxy else None)
        serves = [name for name, each in self.by_name.items() if each.base.origin() == base.origin()]
        return Endpoint(base, key_variable, serves=serves, proxy=proxy, tls=tls)

    def own(self, setting: str, url: str) -> Upstream:
        """A server that the operator has named, for `get`."""
        base = _base(url, f"`{setting}`")
        return Upstream(setting, base, None, private=False, proxy=_proxy_for(base))

    async def get(self, server: Upstream) -> aiohttp.ClientResponse:
        return await self.send(server, "GET", server.base, Headers(Accept="application/json"), None)

    def choose(self, route: Route, *, anthropic: bool) -> Upstream:
        name = route.upstream or (Api.ANTHROPIC if anthropic else Api.OPENAI)
        if not (upstream := self.named(name)):
            raise RefusalError(404, "unknown_upstream", f"no such upstream; there are: {', '.join(self.by_name)}")
        return upstream

    def named(self, name: str) -> Upstream | None:
        """One from the settings, or one that `wrap` has registered."""
        known = self.by_name.get(name) or self._registered.get(name)
        if not known and (found := registered.look_up(self._data, name)):
            known = self._registered[name] = _upstream(name, found)
        return known

    def addresses(self) -> dict[str, dict[str, str]]:
        """For each API, where each upstream takes its `/v1/`."""
        return {
            api: {
                name: str(each.url("/v1/", "", anthropic=api is Api.ANTHROPIC)) for name, each in self.by_name.items()
            }
            for api in Api
        }

    async def send(
        self, upstream: Upstream, method: str, url: URL, headers: Headers, body: Any
    ) -> aiohttp.ClientResponse:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=_Connector(limit=0, ssl=self._tls or True),
                timeout=_TIMEOUT,
                auto_decompress=False,
                cookie_jar=aiohttp.DummyCookieJar(),
                skip_auto_headers=("User-Agent", "Accept", "Accept-Encoding", "Content-Type"),
                max_field_size=65_536,
            )
        try:
            # A redirect goes back to the client: following it would take the provider's key elsewhere.
            return await self._session.request(
                method, url, headers=headers, data=body, proxy=upstream.proxy, allow_redirects=False
            )
        except (TimeoutError, aiohttp.ClientError) as error:
            raise _unreached(upstream, error) from None

    async def post(self, upstream: Upstream, url: URL, headers: Headers, body: bytes) -> Incoming:
        """Quicker than `send`, for an upstream that no HTTP proxy stands before."""
        try:
            return await self._connections.post(url, headers, body)
        except (OSError, aiohttp.ClientError) as error:
            raise _unreached(upstream, error) from None

    async def close(self) -> None:
        self._connections.close()
        if self._session:
            await self._session.close()


def end_to_end(headers: Mapping[str, str]) -> Headers:
    """`headers` without those that concern one connection only, and without any of our own."""
    kept = CIMultiDict(headers)
    own = filter(_NOT_END_TO_END.match, headers)
    for name in (*own, *_listed(kept, "connection")):
        kept.popall(name, None)
    return kept


def request_headers(sent: Mapping[str, str]) -> Headers:
    headers = end_to_end(sent)
    offered = ",".join(headers.getall("accept-encoding", ()))
    for name in _NOT_FORWARDED:
        headers.popall(name, None)
    headers["Accept-Encoding"] = _readable(offered)
    return headers


@lru_cache(maxsize=16)
def _readable(offered: str) -> str:
    """The answer is relayed as it comes and read on the side, so both we and the client must know its encoding."""
    offers = filter(None, map(str.strip, offered.split(",")))
    return ", ".join(each for each in offers if each.partition(";")[0].strip().lower() in bodies.READABLE) or "identity"


def _listed(headers: Headers, name: str) -> list[str]:
    """The members of a comma-separated header, which may be sent as several lines."""
    return [*filter(None, map(str.strip, ",".join(headers.getall(name, ())).split(",")))]


def _unreached(upstream: Upstream, error: Exception) -> RefusalError:
    if isinstance(error, TimeoutError):
        return RefusalError(504, "upstream_timeout", f"the upstream `{upstream.name}` did not answer")
    message = f"cannot reach the upstream `{upstream.name}` at {upstream.base.origin()}: {_cause(error)}"
    return RefusalError(502, "upstream_unreachable", message)


def _cause(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return "its certificate is not trusted; see the `ca_bundle` setting"
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the HTTP proxy answered {error.status}"
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return "the HTTP proxy is unreachable"
    if isinstance(error, aiohttp.ClientConnectorDNSError | socket.gaierror):
        return "its name does not resolve"
    if isinstance(error, aiohttp.ServerDisconnectedError):
        return "it closed the connection"
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ClientResponseError):
        return "its answer is not valid HTTP"
    if isinstance(error, ssl.SSLError):
        return "the TLS handshake failed"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    return type(error).__name__


def _upstream(name: str, settings: UpstreamSettings) -> Upstream:
    if not _NAME.fullmatch(name):
        raise SettingsError(f"upstream `{name}`: a name may hold letters, digits, dots, hyphens and underscores")
    base = _base(settings.base_url, f"upstream `{name}`")
    return Upstream(name, base, settings.api, settings.private, _proxy_for(base))


def _base(url: str, where: str) -> URL:
    try:
        base = URL(url.strip())
        valid = base.scheme in ("http", "https") and base.host and not base.user and not base.password
    except ValueError:
        valid = False
    if not valid:
        raise SettingsError(f"{where}: the base URL must begin with http:// or https:// and hold no login")
    return base


def _proxy_for(base: URL) -> str | None:
    """Read once, here: aiohttp's own support reads the environment and ~/.netrc in a thread on every request."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(base.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(f"{base.host}:{base.port}"):
        return None
    if any(_is_within(base.host or "", entry) for entry in proxies.get("no", "").split(",")):
        return None
    # A plain HTTP server on this machine is a local model, which no outside proxy could reach.
    if base.scheme == "http" and is_loopback(base.host or ""):
        return None
    if not (proxy := proxy if "://" in proxy else f"http://{proxy}").lower().startswith(("http://", "https://")):
        raise SettingsError("the proxy named in the environment must be an http:// or https:// one")
    return proxy


def _is_within(host: str, network: str) -> bool:
    """NO_PROXY often holds ranges such as 10.0.0.0/8, which curl and Go read and urllib does not."""
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(network.strip(), strict=False)
    except ValueError:
        return False


def _tls(ca_bundle: str) -> ssl.SSLContext | None:
    """Trusts the system's authorities (and SSL_CERT_FILE), Mozilla's where the system has none, and the bundle."""
    if not (ca_bundle or "SSL_CERT_FILE" in os.environ) and ssl.get_default_verify_paths().cafile:
        return None  # The default context has just these, and reading them takes 50 ms.
    context = ssl.create_default_context()
    if not context.cert_store_stats()["x509_ca"]:
        context.load_verify_locations(certifi.where())
    try:
        if ca_bundle:
            context.load_verify_locations(ca_bundle)
    except OSError as error:
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise SettingsError(f"`ca_bundle`: cannot use {ca_bundle}: {cause}") from None
    return context
