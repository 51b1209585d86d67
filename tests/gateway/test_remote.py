"""A local proxy whose memory is kept by a gateway."""

import asyncio
from contextlib import suppress

import pytest

from memvouch.gateway.remote import link
from memvouch.settings import SettingsError
from tests.support import faults
from tests.support.conversations import Conversation, extends, long_chat
from tests.support.keys import id_of, new_key
from tests.support.prompts import CHAT, MESSAGES
from tests.support.proxy import KEY, eventually, headers_for
from tests.support.replies import Reply

FACT, QUESTION = "The harbour gate code is plover.", "What is the harbour gate code?"


class Wire:
    """Lies between the two, keeps every byte that goes to the gateway, and can be cut, or swallow what comes."""

    def __init__(self, gateway):
        self.gateway, self.sent, self.is_cut, self.is_deaf = gateway, b"", False, False

    async def connected(self, reader, writer):
        async def pump(source, sink):
            with suppress(ConnectionError):
                while (chunk := await source.read(1 << 16)) and not self.is_cut:
                    self.sent += chunk if source is reader else b""
                    sink.write(b"" if self.is_deaf else chunk)
            writer.close()
            sink.close()

        far_reader, far_writer = await self.gateway.connect()
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))


@pytest.fixture
def start_pair(start_proxy, tmp_path, monkeypatch, request):
    monkeypatch.setattr(link, "REST_SECONDS", 0)
    monkeypatch.setattr(link, "PATIENCE", 30)

    async def start(scopes=None, **gateways_settings):
        gateway = await start_proxy(data=tmp_path / "gateway", **gateways_settings)
        gateway.key, wire = await new_key(gateway, "ana", **({"scopes": scopes} if scopes else {})), Wire(gateway)
        monkeypatch.setenv(link.KEY_VARIABLE, gateway.key)
        server = await asyncio.start_server(wire.connected, "127.0.0.1", 0)
        request.addfinalizer(server.close)
        local = await start_proxy(
            data=tmp_path / "local", memory=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        )
        return local, gateway, wire

    return start


async def test_memory_and_receipts_go_to_the_gateway_and_the_providers_key_never_does(start_pair, protocol):
    local, gateway, wire = await start_pair()
    await local.restart(capture={"exclude": ["cormorant"]})
    told = await local.say(Conversation(protocol, system="Speak as a pilot."), FACT)
    await local.say(Conversation(protocol), f"Use api_key='{KEY}-7Zq9' here.")
    await local.say(Conversation(protocol), f"Is api_key='{KEY}-7Zq9' right?", capture="off")
    await local.say(Conversation(protocol), "Keep the cormorant to yourself.")
    await local.request("GET", "/v1/models", headers=headers_for(protocol))
    for path in ("/memvouch/v1/status", "/v3/documents/processing", "/mcp"):
        await local.request("GET", path, headers=headers_for(protocol) | {"Cookie": KEY})
    await local.indexed()
    asked = await local.say(Conversation(protocol), QUESTION)
    receipt, keys = await local.receipt(asked), (await gateway.api("/keys", key=gateway.key)).json

    assert FACT in asked.seen.text
    assert KEY in str(dict(told.seen.headers))
    assert FACT in await gateway.texts(key=gateway.key)
    assert (receipt["caller"], receipt["integration_path"]) == (id_of(gateway.key), "remote")
    assert receipt["key_id"] in [each["kid"] for each in keys["keys"]] != [receipt["reported"]["key_id"]]
    assert (await local.proof(asked))["injected"] == await gateway.ids_of(FACT, key=gateway.key)
    assert FACT.encode() in wire.sent
    assert [each for each in (KEY, "as a pilot", "cormorant") if each.encode() in wire.sent] == []


async def test_a_note_and_the_profile_come_from_the_gateway(start_pair):
    local, gateway, _ = await start_pair()
    await gateway.remember(FACT, key=gateway.key, partition="ana/shed")
    await local.remember("I am allergic to peanuts.", partition="shed")

    answer = await local.say(Conversation(CHAT), QUESTION, prefix="/p/shed", recall="full")
    assert FACT in answer.seen.text
    assert "peanuts" in answer.seen.text
    assert FACT not in (await local.say(Conversation(CHAT), QUESTION)).seen.text


async def test_what_a_fold_removes_is_on_the_gateway_first_and_its_view_is_not(start_pair):
    local, gateway, wire = await start_pair()
    talk = long_chat(MESSAGES).user("Go on.")
    held = []
    local.provider.respond = lambda seen: held.append(wire.sent) or Reply("Noted.")
    folded = await local.turn(talk)
    proof = await local.proof(folded)
    removed = {id_ for cover in proof["removed"] for id_ in cover["sources"]}

    assert folded.saved > 20_000
    assert removed <= {each["id"] for each in await gateway.sources(key=gateway.key)}
    assert all(id_.encode() in held[0] for id_ in removed)
    assert b"<memvouch" in folded.seen.raw
    assert b"<memvouch" not in wire.sent
    await local.restart()
    assert extends((await local.say(talk, "And the roof?")).seen, folded.seen)


async def test_text_that_the_gateway_will_not_store_covers_nothing(start_pair):
    local, gateway, _ = await start_pair(capture={"exclude": ["cormorant"]})
    talk = long_chat(CHAT)
    talk.items[5]["content"] += " The cormorant nests here."
    answer = await local.turn(talk.user("Go on."))

    assert answer.saved > 20_000
    assert talk.items[5]["content"] in answer.seen.text
    assert await gateway.ids_of("cormorant", key=gateway.key) == []


async def test_a_key_that_may_not_write_recalls_and_stores_nothing_anywhere(start_pair):
    local, gateway, wire = await start_pair(scopes=["memory:read"])
    await gateway.remember(FACT, key=await new_key(gateway, "ana"))
    answer = await local.turn(long_chat(CHAT).user(QUESTION))

    assert FACT in answer.seen.text
    assert answer.saved < 0
    assert b"boat shed" not in wire.sent + local.on_disk()


@pytest.mark.parametrize("how", ["erase", "purge", "erase_personal"])
async def test_an_erasure_on_the_gateway_reaches_the_local_view_and_files(start_pair, how):
    local, gateway, _ = await start_pair(partitions={"ana": {"also_read": ["ana/own"]}})
    whose = {"key": gateway.key, "partition": "ana/own" if how == "erase_personal" else "ana"}
    note, talk = await gateway.remember(FACT, **whose), Conversation(CHAT)
    assert FACT in (await local.say(talk, QUESTION)).seen.text
    assert b"plover" in local.on_disk()

    await (gateway.api("/purge", {"confirm": "ana"}, **whose) if how == "purge" else gateway.erase(note, **whose))
    after = await local.say(talk, "And the tide?")

    assert "plover" not in after.seen.text
    assert b"plover" not in local.on_disk()


async def test_what_is_borrowed_again_after_a_purge_is_recalled_and_can_still_be_erased(start_pair):
    local, gateway, _ = await start_pair(partitions={"ana": {"also_read": ["ana/own"]}})
    whose = {"key": gateway.key, "partition": "ana/own"}
    note = await gateway.remember(FACT, **whose)
    await local.say(Conversation(CHAT), QUESTION)
    await gateway.api("/purge", {"confirm": "ana"}, key=gateway.key)

    assert FACT in (await local.say(talk := Conversation(CHAT), f"{QUESTION} I forget.")).seen.text
    await gateway.erase(note, **whose)
    assert "plover" not in (await local.say(talk, "And the tide?")).seen.text
    assert b"plover" not in local.on_disk()


async def test_an_erasure_through_the_local_proxy_is_done_there_too_when_it_returns(start_pair):
    local, gateway, _ = await start_pair()
    await local.say(Conversation(CHAT), FACT)
    await local.forget({"text": FACT})

    assert (await local.api("/sources/src_none")).state == "not_found"
    assert b"plover" not in local.on_disk() + gateway.on_disk()


async def test_without_the_gateway_no_new_edit_is_made_and_nothing_is_lost(start_pair):
    local, gateway, wire = await start_pair()
    await gateway.remember(FACT, key=gateway.key)
    before = await local.say(talk := Conversation(CHAT), QUESTION)
    wire.is_cut = True
    during = await local.say(talk, "The tide table is wrong.")
    long = long_chat(CHAT).user(QUESTION)
    unfolded = await local.send(long)

    assert (during.state, unfolded.state, await faults.health(local)) == ("degraded",) * 3
    assert extends(during.seen, before.seen)
    assert unfolded.seen.raw == long.encoded()
    assert (await local.api("/status")).status == 503
    await local.restart()
    wire.is_cut = False

    async def has_all():
        return len(await gateway.receipts(key=gateway.key)) == 3

    await eventually(has_all)
    assert await gateway.ids_of("tide table", key=gateway.key)


async def test_requests_that_queue_for_a_silent_gateway_share_one_wait(start_pair, monkeypatch):
    local, _, wire = await start_pair()
    await local.chat("Hello.")
    # This takes its turn after any call in the background, which the wire would swallow uncounted.
    await local.memory.courier.sync("default")
    monkeypatch.setattr(link, "PATIENCE", 0.5)
    monkeypatch.setattr(link, "REST_SECONDS", 60)
    wire.is_deaf, wire.sent = True, b""
    answers = await asyncio.gather(*(local.send(Conversation(CHAT).user(f"Berth {at}?")) for at in range(4)))

    assert {each.state for each in answers} == {"degraded"}
    # On a busy machine, even the first may give up before it is sent.
    assert wire.sent.count(b"POST ") <= 1


async def test_the_longest_name_and_a_tenant_of_its_own_do_not_keep_a_proxy_from_its_gateway(start_pair):
    local, *_ = await start_pair()
    await local.restart(tenant="north")
    await local.chat(FACT, partition="a" * 200)

    assert await local.recalled(QUESTION, partition="a" * 200) == [FACT]
    assert await local.recalled(QUESTION, partition="a" * 199 + "b") == []
    assert await faults.health(local) == "ok"


async def test_what_waited_from_before_a_purge_is_not_stored_after_it(start_pair):
    local, gateway, wire = await start_pair()
    await local.chat("Hello.")
    wire.is_cut = True
    await local.say(Conversation(CHAT), FACT)
    await gateway.api("/purge", {"confirm": "ana"}, key=gateway.key)
    wire.is_cut = False
    await faults.recovered(local)

    assert await local.texts() == []
    assert b"plover" not in local.on_disk() + gateway.on_disk()


async def test_the_gateway_takes_no_receipt_or_source_that_a_proxy_would_not_send(start_pair):
    local, gateway, _ = await start_pair()
    receipt = await local.receipt(await local.say(Conversation(CHAT), "Hello."))
    source = {"id": f"src_{'0' * 16}", "text": FACT, "authority": "user", "lane": "explicit", "observed_at": 0}
    changes = {"model": "x" * 300}, {"id": "rcpt_1"}, {"cost": {"spent": "NaN", "baseline": "0"}}, {"status": 1 << 60}
    bad = [{"receipts": [{"receipt": receipt | change}]} for change in changes]
    bad += [{"sources": [source | change]} for change in ({"kind": "note"}, {"kind": "message", "observed_at": 1e300})]

    assert [(await gateway.api("/remote/sync", body, key=gateway.key)).status for body in bad] == [400] * len(bad)


async def test_a_gateway_beyond_this_machine_must_have_tls(start_proxy):
    with pytest.raises(SettingsError, match="https"):
        await start_proxy(memory="http://memory.invalid")


async def test_a_proxy_does_not_lend_its_key_to_callers_of_its_own(start_proxy):
    oauth = {"public_url": "http://127.0.0.1:1", "oauth": {"issuer": "http://127.0.0.1:1"}}
    with pytest.raises(SettingsError, match="one person"):
        await start_proxy(memory="http://127.0.0.1:1", **oauth)
