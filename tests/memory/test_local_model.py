"""A model on this machine: where it comes from, and what the proxy does until it is there or without it."""

import asyncio
import os
import shutil
import signal
import socket
import sys
import threading
from contextlib import asynccontextmanager

import aiohttp
import pytest
import trustme

from memvouch.memory.embedding import local
from tests.support.proxy import PATIENCE, Proxy, eventually

CAR, BY_MEANING, BY_WORDS = "We drive a 2016 Skoda Octavia.", "What car do we own?", "Which Skoda?"


async def probe(proxy):
    answer = await proxy.request("GET", "/readyz")
    return answer.status, answer.json.get("embeddings")


async def loaded(proxy):
    await eventually(lambda: proxy.memory.embeddings.state != "loading")
    return await probe(proxy)


@pytest.fixture
def serving(provider, tmp_path):
    """`memvouch serve` from the moment that it listens. It must then end cleanly on Ctrl-C."""

    @asynccontextmanager
    async def serve(*flags, **environment):
        command = [sys.executable, "-m", "memvouch", "serve", "--port", "0", "--data", str(tmp_path / "data"), *flags]
        command += ["--openai", f"{provider.url}/v1", "--anthropic", provider.url]
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
        process = await asyncio.create_subprocess_exec(*command, env=os.environ | environment, **pipes)
        try:
            async with asyncio.timeout(PATIENCE), aiohttp.ClientSession() as session:
                proxy = Proxy(session, provider, tmp_path / "data")
                proxy.url = (await process.stdout.readline()).decode().split()[-1]
                yield proxy
                process.send_signal(signal.SIGINT)
                _, log = await process.communicate()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        assert process.returncode == 0, log
        assert all(line.startswith(b"{") for line in log.splitlines()), log

    return serve


async def test_a_folder_may_hold_the_two_files_side_by_side(start_proxy, model_folder, tmp_path):
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(model_folder / name, tmp_path)
    proxy = await start_proxy(embeddings={"model": str(tmp_path)})
    await proxy.remember(CAR)

    assert await loaded(proxy) == (200, "ready")
    assert await proxy.recalled(BY_MEANING) == [CAR]


async def test_it_is_not_ready_while_a_model_on_disk_loads_but_answers_by_words(start_proxy, model_folder, monkeypatch):
    go_on, load = threading.Event(), local.LocalModel
    monkeypatch.setattr(local, "LocalModel", lambda *given: go_on.wait(PATIENCE) and load(*given))
    proxy = await start_proxy(embeddings={"model": str(model_folder)})
    await proxy.remember(CAR)

    assert await probe(proxy) == (503, None)
    assert (await proxy.request("GET", "/healthz")).status == 200
    assert (await proxy.api("/recall", {"query": BY_WORDS})).json["status"] == "ADMITTED"
    assert (await proxy.status())["pending"] == 1
    go_on.set()
    assert await loaded(proxy) == (200, "ready")
    assert await proxy.recalled(BY_MEANING) == [CAR]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (None, "folder does not exist"),
        (["tokenizer.json"], "must hold onnx/model_quantized.onnx"),
        (["tokenizer.json", "model_quantized.onnx"], "cannot be loaded"),
    ],
)
async def test_without_a_usable_model_it_says_why_and_goes_by_words(start_proxy, tmp_path, caplog, files, cause):
    folder = tmp_path / "model"
    for name in files or ():
        folder.mkdir(exist_ok=True)
        (folder / name).write_text("damaged")
    proxy = await start_proxy(embeddings={"model": str(folder)})
    await proxy.remember(CAR)

    assert await loaded(proxy) == (200, "off")
    assert await proxy.recalled(BY_WORDS) == [CAR]
    assert await eventually(lambda: [each for each in caplog.records if cause in each.fields["cause"]])


async def test_what_was_stored_without_a_model_is_embedded_when_one_comes(start_proxy, default_model):
    proxy = await start_proxy(embeddings={"model": ""})
    await proxy.chat(CAR)
    assert (await probe(proxy), await proxy.recalled(BY_MEANING)) == ((200, "off"), [])
    await proxy.stop()

    proxy = await start_proxy(model=default_model)

    assert await proxy.recalled(BY_MEANING) == [CAR]


async def test_offline_the_default_model_comes_from_the_hubs_cache(serving, model_folder):
    async with serving("--offline", HF_HUB_CACHE=str(model_folder.parents[2])) as proxy:
        await proxy.remember(CAR)

        assert await proxy.recalled(BY_MEANING) == [CAR]


async def test_ctrl_c_while_the_model_loads(serving, model_folder):
    async with serving("--offline", HF_HUB_CACHE=str(model_folder.parents[2])) as proxy:
        assert (await proxy.request("GET", "/healthz")).status == 200


async def test_the_download_is_given_the_ca_bundle(start_proxy, tmp_path, monkeypatch):
    trustme.CA().cert_pem.write_to_path(bundle := str(tmp_path / "ca.pem"))
    given, locate = {}, local.locate
    monkeypatch.setattr(local, "locate", lambda settings, **named: given.update(named) or locate(settings, **named))

    await loaded(await start_proxy(ca_bundle=bundle, embeddings={"model": str(tmp_path)}))

    assert given.get("ca_bundle") == bundle


async def test_nothing_waits_for_a_download_that_hangs(serving):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        async with serving(HF_ENDPOINT=f"http://127.0.0.1:{hub.getsockname()[1]}") as proxy:

            async def is_ready():
                return await probe(proxy) == (200, "loading")

            await eventually(is_ready)
            await proxy.remember(CAR)
            assert (await proxy.api("/recall", {"query": BY_WORDS})).json["status"] == "ADMITTED"
