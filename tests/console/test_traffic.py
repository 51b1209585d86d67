"""Stats, requests and their pictures, over HTTP and on the command line."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from memvouch.context import exchanges
from tests.support.conversations import Conversation, long_chat, long_loop
from tests.support.prompts import CHAT
from tests.support.replies import Reply


def receipt_id(answer):
    return answer.headers["x-memvouch-receipt"]


async def test_stats_are_the_sums_of_the_receipts(proxy, get, run):
    await proxy.remember("The ferry leaves from pier 4.", partition="ines")
    await proxy.say(Conversation(CHAT, model="gpt-5"), "Which pier does the ferry leave from?", partition="ines")
    await proxy.say(long_chat(CHAT, model="gpt-5"), "What is a zebra?", partition="omar")
    proxy.provider.script(Reply("Overloaded.", status=529))
    await proxy.send(Conversation(CHAT, model="\x1b[2J[bold]").user("Hello?"), partition="omar")
    receipts = [each for name in ("ines", "omar") for each in await proxy.receipts(partition=name)]
    savings = [Decimal(each["cost"]["baseline"]) - Decimal(each["cost"]["spent"]) for each in receipts[:2]]

    found = await get("/stats")

    total = found["total"]
    assert savings[0] < 0 < savings[1]
    assert [Decimal(total["cost"][name]) for name in ("lost", "gained")] == [-savings[0], savings[1]]
    assert total["tokens"]["saved"] == sum(
        each["tokens"]["original"] - each["tokens"]["forwarded"] for each in receipts
    )
    assert [total[name] for name in ("requests", "priced", "folds", "failed")] == [3, 2, 1, 1]
    assert total["recall"]["admitted"] == 1
    assert total["added_ms"]["p50"] > 0
    assert [row["name"] for row in found["partitions"]["items"]] == ["omar", "ines"]
    assert (await get("/stats", partition="ines"))["total"]["requests"] == 1
    assert (await get("/stats", prefix="/p/nobody"))["total"]["requests"] == 0
    assert (await get("/stats?model=gpt-5&period=7D"))["total"]["requests"] == 2
    assert "one of: auto, 1h" in (await proxy.api("/stats?period=year")).json["error"]["message"]
    for only, at in (("recalled", 0), ("loss", 0), ("folded", 1), ("failed", 2)):
        assert [each["receipt"] for each in (await get(f"/requests?only={only}"))["items"]] == [receipts[at]]
    first = await get("/requests?limit=2")
    rest = await get(f"/requests?limit=2&next={first['next']}")
    assert [each["partition"] for each in (*first["items"], *rest["items"])] == ["omar", "omar", "ines"]
    assert rest["next"] is None

    assert json.loads((await run("stats", "--data", proxy.data, "--json")).stdout)["total"] == total
    shown = (await run("stats", "--data", proxy.data)).stdout
    assert (await run("stats", "--data", proxy.data, "--tenant", "Local")).stdout.split()[4:] == shown.split()[4:]
    assert f"{total['tokens']['saved']:,}" in shown
    assert "\\x1b[2J[bold]" in shown
    assert "no partition 'nobody'" in (await run("stats", "--data", proxy.data, "--partition", "nobody")).stderr


async def test_a_purged_partition_is_counted_but_never_named(proxy, get, run):
    answer = await proxy.say(Conversation(CHAT), "My locker code is 4417.", partition="marguerite")
    await get("/stats")

    await proxy.purge("marguerite")

    # The console goes on showing the partition, and that must not bring its name back.
    for route in ("/status", "/memories", "/profile", "/documents", "/graph", "/reviews", "/proposals", "/settings"):
        await get(route, partition="marguerite")
    await get("/recall/explain", {"query": "Which code?"}, partition="marguerite")
    shown = [await get(route) for route in ("/stats", "/requests", f"/requests/{receipt_id(answer)}")]
    assert [(row["name"], row["requests"]) for row in shown[0]["partitions"]["items"]] == [(None, 1)]
    assert shown[1]["items"][0]["partition"] is shown[2]["partition"] is None
    said = json.dumps(shown) + (await run("stats", "--data", proxy.data)).stdout
    assert [word for word in ("marguerite", "locker", "purged.") if word in said] == []
    assert b"marguerite" not in proxy.on_disk()


async def test_the_picture_adds_up_and_links_each_removal_to_its_cover(proxy, get, protocol, monkeypatch):
    protected, split = [], exchanges.split

    def noting(history):
        found = split(history)
        protected[:] = [s.id for e in found if e.protected for at in e.positions for s in history.entries[at].sources]
        return found

    monkeypatch.setattr(exchanges, "split", noting)
    await proxy.remember("The ferry leaves from pier 4.")
    chat = long_chat(protocol, system="Be brief.").user("Which pier does the ferry leave from?")
    for conversation in (long_loop(protocol), chat):
        answer = await proxy.turn(conversation)

        found = await get(f"/requests/{receipt_id(answer)}")

        tokens, proof, picture = found["receipt"]["tokens"], await proxy.proof(answer), found["picture"]
        blocks, evidence, sizes = picture["blocks"], {each["id"]: each for each in picture["evidence"]}, Counter()
        for block in blocks:
            sizes[block["part"]] += block["tokens"]

        def ids(part, blocks=blocks):
            return {block["source"]["id"] for block in blocks if block["part"] == part}

        assert sizes.total() == tokens["original"]
        sent = sizes["instructions"] + sizes["protected"] + sizes["kept"]
        assert sent + sum(each["tokens"] for each in evidence.values()) == tokens["forwarded"]
        assert ids("protected") == set(protected)
        assert ids("removed") == {id_ for cover in proof["removed"] for id_ in cover["sources"]}
        assert ids("elided") == set(proof["elided"])
        left = [block for block in blocks if block["part"] in ("removed", "elided")]
        assert left
        assert all(evidence[block["covered_by"]]["kind"] in ("digest", "stub") for block in left)
    assert [each["quotes"][0]["pieces"] for each in evidence.values() if each["kind"] == "recalled"] == [
        ["The ferry leaves from pier 4."]
    ]
    assert (await proxy.api(f"/requests/{receipt_id(answer)}", partition="other")).status == 404

    await proxy.erase(*proof["injected"])

    assert "pier 4" not in json.dumps(await get(f"/requests/{receipt_id(answer)}"))


async def test_a_local_proxy_shows_every_partition_of_its_key_and_draws_to_scale(start_pair):
    local, _, _ = await start_pair()
    answer = await local.say(long_chat(CHAT), "Go on.", partition="shed")
    await local.indexed(partition="shed")

    stats = (await local.api("/stats?partitions=all")).json
    found = (await local.api(f"/requests/{receipt_id(answer)}?partitions=all")).json

    assert [row["name"] for row in stats["partitions"]["items"]] == [found["partition"]] == ["ana/shed"]
    picture = found["picture"]
    stayed = [each for each in picture["blocks"] if each["part"] not in ("removed", "elided")]
    assert [each["kind"] for each in picture["evidence"]] == ["not_stored"]
    assert sum(each["tokens"] for each in (*stayed, *picture["evidence"])) == found["receipt"]["tokens"]["forwarded"]


async def test_a_conversation_keeps_its_id_from_step_to_step(proxy, get):
    talk = Conversation(CHAT).user("Help me plan the boat shed.")
    answers = [await proxy.turn(talk)]
    await proxy.say(Conversation(CHAT), "Something else.")
    answers += [await proxy.say(talk.lengthen().cool(), "Go on."), await proxy.say(talk, "And then?")]
    name = (await proxy.receipt(answers[0]))["outline"]["conversation"]

    steps = (await get(f"/requests/conversations/{name}"))["steps"]

    assert [step["id"] for step in steps] == [receipt_id(answer) for answer in answers]
    assert [step["state"].startswith("folded") for step in steps] == [False, True, False]
    assert steps[2]["forwarded"] < steps[2]["original"]
    assert (await proxy.api(f"/requests/conversations/{name}", partition="other")).status == 404


async def test_receipts_of_the_first_format_are_counted_and_drawn(start_proxy, tmp_path):
    dump = Path(__file__).parents[1] / "store" / "formats" / "1.sql"
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data" / "memvouch.db")) as database:
        database.executescript(f"BEGIN; {dump.read_text('utf-8')} COMMIT;")
        (stored,) = database.execute("SELECT count(*) FROM receipts").fetchone()
    proxy = await start_proxy()

    total = (await proxy.api("/stats?period=all")).json["total"]
    [item] = (await proxy.api("/requests?only=folded&limit=1")).json["items"]
    picture = (await proxy.api(f"/requests/{item['receipt']['id']}")).json["picture"]

    assert total["requests"] == stored > 0
    assert total["added_ms"]["p50"] is None
    assert sum(block["tokens"] for block in picture["blocks"]) == item["receipt"]["tokens"]["original"]
    assert picture["evidence"]
