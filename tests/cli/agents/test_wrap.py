"""`wrap`, `stop` and `doctor`, with a real proxy and a small program in the agent's place."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

import memvouch
from memvouch.cli.agents import presence, proxies, routing, saving, wrapping
from memvouch.cli.agents.tools.base import Gateway
from memvouch.cli.errors import CommandError
from memvouch.cli.projects import partition_of
from memvouch.gateway import registered
from memvouch.gateway.upstreams import Upstreams
from memvouch.settings import Api, Settings, UpstreamSettings, loading
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT
from tests.support.provider import Provider
from tests.support.proxy import PATIENCE, eventually

# Sends each line of its input as a request, and prints the answer's state.
CLIENT = """
import json, os, sys, urllib.request
print(os.environ["MEMVOUCH_PARTITION"], flush=True)
for line in sys.stdin:
    body = json.dumps({"model": "gpt-4o", "messages": [{"role": "user", "content": line}]}).encode()
    url, headers = os.environ["OPENAI_BASE_URL"] + "/chat/completions", {"Authorization": "Bearer key"}
    print(urllib.request.urlopen(urllib.request.Request(url, body, headers)).headers["x-memvouch-state"], flush=True)
sys.exit(5)
"""


class Wrapped:
    async def start(self, folder, *flags, **environment):
        command = [sys.executable, "-m", "memvouch", "wrap", "--offline", *map(str, flags), "--", sys.executable]
        environment = {**os.environ, "PYTHONPATH": str(Path(memvouch.__file__).parents[1]), **environment}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        self._process = await asyncio.create_subprocess_exec(
            *command, "-c", CLIENT, cwd=folder, env=environment, **pipes
        )
        self.partition = await self._line()
        return self

    async def _line(self):
        return (await asyncio.wait_for(self._process.stdout.readline(), 3 * PATIENCE)).decode().strip()

    async def say(self, text):
        self._process.stdin.write(f"{text}\n".encode())
        return await self._line()

    async def end(self):
        self._process.stdin.close()
        said = (await self._process.stderr.read()).decode()
        assert await self._process.wait() == 5, said
        return said


@pytest.fixture
def settings(tmp_path):
    made = Settings(data=str(tmp_path / "data"))
    yield made
    for each in presence.find(made.data):
        if each.pid != os.getpid():
            os.kill(each.pid, signal.SIGKILL)


def crash(settings, port):
    """Leaves the file of a proxy that was killed, with this process's pid in it."""
    with presence.announced(settings, f"http://127.0.0.1:{port}", {}):
        path = presence.find(settings.data)[0].path(settings.data)
        content = path.read_bytes()
    path.write_bytes(content)


async def test_two_runs_share_one_proxy_that_survives_them_and_a_crash(settings, provider, tmp_path, run):
    (project := tmp_path / "shop").mkdir()
    usual = {"MEMVOUCH_OPENAI": f"{provider.url}/v1", "MEMVOUCH_ANTHROPIC": provider.url}
    # Another program has the port, and a proxy that died there left a file that names a living process.
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        (tmp_path / "data").mkdir()
        crash(settings, port)

        async with Provider().running() as gateway:
            flags = "--data", "../data", "--port", port
            first, second = await asyncio.gather(
                Wrapped().start(project, *flags, **usual),
                Wrapped().start(project, *flags, **usual, OPENAI_BASE_URL=f"{gateway.url}/office/v1"),
            )
            [proxy] = presence.find(settings.data)
            await first.say("The kiln fires on Tuesdays.")
            os.kill(proxy.pid, signal.SIGKILL)
            [revived] = await eventually(lambda: [each for each in presence.find(settings.data) if each != proxy])
            await second.say("Hello.")
            assert await second.say("When does the kiln fire?") == "injected"
            said = await asyncio.gather(first.end(), second.end())

    assert first.partition == second.partition == partition_of(project)
    assert (revived.url, len(provider.requests), gateway.last.path) == (proxy.url, 1, "/office/v1/chat/completions")
    assert "".join(said).count(f"started the proxy at {proxy.url} (another program has port {port})") == 1
    assert [text.splitlines()[1].split(",")[0] for text in said] == ["memvouch: 1 request", "memvouch: 2 requests"]
    assert " recalled; $0.0" in said[1]
    assert list(project.iterdir()) == []
    assert revived.is_alive(settings.data)

    assert (await run("stop", "--data", settings.data)).stdout == f"Stopped the proxy at {proxy.url}.\n"
    assert presence.find(settings.data) == presence.find(settings.data, alive=False) == []
    assert proxies.is_free("127.0.0.1", proxy.port)
    assert "No proxy is running" in (await run("stop", "--data", settings.data)).stdout


async def test_a_proxy_that_was_started_by_hand_is_used_with_its_own_upstream(spawn_proxy, provider, tmp_path, run):
    proxy = await spawn_proxy()
    settings = Settings(data=str(proxy.data))

    idle = await Wrapped().start(tmp_path, "--data", proxy.data, "--partition", "ana/東京")
    said = await idle.end()

    assert f"using the proxy at {proxy.url}, partition ana/東京\nmemvouch: no traffic came" in said
    assert routing.name_at(proxies.running(settings), Gateway(Api.OPENAI), settings) == "openai"
    assert proxy.url in (await run("doctor", "--offline", "--data", proxy.data)).stdout


def test_a_crashed_proxys_port_is_taken_again_only_with_the_same_upstreams(settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    Path(settings.data).mkdir()
    office = replace(settings, openai="https://office.example/v1", port=0)
    crash(office, port)

    assert (proxies.port_for(office), proxies.port_for(replace(settings, port=port))) == (port, 0)


def presence_of(settings, *, background=True):
    Path(settings.data).mkdir(exist_ok=True)
    with presence.announced(settings, "http://127.0.0.1:9", Upstreams(settings).addresses(), background=background):
        return presence.find(settings.data)[0]


def test_a_gateway_takes_the_name_that_the_proxy_has_for_it_or_is_registered(settings):
    local = UpstreamSettings(base_url="http://127.0.0.1:7/v1", private=True)
    settings = replace(settings, upstreams={"local": local})
    proxy = presence_of(replace(settings, openai="https://other.example/v1"))

    def name(url, at=proxy):
        return routing.name_at(at, Gateway(Api.OPENAI, url, "OPENAI_BASE_URL"), settings)

    assert name("http://127.0.0.1:7/v1/") == "local"
    assert name("https://OTHER.example:443/v1") == "openai"
    assert (name("http://localhost:9/v1"), name("http://127.0.0.1:9/u/local/p/x/v1")) == ("openai", "local")
    # Another run's default is not this one's.
    assert registered.look_up(settings.data, name("")).base_url == "https://api.openai.com/v1"
    assert registered.look_up(settings.data, name(local.base_url, presence_of(replace(settings, upstreams={})))).private
    for wrong in "office.example/v1", "https://ana:secret@office.example", "http://[::1":
        with pytest.raises(CommandError, match=r"^OPENAI_BASE_URL: the base URL must") as refusal:
            name(wrong)
        assert "secret" not in str(refusal.value)


async def test_a_request_cannot_name_an_address_nor_use_a_file_that_was_altered(proxy, provider):
    name = registered.register(str(proxy.data), UpstreamSettings(base_url=f"{provider.url}/a/v1"))
    path = proxy.data / f"upstream-{name}.json"
    path.write_text(path.read_text().replace("/a/", "/b/"))

    for sent in name, provider.url.removeprefix("http://"), provider.url.replace("/", "%2F"), f"..%2Fdata%2F{name}":
        assert (await proxy.send(Conversation(CHAT).user("Hello."), prefix=f"/u/{sent}")).status == 404
    assert provider.requests == []


def receipt(original, forwarded, status=200, cost=None):
    tokens = {"original": original, "forwarded": forwarded, "recalled": 0}
    return {"status": status, "tokens": tokens, "cost": cost and dict(zip(("spent", "baseline"), cost, strict=True))}


def test_the_exit_line_leaves_out_what_failed_and_shows_a_subscription_no_money():
    run = [receipt(9000, 3000, cost=("1.5", "4")), receipt(1000, 1000), receipt(9000, 10, status=429)]
    tokens = "3 requests (1 failed), 6,000 of 10,000 input tokens saved (60%)"
    money = "; $1.50 spent, about $4.00 without memvouch (for the 1 with a price)"

    assert (saving.line(run, subscription=True), saving.line(run, subscription=False)) == (tokens, tokens + money)
    assert saving.line([receipt(None, None, None)], subscription=False).startswith("1 request (1 failed);")


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["no-such-agent"], 127, "command not found"),
        ([__file__], 126, "not a program"),
        (["--openai", "ftp://office.example", "true"], 1, "--openai: the base URL must"),
        (["--partition", "..", "true"], 1, "cannot hold"),
    ],
    ids=range(4),
)
async def test_a_mistake_is_found_before_a_proxy_is_started(run, settings, words, status, said):
    result = await run("wrap", "--data", settings.data, *words)

    assert (result.exit_code, said in result.stderr, os.access(settings.data, os.F_OK)) == (status, True, False)


@pytest.fixture
def examined(run, provider, tmp_path):
    """What `doctor` finds, with the mock for both upstreams and no agent installed."""

    async def findings(**environment):
        usual = {"MEMVOUCH_OPENAI": f"{provider.url}/v1", "MEMVOUCH_ANTHROPIC": provider.url, "MEMVOUCH_PORT": "0"}
        place = {"HOME": str(tmp_path), "PATH": str(tmp_path), "MEMVOUCH_DATA": str(tmp_path / "data")}
        result = await run("doctor", "--json", "--offline", **usual | place | environment)
        found = json.loads(result.stdout)
        assert result.exit_code == any(each["status"] == "failed" for each in found)
        return found

    return findings


async def test_doctor_names_each_fault_and_its_fix(examined, provider, tmp_path):
    async def findings(**environment):
        found = [each for each in await examined(**environment) if each["status"] != "ok"]
        assert all(each["fix"] for each in found)
        return {each["check"]: f"{each['detail']} {each['fix']}" for each in found}

    found = await findings(OPENAI_API_KEY="secret")
    assert (set(found), list(tmp_path.iterdir())) == ({"model"}, [])
    assert [seen.method for seen in provider.requests if "secret" not in str(seen.headers)] == ["HEAD", "HEAD"]

    for name, content in ("data/memvouch.db", "not a database " * 99), (".codex/config.toml", "=="), ("codex", ""):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    (tmp_path / "codex").chmod(0o700)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{closed.getsockname()[1]}"
        port = provider.url.rpartition(":")[2]
        found = await findings(MEMVOUCH_PORT=port, MEMVOUCH_ANTHROPIC=dead, OPENAI_BASE_URL=provider.url)

    expected = {"port": "another program", "store": "restore", "upstream": "refused", "codex": "config.toml"}
    assert [check for check, words in (expected | {"variables": "add /v1"}).items() if words not in found[check]] == []
    assert set(await findings(MEMVOUCH_PORT="many")) == {"settings"}


async def test_the_verbs_take_the_projects_partition_from_a_flag_or_the_variable(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    place, own = {"MEMVOUCH_DATA": str(tmp_path / "data"), "MEMVOUCH_OFFLINE": "1"}, partition_of(tmp_path)
    await run("remember", "--project", "The kiln fires on Tuesdays.", **place)
    await run("remember", "The van is blue.", **place)
    wrapped = place | {"MEMVOUCH_PARTITION": own}

    async def names(*flags, **environment):
        listed = json.loads((await run("status", "--json", *flags, **environment)).stdout)["partitions"]
        return {each["name"] for each in listed}

    assert "Tuesdays" in (await run("recall", "When does the kiln fire?", **wrapped)).stdout
    assert "blue" in (await run("recall", "--partition", "default", "What colour is the van?", **wrapped)).stdout
    assert (await names(**place), await names(**wrapped)) == ({own, "default"}, {own})
    assert "'x'" in (await run("review", "--partition", "x", "list", **wrapped)).stderr
    assert (await run("review", "--project", "list", "--partition", "x", **place)).exit_code == 2
    # An inherited variable never says what is to be erased whole.
    assert (await run("purge", "--confirm", own, **wrapped)).exit_code == 1
    assert (await run("purge", "--project", "--confirm", own, **place)).exit_code == 0


def test_a_proxy_with_remote_memory_is_not_taken_for_one_without(settings):
    Path(settings.data).mkdir()
    remote = replace(settings, memory="http://127.0.0.1:1")
    with presence.announced(remote, "http://127.0.0.1:2", {}):
        assert (bool(proxies.running(remote)), proxies.running(settings)) == (True, None)


def test_the_files_that_a_relative_config_names_are_found_from_another_folder(tmp_path, monkeypatch):
    (tmp_path / "own.toml").write_text('ca_bundle = "ca.pem"\n[tls]\ncertificate = "cert.pem"\nkey = "key.pem"')
    monkeypatch.chdir(tmp_path)

    given = wrapping._from_anywhere(loading.load({"config": "own.toml"}, {}))

    named = given.ca_bundle, given.tls.certificate, given.tls.key
    assert named == tuple(str(tmp_path / name) for name in ("ca.pem", "cert.pem", "key.pem"))


@pytest.mark.parametrize(
    ("model", "base_url", "expected"),
    [("/own/model", "", "/own/MODEL"), ("owner/model", "", "owner/model"), ("/model", "http://127.0.0.1:1", "/model")],
    ids=["a folder", "a name on the Hub", "a name at an endpoint"],
)
def test_a_models_folder_is_respelt_with_the_other_paths(settings, model, base_url, expected):
    given = replace(settings, embeddings=replace(settings.embeddings, model=model, base_url=base_url))

    assert presence.with_paths(given, lambda path: path.with_name(path.name.upper())).embeddings.model == expected


def test_a_proxy_is_known_by_its_files_however_their_paths_are_spelt(settings, tmp_path, monkeypatch):
    for name in "data", "shop", "studio":
        (tmp_path / name).mkdir()
    own = 'database = "sqlite:///own.db"\ntokenizer_dir = "words"\n[embeddings]\nmodel = "./model"'
    (tmp_path / "shop/own.toml").write_text(own)

    def loaded(**flags):
        return loading.load({"data": settings.data, **flags}, {})

    monkeypatch.chdir(tmp_path / "shop")
    proxy = presence_of(loaded(config="own.toml"))
    monkeypatch.chdir(tmp_path / "studio")
    same = loaded(config="../shop/own.toml")

    for each in same, wrapping._from_anywhere(same):
        assert (proxy.serves(each), proxy.runs_with(each)) == (True, True)
    assert not proxy.serves(loaded(database="sqlite:///own.db"))
    assert not proxy.runs_with(replace(same, tokenizer_dir="words"))


@pytest.mark.parametrize(
    ("written", "named"),
    [
        ('[tls]\ncertificate = "absent.pem"', "`tls.certificate`"),
        ('memory = "http://127.0.0.1:1"\nrequire_keys = true', "`require_keys`"),
        ('[embeddings]\nbase_url = "http://127.0.0.1:1/v1"', "`embeddings.model`"),
        ('[embeddings]\nbase_url = "127.0.0.1:1"\nmodel = "own"', "`embeddings.base_url`"),
    ],
    ids=range(4),
)
async def test_doctor_and_serve_refuse_the_same_settings(examined, run, provider, tmp_path, written, named):
    (config := tmp_path / "own.toml").write_text(written)
    flags = "--offline", "--port", 0, "--data", tmp_path / "data", "--openai", provider.url, "--anthropic", provider.url

    [finding] = await examined(MEMVOUCH_CONFIG=str(config))
    served = await run("serve", *flags, "--config", config, "--workers", 2)

    assert (finding["check"], finding["status"], named in finding["detail"]) == ("settings", "failed", True)
    assert served.stderr == f"memvouch: {finding['detail']}\n"


async def test_doctor_looks_for_memory_where_the_settings_keep_it(examined, tmp_path):
    async def faults(**environment):
        return [(each["check"], each["detail"]) for each in await examined(**environment) if each["status"] != "ok"]

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{closed.getsockname()[1]}"
        in_postgres = dict(await faults(MEMVOUCH_DATABASE=f"postgresql://ana:oyster@{dead}/yard"))
        [(check, at_gateway)] = await faults(MEMVOUCH_MEMORY=f"http://{dead}")
    elsewhere = await examined(MEMVOUCH_DATABASE=f"sqlite:///{tmp_path}/other/own.db")

    assert (dead in in_postgres["store"], "oyster" in in_postgres["store"]) == (True, False)
    assert (check, dead in at_gateway) == ("upstream", True)
    assert f"none yet; the proxy makes one in {tmp_path}/other/own.db" in [each["detail"] for each in elsewhere]


def test_a_proxy_whose_start_is_interrupted_is_not_left_running(settings, provider, monkeypatch):
    started = []

    def interrupt(*_):
        raise KeyboardInterrupt

    def start(*arguments, start=subprocess.Popen, **options):
        monkeypatch.setattr(presence, "find", interrupt)
        started.append(start(*arguments, **options))
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", start)
    with pytest.raises(KeyboardInterrupt):
        proxies.ensure(replace(settings, port=0, offline=True, openai=provider.url, anthropic=provider.url))
    monkeypatch.undo()

    assert started[0].wait(PATIENCE) in (0, -signal.SIGTERM)
