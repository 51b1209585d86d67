"""Turns where a tool would have sent its requests into the name of one of the proxy's upstreams."""

import re
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from memvouch.cli.agents.presence import Presence
from memvouch.cli.agents.tools.base import Gateway
from memvouch.cli.errors import CommandError
from memvouch.gateway import registered
from memvouch.gateway.guard import is_loopback
from memvouch.gateway.upstreams import Upstreams
from memvouch.settings import Api, Settings, SettingsError, UpstreamSettings

_OWN_PATH = re.compile(r"(/r/[0-9a-f]{12})?(?:/u/([^/]+))?(?:/p/([^/]+))?(?:/v1)?/?")


def at_proxy(gateway: Gateway, port: int) -> tuple[str, str] | None:
    """The upstream and partition that a base URL names, if it is the proxy's own: by hand, or from an outer `wrap`."""
    try:
        url = urlsplit(gateway.url)
        found = _OWN_PATH.fullmatch(url.path)
        if found and is_loopback(url.hostname or "") and (url.port == port or found[1]):
            return unquote(found[2] or gateway.api), unquote(found[3] or "")
    except ValueError:
        pass
    return None


def upstream_of(gateway: Gateway, settings: Settings) -> UpstreamSettings:
    """Checks the gateway. One that is also a private upstream in the settings stays private."""
    if gateway.refusal:
        raise CommandError(gateway.refusal)
    own = Upstreams(settings)
    if gateway.url:
        upstream = UpstreamSettings(base_url=gateway.url, api=Api.OPENAI if gateway.versioned else gateway.api)
    else:
        usual = own.by_name[gateway.api]
        upstream = UpstreamSettings(base_url=str(usual.base), api=usual.api)
    address = _address(upstream, gateway)
    same = (name for name, each in own.addresses()[gateway.api].items() if each == address)
    return replace(upstream, private=any(own.by_name[name].private for name in same))


def name_at(proxy: Presence, gateway: Gateway, settings: Settings) -> str:
    """Registers the upstream if the proxy has none at that address."""
    if not gateway.refusal and (named := at_proxy(gateway, proxy.port)):
        return named[0]
    # Whoever starts a proxy by hand chooses its upstreams. Another `wrap`'s choice was for that run alone.
    if not (gateway.url or proxy.background or getattr(settings, gateway.api) or gateway.api in settings.upstreams):
        return gateway.api
    upstream = upstream_of(gateway, settings)
    address = _address(upstream, gateway)
    same = [name for name, each in proxy.upstreams[gateway.api].items() if each == address]
    if same and (proxy.runs_with(settings) or not upstream.private):
        private = [name for name in same if name in settings.upstreams and settings.upstreams[name].private]
        return min(private or same, key=lambda name: name != gateway.api)
    try:
        return registered.register(settings.data, upstream)
    except OSError as error:
        raise CommandError(f"cannot write in {settings.data}: {error.strerror}") from None


def _address(upstream: UpstreamSettings, gateway: Gateway) -> str:
    try:
        return Upstreams(Settings(upstreams={"gateway": upstream})).addresses()[gateway.api]["gateway"]
    except SettingsError as error:
        raise CommandError(f"{gateway.origin}: {str(error).removeprefix('upstream `gateway`: ')}") from None
