"""`keys`, `tenants` and `credentials`, beside a running server."""

import asyncio
import codecs
import json
import os
import signal
import socket

import pytest

from tests.support.commands import memvouch
from tests.support.conversations import Conversation
from tests.support.keys import HOSTED, id_of, in_providers_place
from tests.support.prompts import CHAT
from tests.support.proxy import eventually
from tests.support.replies import Reply


@pytest.fixture
def command(proxy):
    def run(*words, typed=None):
        return memvouch(*words, stdin=typed, MEMVOUCH_DATA=str(proxy.data), MEMVOUCH_OPENAI=f"{proxy.provider.url}/v1")

    return run


async def test_a_keys_life(proxy, command):
    made = await command("keys", "create", "ci", "--tenant", "North", "--scope", "memory:read,memory:write")
    key = made.stdout.strip()
    who = (await proxy.api("/whoami", key=key)).json
    await command("keys", "limit", id_of(key), "--tokens-per-day", "5000")
    await command("tenants", "limit", "north", "--megabytes", "20")
    listed, tenants = await command("keys"), await command("tenants", "--json")
    revoked = await command("keys", "revoke", key)

    assert "every request" in made.stderr
    assert (who["tenant"], who["partition"], who["scopes"]) == ("north", "ci", ["memory:read", "memory:write"])
    assert "5,000 tokens per day" in listed.stdout
    assert key not in listed.output + revoked.output
    assert {each["name"]: each["limits"]["megabytes"] for each in json.loads(tenants.stdout)["items"]}["north"] == 20
    assert (await proxy.api("/whoami", key=key)).status == 401


async def test_what_cannot_be_done_is_said_in_a_line(command):
    refused = {
        ("keys", "create", "ci", "--scope", "root"): "the scopes are",
        ("keys", "create", "ci", "--scope", "memory:partition", "--partition", "yard"): "cannot be held",
        ("keys", "create", "ci", "--expires", "2001-01-01"): "expired already",
        ("keys", "create", "ci", "--tenant", "a/b"): "a tenant's name",
        ("keys", "create", ""): "cannot have these terms",
        ("keys", "revoke", "key_0"): "no such key",
        ("credentials", "set", "gemini"): "no upstream",
        ("credentials", "set", "openai"): "8 to 4,096",
        ("credentials", "remove", "openai"): "no credential",
        ("credentials", "rotate"): "no master key to rotate yet; `memvouch credentials set",
    }
    for words, complaint in refused.items():
        result = await command(*words)
        assert (result.exit_code, complaint in result.stderr) == (1, True), result.output


async def test_a_credential_is_set_from_a_file_as_windows_saves_it_and_rotated(proxy, command):
    key, path = (await command("keys", "create", "ci")).stdout.strip(), proxy.data / "master-key"
    said = await command("credentials", "set", "openai", typed=f"{HOSTED}\r\n".encode("utf-16"))
    new = (await command("credentials", "master-key")).stdout.strip().encode()
    path.write_bytes(codecs.BOM_UTF8 + new + b"\r\n" + path.read_bytes())
    await command("credentials", "rotate")
    path.write_bytes(new)
    answer = await proxy.say(Conversation(CHAT), "Hello.", headers=in_providers_place(key))

    assert answer.seen.headers["Authorization"] == f"Bearer {HOSTED}"
    assert HOSTED not in said.output + (await command("credentials")).output
    assert path.stat().st_mode & 0o077 == 0


async def test_a_lost_master_key_is_not_taken_for_one_that_was_never_made(proxy, command):
    await command("credentials", "set", "openai", typed=HOSTED)
    (path := proxy.data / "master-key").unlink()

    result = await command("credentials", "rotate")

    assert (result.exit_code, path.exists()) == (1, False)
    assert f"{path} is missing. Restore it" in result.stderr


async def test_with_a_key_it_may_listen_beyond_loopback(proxy, command, monkeypatch):
    def refuse(address, **_):
        raise OSError(1, f"would have bound {address}")

    await command("keys", "create", "ci")
    monkeypatch.setattr(socket, "create_server", refuse)

    assert "cannot listen on 0.0.0.0" in (await command("serve", "--offline", "--host", "0.0.0.0")).stderr


async def test_sigterm_lets_an_open_stream_finish(spawn_proxy, provider):
    proxy, stall = await spawn_proxy(), asyncio.Event()
    provider.script(Reply("The whole answer.", stall=stall))

    async def is_closed():
        (result,) = await asyncio.gather(proxy.connect(), return_exceptions=True)
        return isinstance(result, OSError) or result[1].close()

    async with proxy.open(Conversation(CHAT, stream=True).user("Hello.")) as response:
        os.kill(proxy.pid, signal.SIGTERM)
        await eventually(is_closed)
        stall.set()
        assert await response.read() == provider.last.sent
    assert b"[DONE]" in provider.last.sent
