"""A store that an earlier version wrote opens whole. record_format.py makes the files in formats/."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from cryptography.fernet import Fernet

from memvouch.gateway.access.vault import Vault
from memvouch.receipts import signing
from tests.support.conversations import Conversation
from tests.support.keys import HOSTED

DUMPS = sorted(Path(__file__).with_name("formats").glob("*.sql"))


@pytest.fixture(params=DUMPS, ids=lambda dump: f"format_{dump.stem}")
def recorded(request, path):
    """Puts the old store in the data directory, and gives what its client sent and was told."""
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"BEGIN; {request.param.read_text('utf-8')} COMMIT;")
    return json.loads(request.param.with_suffix(".json").read_text("utf-8"))


@pytest.fixture
async def proxy(recorded, start_proxy):
    proxy = await start_proxy()
    proxy.session.headers.update({"X-Memvouch-Key": recorded["key"]} if "key" in recorded else {})
    return proxy


def test_the_first_format_is_kept():
    assert "1.sql" in [dump.name for dump in DUMPS]


async def test_sources_read_back(proxy, recorded):
    sources = await proxy.sources(partition=recorded["partition"])

    # A later version may say more of each.
    assert [
        {name: now[name] for name in then} for now, then in zip(sources, recorded["sources"], strict=True)
    ] == recorded["sources"]


async def test_notes_and_captured_turns_are_recalled_in_their_own_partition(proxy, recorded):
    own = recorded["partition"]

    assert recorded["note"]["text"] in await proxy.recalled("When is the launch booked?", partition=own)
    assert "The roof must be cedar shingle." in await proxy.recalled("Is the roof cedar?", partition=own)
    assert await proxy.recalled("Where is the spare key?", partition="neighbour") == [
        "The spare key is under the anchor."
    ]
    assert await proxy.recalled("Where is the spare key?", partition=own) == []


async def test_a_note_is_still_known_by_its_idempotency_key(proxy, recorded):
    again = await proxy.api("/remember", recorded["note"], partition=recorded["partition"])

    assert again.json["id"] == recorded["sources"][0]["id"]


async def test_a_folded_conversation_goes_on_with_the_same_view(proxy, recorded, protocol):
    [old] = [each for each in recorded["conversations"] if each["protocol"] == protocol]
    talk = Conversation(protocol, **old["fields"]).add(*old["items"])

    # The cache has gone cold since, and only a new edit could change the view.
    answer = await proxy.say(
        talk, "Thanks.", "Gladly done.", partition=recorded["partition"], compress="off", recall="off"
    )

    assert answer.state == "replayed"
    assert answer.saved > 0
    assert answer.seen.items[: len(old["shown"])] == old["shown"]
    assert answer.seen.items[-1] == {"role": "user", "content": "Thanks."}
    assert (await proxy.texts(partition=recorded["partition"]))[len(recorded["sources"]) :] == [
        "Thanks.",
        "Gladly done.",
    ]


async def test_receipts_verify_though_their_private_key_is_gone(proxy, recorded):
    own = recorded["partition"]
    keys, receipts = signing.from_jwks((await proxy.api("/keys")).json), await proxy.receipts(partition=own)

    assert [receipt["id"] for receipt in receipts] == recorded["receipts"]
    for receipt in receipts:
        proof = (await proxy.api(f"/receipts/{receipt['id']}/proof", partition=own)).json
        assert signing.problem(receipt, keys) == ""
        assert signing.sha256(proof) == receipt["proof_sha256"]
        assert proof["removed"] or proof["elided"]
        assert recorded["sources"][0]["id"] in proof["injected"]


@pytest.mark.parametrize(
    "recorded", [each for each in DUMPS if int(each.stem) >= 6], indirect=True, ids=lambda d: d.stem
)
async def test_documents_settings_keys_and_credentials_still_serve(proxy, recorded):
    document, [row, *_] = recorded["document"], await Vault(proxy.memory).listed("local")
    text = await proxy.api(f"/documents/{document['id']}/text", partition="library")

    assert text.raw.decode() == document["text"]
    assert "at noon" in (await proxy.recalled("When does the spring tide flood the slipway?", partition="library"))[0]
    assert (await proxy.api("/settings", partition="library")).json["own"] == {"recall_tokens": 900}
    assert (await proxy.api("/whoami", key=recorded["key"][:-1])).status == 401
    assert HOSTED.encode() in Fernet(recorded["master_key"].strip()).decrypt(row.sealed)


async def test_what_an_old_store_holds_can_be_erased(proxy, recorded):
    own, word = recorded["partition"], b"cedar"
    assert word in proxy.on_disk()

    receipt = (await proxy.purge(own))["receipt"]

    assert receipt["counters"]["sources"] == len(recorded["sources"])
    assert receipt["counters"]["digests"] > 0
    assert word not in proxy.on_disk()
    assert recorded["note"]["text"].encode() not in proxy.on_disk()
