"""TLS, ended here or by a proxy in front that the operator trusts."""

import ipaddress
import ssl
from collections.abc import Iterable

from aiohttp import web

from memvouch.gateway.errors import RefusalError
from memvouch.gateway.guard import is_loopback
from memvouch.settings import SettingsError, TlsSettings

FORWARDING_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")


def server_context(settings: TlsSettings) -> ssl.SSLContext | None:
    if not (settings.certificate or settings.key):
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # Without a password OpenSSL would ask the terminal for one.
        context.load_cert_chain(settings.certificate, settings.key or None, password="")
    except OSError as error:
        cause = "they are not a PEM certificate and its unencrypted key" if isinstance(error, ssl.SSLError) else None
        raise SettingsError(f"`tls.certificate` and `tls.key` cannot be used: {cause or error.strerror}") from None
    return context


def is_from_this_machine(request: web.BaseRequest) -> bool:
    """Not merely handed on by a proxy that runs here."""
    is_direct = not any(name in request.headers for name in FORWARDING_HEADERS)
    try:
        return is_direct and is_loopback(request.remote or "") and is_loopback(request.url.host or "")
    except ValueError:  # Its Host is no host.
        return False


class TrustedProxies:
    """Where some are named, nothing is served that did not come over TLS."""

    def __init__(self, networks: Iterable[str]) -> None:
        try:
            self._networks = [ipaddress.ip_network(each.strip(), strict=False) for each in networks]
        except ValueError as error:
            raise SettingsError(f"`tls.trusted_proxies`: {error}") from None

    def check(self, request: web.BaseRequest) -> None:
        if not self._networks or request.secure or is_from_this_machine(request):
            return
        peer = ipaddress.ip_address(request.remote or "::")
        peer = getattr(peer, "ipv4_mapped", None) or peer
        if not any(peer in network for network in self._networks):
            raise RefusalError(403, "tls_required", "this gateway is served only through its TLS proxy")
        # The last value is the nearest proxy's. Those before it may be the client's own.
        if ",".join(request.headers.getall("X-Forwarded-Proto", [])).rpartition(",")[2].strip().lower() != "https":
            raise RefusalError(403, "tls_required", "use https; the proxy in front must send X-Forwarded-Proto")
