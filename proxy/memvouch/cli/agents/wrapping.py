"""`memvouch wrap`: runs one tool through the proxy, and says what that saved."""

import asyncio
import os
import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from msgspec import Struct
from msgspec.structs import replace

from memvouch import __version__
from memvouch.cli import projects
from memvouch.cli.agents import child, proxies, routing, tools
from memvouch.cli.agents.presence import Presence, with_paths
from memvouch.cli.agents.tools.base import Gateway, Tool, Wiring
from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import arguments, printing
from memvouch.settings import Api, Settings, loading
from memvouch.store import StoreError

# As a shell has them.
_NOT_RUNNABLE, _NOT_FOUND = 126, 127


class Asked(Struct, frozen=True):
    command: list[str]
    partition: str | None
    # Base URLs from the flags, by API.
    upstreams: dict[Api, str]
    mcp: bool
    config: str | None


def wrap(settings: Settings, asked: Asked) -> int:
    """Gives the tool's exit status, or minus the signal that ended it."""
    name = asked.command[0]
    if not (program := shutil.which(name)):
        exists = "/" in name and Path(name).exists()
        _say(f"{name}: {'not a program that can be run' if exists else 'command not found'}")
        return _NOT_RUNNABLE if exists else _NOT_FOUND
    tool = tools.for_command(asked.command, os.environ)
    settings = _from_anywhere(settings)
    gateways = {slot: _overridden(each, asked.upstreams) for slot, each in tool.gateways.items()}
    # Mistakes are found before a proxy is left running.
    named = asked.partition if asked.partition is None else arguments.partition(asked.partition)
    if named in (".", ".."):
        raise CommandError(f"a base URL cannot hold the partition {named!r}")
    for each in gateways.values():
        routing.upstream_of(each, settings)

    proxy, started = proxies.ensure(settings)
    in_url = (found[1] for each in gateways.values() if (found := routing.at_proxy(each, proxy.port)) and found[1])
    partition = named or next(in_url, "") or projects.partition_of(tool.directory)
    upstreams = {slot: routing.name_at(proxy, each, settings) for slot, each in gateways.items()}
    run, began = secrets.token_hex(6), time.time()

    def base(upstream: str) -> str:
        return f"{proxy.url}/r/{run}/u/{quote(upstream, safe='')}/p/{quote(partition, safe='')}"

    # What a private upstream's sources may be shown to depends on the model that will read the tool's answer.
    reader = set(upstreams.values())
    mcp = base(reader.pop()) if len(reader) == 1 else f"{proxy.url}/p/{quote(partition, safe='')}"
    _greet(settings, proxy, partition, tool, started=started)
    if proxies.needs_key(proxy.url):
        _say(f"{proxies.NEEDS_KEY}; {proxies.NEEDS_KEY_FIX}")
        asked = replace(asked, mcp=False)
    if asked.mcp and tool.takes_mcp:
        proxies.warm_mcp(proxy.url)
    with tempfile.TemporaryDirectory(prefix="memvouch-wrap-") as scratch:
        bases = {slot: base(upstream) for slot, upstream in upstreams.items()}
        words, variables = tool.launch(Wiring(bases, f"{mcp}/mcp" if asked.mcp else "", Path(scratch)))
        environment = {**os.environ, **_shared(settings, asked, partition), **_past_http_proxy(proxy), **variables}
        try:
            with child.signals_held() as blocked, proxies.kept_alive(settings, proxy):
                status = child.run(program, [name, *words], environment, blocked)
        except OSError as error:
            _say(f"{name}: {error.strerror}")
            return _NOT_RUNNABLE
    with suppress(KeyboardInterrupt):
        _say(_summary(settings, proxy, tool, run, began))
    return status


def _from_anywhere(settings: Settings) -> Settings:
    """The proxy, and the commands that the tool runs, have other working directories."""
    return with_paths(settings, Path.absolute)


def _overridden(gateway: Gateway, upstreams: Mapping[Api, str]) -> Gateway:
    if gateway.api in upstreams and not gateway.apart:
        return Gateway(gateway.api, upstreams[gateway.api], f"--{gateway.api}")
    return gateway


def _shared(settings: Settings, asked: Asked, partition: str) -> dict[str, str]:
    """So that `memvouch recall`, run by the tool, sees what the tool's requests do."""
    config = asked.config or os.environ.get("MEMVOUCH_CONFIG")
    values = {"PARTITION": partition, "DATA": settings.data, "DATABASE": settings.database}
    values["CONFIG"] = str(loading.expanded(config, "config").absolute()) if config else ""
    return {f"MEMVOUCH_{name}": value for name, value in values.items() if value}


def _past_http_proxy(proxy: Presence) -> dict[str, str]:
    """An office's HTTP proxy cannot reach this machine's loopback."""
    if not any(
        os.environ.get(spelt(f"{kind}_proxy")) for kind in ("http", "https", "all") for spelt in (str, str.upper)
    ):
        return {}
    host, changes = urlsplit(proxy.url).hostname or "", {}
    for name in "no_proxy", "NO_PROXY":
        listed = os.environ.get(name) or os.environ.get(name.swapcase(), "")
        known = {"*", host}.intersection(listed.replace(",", " ").split())
        changes[name] = listed if known else f"{listed},{host}".lstrip(",")
    return changes


def _greet(settings: Settings, proxy: Presence, partition: str, tool: Tool, *, started: bool) -> None:
    where = f"{'started the proxy' if started else 'using the proxy'} at {proxy.url}"
    if started and settings.port not in (0, proxy.port) and not proxies.is_free(settings.host, settings.port):
        where += f" (another program has port {settings.port})"
    _say(f"{where}, partition {partition}")
    if proxy.background and not (proxy.runs_with(settings) and proxy.version == __version__):
        _say("that proxy has other settings, or is another version; after `memvouch stop` a new one starts")
    for warning in tool.warnings:
        _say(warning)


def _summary(settings: Settings, proxy: Presence, tool: Tool, run: str, began: float) -> str:
    from memvouch.cli.agents import saving

    try:
        receipts = asyncio.run(saving.receipts_of(settings, run, began))
    except (CommandError, StoreError) as error:
        return f"the saving is not known: {error}"
    if (proxies.health(proxy.url) or {}).get("status") == "degraded":
        return "the saving is not known, since the proxy cannot write to its store; `memvouch doctor` says more"
    if not receipts:
        return "no traffic came through the proxy; if there should have been some, `memvouch doctor` says why"
    return saving.line(receipts, subscription=tool.subscription)


def _say(text: str) -> None:
    with suppress(OSError):  # The terminal may be gone.
        print(f"memvouch: {printing.line(text)}", file=sys.stderr, flush=True)
