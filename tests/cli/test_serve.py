import asyncio
import os
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support.conversations import Conversation
from tests.support.prompts import CHAT
from tests.support.proxy import PATIENCE, eventually


@pytest.fixture
def refusal(run, provider, tmp_path):
    """What `serve` says when it will not start."""

    async def serve(*flags, status=1, **environment):
        usual = ["--offline", "--port", 0, "--data", tmp_path / "data"]
        upstreams = ["--openai", f"{provider.url}/v1", "--anthropic", provider.url]
        result = await run("serve", *usual, *upstreams, *flags, **environment)
        assert (result.exit_code, result.stdout) == (status, "")
        assert status != 1 or (result.stderr.startswith("memvouch: ") and result.stderr.count("\n") == 1)
        return result.stderr

    return serve


@pytest.mark.parametrize("flags", [("--port", "eighty"), ("--prot", "1"), ("--workers",)])
async def test_a_flag_that_cannot_be_read(refusal, flags):
    assert flags[0] in await refusal(*flags, status=2)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--port", 65536), "--port"),
        (("--workers", 0), "--workers"),
        (("--config", "no-such.toml"), "no-such.toml"),
        (("--openai", "127.0.0.1:9/v1"), "upstream `openai`"),
        (("--database", "mysql://ines:oyster@127.0.0.1/yard"), "`database`"),
        (("--database", "sqlite:///:memory:"), "`database`"),
    ],
)
async def test_a_setting_that_cannot_be_used(refusal, flags, complaint):
    said = await refusal(*flags)
    assert complaint in said
    assert "oyster" not in said


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "yard.test", "127.0.0.1.yard.test"])
async def test_a_host_beyond_loopback_is_refused_before_any_bind(refusal, monkeypatch, tmp_path, host):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to bind"))
    assert "loopback" in await refusal("--host", host)
    assert not (tmp_path / "data").exists()


async def test_a_port_in_use(refusal, provider):
    port = urlsplit(provider.url).port
    assert f"127.0.0.1:{port}: Address already in use; --port" in await refusal("--port", port)


async def test_the_proxy_cannot_be_its_own_upstream(refusal, unused_tcp_port):
    itself = f"http://localhost:{unused_tcp_port}"
    assert "is this proxy itself" in await refusal("--port", unused_tcp_port, "--anthropic", itself)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("name", ["memvouch.db", "signing-key.pem"])
async def test_a_damaged_file_is_named_once(refusal, tmp_path, name, workers):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / name).write_text("Not what it should be. " * 50)
    assert name in await refusal("--workers", workers)


@pytest.fixture
def hangups():
    """The tests may be running under `nohup`, which a server would inherit."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


def is_free(url):
    try:
        socket.create_server(("127.0.0.1", urlsplit(url).port)).close()
    except OSError:
        return False
    return True


async def ended(proxy):
    """The exit status and the rest of the output, which closes only when every worker has gone too."""
    output, _ = await asyncio.wait_for(proxy._process.communicate(), PATIENCE)
    return proxy._process.returncode, " ".join(output.decode().split())


def workers_of(proxy):
    pid = proxy._process.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [int(child) for child in children if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes()]


@pytest.mark.parametrize(("workers", "stop"), [(1, signal.SIGINT), (2, signal.SIGTERM), (2, signal.SIGHUP)])
@pytest.mark.usefixtures("hangups")
async def test_from_start_to_a_clean_stop(spawn_proxy, tmp_path, workers, stop):
    (tmp_path / "tmp").mkdir()
    proxy = await spawn_proxy("--workers", str(workers), TMPDIR=str(tmp_path / "tmp"))
    await asyncio.gather(*(proxy.say(Conversation(CHAT), f"Crate {n} is full.") for n in range(12)))

    async def is_every_request_counted():
        metrics = (await proxy.request("GET", "/metrics")).raw.decode().splitlines()
        return sum(float(line.split()[-1]) for line in metrics if line.startswith("memvouch_requests_total")) == 12

    await eventually(is_every_request_counted)
    assert all(await asyncio.gather(*(is_every_request_counted() for _ in range(8))))
    proxy._process.send_signal(stop)
    status, greeting = await ended(proxy)
    assert status == 0
    assert f"OpenAI base URL {proxy.url}/v1" in greeting
    assert "several users must name each one" in greeting
    assert "they all share one memory" in greeting
    # The embedding model is not in this test's cache.
    lines = [line for line in proxy.log.splitlines() if "recall_by_words_only" not in line]
    assert all(line.startswith('{"time"') and '"level":"info"' in line for line in lines)
    assert is_free(proxy.url)
    assert list((tmp_path / "tmp").iterdir()) == []


async def test_workers_do_not_outlive_a_killed_supervisor(spawn_proxy, tmp_path):
    proxy = await spawn_proxy("--workers", "2", TMPDIR=str(tmp_path))
    proxy._process.kill()
    assert (await ended(proxy))[0] == -signal.SIGKILL
    assert is_free(proxy.url)


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="finds the workers in /proc")
async def test_when_one_worker_ends_all_do_and_the_status_says_so(spawn_proxy):
    proxy = await spawn_proxy("--workers", "2")
    first, _ = workers_of(proxy)
    os.kill(first, signal.SIGTERM)
    assert (await ended(proxy))[0] == 1
    assert proxy.log.endswith("memvouch: a worker ended unexpectedly\n")
