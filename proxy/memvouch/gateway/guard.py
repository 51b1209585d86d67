"""Keeps web pages out. A page can reach loopback, by a form or a rebound name, but cannot forge Host or Origin."""

import ipaddress
import re
from collections.abc import Iterable, Mapping

from memvouch.gateway.errors import RefusalError

_AUTHORITY = re.compile(r"(?:[a-z][a-z0-9+.-]*://)?(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d*)?/?")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _hostname(authority: str) -> str:
    found = _AUTHORITY.fullmatch(authority.lower())
    return (found[1] or found[2]) if found else ""


class Guard:
    def __init__(self, allowed_hosts: Iterable[str]) -> None:
        self._allowed = {_hostname(host) or host.lower() for host in allowed_hosts} - {""}
        self._last_good: str | None = None

    def check(self, headers: Mapping[str, str], *, keyed: bool = False) -> None:
        """Where keys are needed any name may be used, since a page that rebinds one has no key."""
        host = headers.get("Host", "")
        if not keyed and host != self._last_good:
            if not (is_loopback(name := _hostname(host)) or name in self._allowed):
                raise RefusalError(
                    403, "foreign_host", "this Host is not served; list it in the `allowed_hosts` setting"
                )
            self._last_good = host
        if (origin := headers.get("Origin")) is None:
            return
        # Another port on this machine is another program's page.
        if origin.lower().partition("://")[2] != host.lower() and _hostname(origin) not in self._allowed:
            raise RefusalError(
                403, "foreign_origin", "this Origin is not served; list it in the `allowed_hosts` setting"
            )
