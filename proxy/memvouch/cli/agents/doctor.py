"""`memvouch doctor`: checks what `wrap` and the proxy depend on, and names each fix. It sends no key anywhere."""

import asyncio
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace
from multidict import CIMultiDict

from memvouch import __version__
from memvouch.cli import assembly, projects, receipts, stores
from memvouch.cli.agents import presence, proxies, routing, tools
from memvouch.cli.agents.presence import Presence
from memvouch.cli.agents.tools.base import Gateway
from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import printing, status
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.guard import is_loopback
from memvouch.gateway.upstreams import Upstream, Upstreams
from memvouch.memory.tokens import Tokenizer
from memvouch.receipts import key_files
from memvouch.receipts.signing import KeyFileError
from memvouch.settings import Api, Settings, SettingsError, UpstreamSettings, loading
from memvouch.store import StoreError

_ANSWER_SECONDS = 8
_LITTLE_SPACE = 200_000_000
_RESTART = "`memvouch stop`, and the next `memvouch wrap` starts a new one"


class Finding(Struct, frozen=True):
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None


def doctor(flags: Mapping[str, Any], *, as_json: bool) -> int:
    """Gives the exit status."""
    try:
        findings = asyncio.run(_examine(loading.load(flags, os.environ)))
    except SettingsError as error:
        findings = [Finding("settings", "failed", str(error), "correct that setting; the rest is checked then")]
    if as_json:
        printing.print_json(findings)
    for each in () if as_json else findings:
        print(f"{each.status:<9}{each.check:<12}{printing.line(each.detail)}")
        if each.fix:
            print(f"{'':<21}Fix: {printing.line(each.fix)}.")
    return int(any(each.status == "failed" for each in findings))


async def _examine(settings: Settings) -> list[Finding]:
    own = Upstreams(settings)
    assembly.check(settings, own)
    proxy = proxies.running(settings)
    health = proxies.health(proxy.url) if proxy else None
    # What is to be reached: by its name in a finding, and the setting that gives its address.
    targets: dict[str, tuple[str, str]] = {
        name: (str(each.base), f"the upstream `{name}`") for name, each in own.by_name.items()
    }
    for name, url in ("embeddings", settings.embeddings.base_url), ("review", settings.review.base_url):
        targets |= {f"{name} endpoint": (url, f"`{name}.base_url`")} if url else {}
    if settings.memory:
        targets["memory gateway"] = settings.memory, "`memory`"
    clients = list(_clients(settings, proxy, targets))
    reached = await asyncio.gather(*(_reach(settings, name, *target) for name, target in targets.items()))
    models = _models(settings, health or {})
    return [*_port(settings, proxy, health), await _store(settings, health or {}), *models, *reached, *clients]


def _port(settings: Settings, proxy: Presence | None, health: Mapping[str, str] | None) -> Iterator[Finding]:
    address = f"[{settings.host}]:{settings.port}" if ":" in settings.host else f"{settings.host}:{settings.port}"
    if proxy and not health:
        yield Finding("port", "failed", f"the proxy at {proxy.url} does not answer", _RESTART)
    elif proxy and proxy.version != __version__:
        yield Finding("port", "warning", f"the proxy at {proxy.url} is version {proxy.version}", _RESTART)
    elif proxy and proxy.background and not proxy.runs_with(settings):
        yield Finding("port", "warning", f"the proxy at {proxy.url} was started with other settings", _RESTART)
    elif proxy:
        yield Finding("port", "ok", f"the proxy is running at {proxy.url}, as process {proxy.pid}")
    elif proxies.is_free(settings.host, settings.port):
        yield Finding("port", "ok", f"no proxy is running; `memvouch wrap` or `memvouch serve` starts one at {address}")
    elif proxies.health(f"http://{address}"):
        fix = "give its --data and --database here and to `wrap`, which otherwise starts a second proxy"
        yield Finding("port", "warning", f"{address} is a memvouch that keeps another memory, or an older one", fix)
    else:
        fix = "`wrap` takes a free port by itself; for `serve`, give --port or set MEMVOUCH_PORT"
        yield Finding("port", "warning", f"another program has {address}", fix)
    if proxy and health and proxies.needs_key(proxy.url):
        yield Finding("port", "warning", f"under `wrap`, {proxies.NEEDS_KEY}", proxies.NEEDS_KEY_FIX)
    if not proxy and presence.find(settings.data, alive=False):
        fix = f"see {proxies.log_path(settings)}; the next `memvouch wrap` starts it again"
        yield Finding("port", "warning", "the last proxy was killed, or crashed", fix)


async def _store(settings: Settings, health: Mapping[str, str]) -> Finding:
    data = settings.data
    nearest, writable = _nearest_folder(Path(data))
    if not writable:
        return Finding(
            "store", "failed", f"{nearest} is not a folder that you can write to", "name another with --data"
        )
    try:
        stores.require_store(settings)
    except CommandError:
        place = stores.location(settings) if settings.database else data
        return Finding("store", "ok", f"none yet; the proxy makes one in {place}")
    except StoreError as error:
        return Finding("store", "failed", str(error), "start PostgreSQL, or correct `database`")
    try:
        async with receipts.opened(settings) as store:
            sources = sum(
                [await store.count(scope) for scope in await store.scopes(settings.tenant) if not scope.purged]
            )
        if assembly.key_path(settings).exists():
            key_files.signing_key(assembly.key_path(settings))
    except (KeyFileError, StoreError) as error:
        return Finding("store", "failed", str(error), "`memvouch restore` a backup, or name another folder with --data")
    if health.get("status") == "degraded":
        fix = f"free some disk space or correct the files' permissions; {proxies.log_path(settings)} has the cause"
        return Finding("store", "failed", "the proxy cannot write to it, so nothing is remembered or folded", fix)
    if (free := shutil.disk_usage(nearest).free) < _LITTLE_SPACE:
        return Finding("store", "warning", f"its disk has {free // 1_000_000} MB free", "free some space")
    return Finding("store", "ok", f"{printing.counted(sources, 'source')}, with its keys in {data}")


def _nearest_folder(path: Path) -> tuple[Path, bool]:
    """The path or the first above it that exists, and whether files can be made in it."""
    nearest = next(each for each in (path.absolute(), *path.absolute().parents) if os.access(each, os.F_OK))
    return nearest, nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _models(settings: Settings, health: Mapping[str, str]) -> Iterator[Finding]:
    model, state = settings.embeddings.model, status.availability(settings.embeddings)
    download = "start the proxy once without --offline"
    if settings.memory:
        yield Finding("model", "ok", "none is needed here, since the gateway searches")
    elif health.get("embeddings") == "failing":
        yield Finding("model", "failed", f"{model} is failing in the proxy", f"see {proxies.log_path(settings)}")
    elif state == "missing":
        fix = f"{download}, or set `embeddings.model` to a folder that holds it"
        yield Finding("model", "warning", f"{model} is not on this machine, so recall goes by words", fix)
    else:
        told = {"off": "none is set, so recall goes by words", "remote": f"{model}, at an endpoint"}
        yield Finding("model", "ok", told.get(state, f"{model} is on this machine"))
    if Tokenizer().load(settings.tokenizer_dir, offline=True):
        fix = f"{download}, or set `tokenizer_dir` to a folder that holds it"
        yield Finding("tokenizer", "warning", "its vocabulary is not on this machine, so counts are estimates", fix)
    else:
        yield Finding("tokenizer", "ok", "its vocabulary is on this machine")


async def _reach(settings: Settings, name: str, url: str, origin: str) -> Finding:
    client = Upstreams(replace(settings, upstreams={"target": UpstreamSettings(base_url=url)}))
    target: Upstream = client.by_name["target"]
    # A query may hold a key.
    base = target.base.with_query(None)
    if settings.offline and not is_loopback(base.host or ""):
        return Finding("upstream", "ok", f"{name}, {base}: not called, since we are offline")
    fix = f"correct {origin}, start that server, or set HTTPS_PROXY or `ca_bundle` if your network needs them"
    try:
        async with asyncio.timeout(_ANSWER_SECONDS):
            (await client.send(replace(target, name=name), "HEAD", base, CIMultiDict(), None)).close()
    except (RefusalError, TimeoutError) as error:
        cause = str(error).rpartition(": ")[2] or f"no answer within {_ANSWER_SECONDS} seconds"
        return Finding("upstream", "failed", f"{name}, {base}: {cause}", fix)
    finally:
        await client.close()
    return Finding("upstream", "ok", f"{name}, {base}: it answers")


def _clients(settings: Settings, proxy: Presence | None, targets: dict[str, tuple[str, str]]) -> Iterator[Finding]:
    """Adds each gateway to `targets`."""
    for name in (*filter(shutil.which, tools.KNOWN), "variables"):
        try:
            tool = tools.for_command([name], os.environ)
            routes = [_route(each, settings, proxy, targets) for each in tool.gateways.values()]
        except CommandError as error:
            problem, _, fix = str(error).partition("; ")
            yield Finding(name, "failed", problem, fix or "correct it there")
            continue
        for problem, _, fix in (each.partition("; ") for each in tool.warnings):
            yield Finding(name, "warning", problem, fix)
        if routes and not tool.warnings:
            yield Finding(name, "ok", "; ".join(routes) + "; no API key, so a subscription" * tool.subscription)
    with suppress(OSError):
        yield Finding("partition", "ok", f"{projects.partition_of(Path.cwd())} is this folder's")


def _route(gateway: Gateway, settings: Settings, proxy: Presence | None, targets: dict[str, tuple[str, str]]) -> str:
    routing.upstream_of(gateway, settings)
    if not gateway.url:
        return f"{gateway.api} requests go to the proxy's upstream"
    if routing.at_proxy(gateway, proxy.port if proxy else settings.port):
        wanted = gateway.versioned or gateway.api is Api.OPENAI
        if urlsplit(gateway.url).path.rstrip("/").endswith("/v1") != wanted:
            fix = "add /v1 to it" if wanted else "take the /v1 off it"
            raise CommandError(f"{gateway.origin} names the proxy wrongly; {fix}")
        if not proxy:
            raise CommandError(f"{gateway.origin} names the proxy, which is not running; run `memvouch serve`")
        return f"{gateway.origin} already names the proxy"
    if gateway.url not in (url for url, _ in targets.values()):
        targets[f"{gateway.api} gateway of {gateway.origin}"] = gateway.url, gateway.origin
    return f"{gateway.api} requests go on to {urlsplit(gateway.url).netloc}, as {gateway.origin} says"
