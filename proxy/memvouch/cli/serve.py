"""`memvouch serve`: listens, says how to connect, and runs until it is told to stop."""

import asyncio
import errno
import gc
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import ExitStack, asynccontextmanager, suppress
from multiprocessing.connection import wait
from typing import Any

from memvouch import __version__
from memvouch.cli import assembly, signals, stores
from memvouch.cli.agents import presence
from memvouch.cli.errors import CommandError
from memvouch.gateway import telemetry, tls
from memvouch.gateway.guard import is_loopback
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory import heap, loaders
from memvouch.memory.tokens import Tokenizer
from memvouch.receipts import prices
from memvouch.settings import Settings, SettingsError
from memvouch.store.sql.keys import KeyTables

_NEW_OBJECTS_A_COLLECTION, _SWITCH_SECONDS = 20_000, 0.0005
# macOS gives no hard limit on open files, and may refuse a soft one above its OPEN_MAX.
_OPEN_MAX = 10_240
_GREETING = """\
memvouch {version} is listening on {url}
  OpenAI base URL     {url}/v1
  Anthropic base URL  {url}
  Console             {url}/console
  Memory is kept in   {database}
An application with several users must name each one (the X-Memvouch-Partition header,
or the request's user field). Otherwise they all share one memory."""


_IN_THE_CLEAR = "Keys and prompts cross the network unencrypted. Set `tls.certificate` or `tls.trusted_proxies`."


def serve(settings: Settings, *, background: bool = False) -> None:
    keyed = not is_loopback(settings.host) and asyncio.run(_has_keys(settings))
    with listen(settings.host, settings.port, keyed=keyed) as listener, ExitStack() as held:
        _serve(settings, listener, held, background=background)


async def _has_keys(settings: Settings) -> bool:
    if settings.oauth.issuer:
        return True
    try:
        stores.require_store(settings)
    except CommandError:
        return False
    async with stores.opened(settings) as store:
        return await KeyTables(store.sql, 0).holds_keys()


def _serve(settings: Settings, listener: socket.socket, held: ExitStack, *, background: bool) -> None:
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    url = f"{'https' if tls.server_context(settings.tls) else 'http'}://{host}:{listener.getsockname()[1]}"
    upstreams = Upstreams(settings)
    assembly.check(settings, upstreams)
    for upstream in upstreams.by_name.values():
        if is_loopback(upstream.base.host or "") and upstream.base.port == listener.getsockname()[1]:
            raise SettingsError(f"upstream `{upstream.name}` is this proxy itself")

    def greet() -> None:
        held.enter_context(presence.announced(settings, url, upstreams.addresses(), background=background))
        print(_GREETING.format(version=__version__, url=url, database=stores.location(settings)), flush=True)
        if not (is_loopback(settings.host) or settings.tls.certificate or settings.tls.trusted_proxies):
            print(_IN_THE_CLEAR, flush=True)

    # Whatever would stop each worker is found once, here, and before any download begins.
    asyncio.run(assembly.open_store(settings).close())
    assembly.open_signer(settings)
    if settings.workers == 1:
        work(settings, listener, greet, upstreams)
    else:
        _supervise(settings, listener, greet)


def listen(host: str, port: int, *, keyed: bool = False) -> socket.socket:
    if not (keyed or is_loopback(host)):
        raise SettingsError(
            f"`host` must be a loopback address, not {host}, until `memvouch keys create` has made a key: "
            "whoever reaches the port could read the memory"
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        hint = "; --port picks another" if error.errno == errno.EADDRINUSE else ""
        raise SettingsError(f"cannot listen on {host}:{port}: {cause}{hint}") from None


def work(
    settings: Settings,
    listener: socket.socket,
    on_ready: Callable[[], None] | None = None,
    upstreams: Upstreams | None = None,
) -> None:
    async def until_stopped() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        with suppress(NotImplementedError):  # On Windows, Ctrl-C cancels this task instead.
            for number in _stop_signals():
                loop.add_signal_handler(number, stop.set)
            if parent := multiprocessing.parent_process():
                loop.add_reader(parent.sentinel, stop.set)
        async with _serving(settings, listener, upstreams or Upstreams(settings)):
            if on_ready:
                on_ready()
            await stop.wait()
            with suppress(NotImplementedError):
                # Whoever presses Ctrl-C again will not wait for the open streams.
                loop.add_signal_handler(signal.SIGINT, os._exit, 130)
            if parent := multiprocessing.parent_process():
                # A dead parent's pipe stays readable, and would keep the loop spinning while answers finish.
                loop.remove_reader(parent.sentinel)

    telemetry.log_to_stderr()
    _allow_more_open_files()
    heap.share_between_threads()
    # With many requests under way, the usual 700 would have each one's objects searched again and again.
    gc.set_threshold(_NEW_OBJECTS_A_COLLECTION)
    # Beside a busy thread, the event loop waits this long after each of its system calls. The usual is 5 ms.
    sys.setswitchinterval(_SWITCH_SECONDS)
    run(until_stopped())


@asynccontextmanager
async def _serving(settings: Settings, listener: socket.socket, upstreams: Upstreams) -> AsyncIterator[None]:
    """Loading holds the GIL, so it goes by need: the socket, the prices that each receipt waits for, the models."""
    priced, tokenizer = threading.Event(), Tokenizer()

    def load_prices() -> None:
        try:
            with heap.lasting():
                prices.load()
        finally:
            priced.set()

    tokenizer.load_in_background(
        settings.tokenizer_dir, offline=settings.offline, ca_bundle=settings.ca_bundle, after=priced
    )
    embeddings = None if settings.memory else assembly.open_embeddings(settings, upstreams, after=priced)
    async with assembly.serving(settings, listener, tokenizer, embeddings, upstreams):
        loaders.start(load_prices)
        yield


def _stop_signals() -> set[signal.Signals]:
    return {signal.SIGINT, signal.SIGTERM, *signals.endings()}


def _allow_more_open_files() -> None:
    """A request under way holds two sockets, and the usual soft limit is 1,024 files, or 256 on macOS."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = max(soft, _OPEN_MAX) if hard == resource.RLIM_INFINITY else hard
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def run(main: Coroutine[Any, Any, None]) -> None:
    if sys.platform == "win32":
        asyncio.run(main)
    else:
        import uvloop

        uvloop.run(main)


def _work_as_process(settings: Settings, listener: socket.socket) -> None:
    signals.end_at_ctrl_c()
    signals.release_ctrl_c()
    with loaders.abandoned_at_exit():
        work(settings, listener)
        # The event loop has put Python's handler back.
        signals.end_at_ctrl_c()


def _supervise(settings: Settings, listener: socket.socket, on_started: Callable[[], None]) -> None:
    """Runs the workers on one socket. If one ends, all do, and whatever started memvouch can start it again."""
    context = multiprocessing.get_context("spawn")
    workers = [context.Process(target=_work_as_process, args=(settings, listener)) for _ in range(settings.workers)]
    asked_to_stop, ask = context.Pipe(duplex=False)
    # A handler that raised would cut short the start of the workers, or the wait for their last answers.
    for number in _stop_signals():
        signal.signal(number, lambda *_: ask.send_bytes(b""))
    with tempfile.TemporaryDirectory(prefix="memvouch-metrics-") as metrics:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
        with signals.ctrl_c_held():
            for worker in workers:
                worker.start()
        # Left open here, it would queue connections that no worker is going to take.
        listener.close()
        try:
            on_started()
            wait([asked_to_stop, *(worker.sentinel for worker in workers)])
        finally:
            for worker in workers:
                worker.terminate()
            for worker in workers:
                worker.join()
    if not asked_to_stop.poll():
        raise CommandError("a worker ended unexpectedly")
