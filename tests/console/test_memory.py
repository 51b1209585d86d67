"""The routes behind the pages Memory, Review and Graph."""

import json
import math
import time
from itertools import combinations

import pytest

from memvouch.evidence.sources import iso_time
from memvouch.memory.insights.proposals import proposed
from memvouch.store.sql import insights_memory
from memvouch.surfaces.insights import graph
from tests.support.conversations import prose


async def test_a_search_gives_every_ruling(proxy, get):
    await proxy.remember("The ferry leaves from pier 4.")
    gone = await proxy.remember("The night ferry leaves from the old pier.")
    await proxy.forget({"ids": [gone], "soft": True})

    found = await get("/recall/explain", {"query": "Which pier does the ferry leave from?"})

    assert [each["text"] for each in found["admitted"]] == await proxy.recalled("Which pier does the ferry leave from?")
    assert [(each["source"], each["reason"]) for each in found["refused"]] == [(gone, "forgotten")]
    assert (await get("/recall/explain", {"query": "ferry pier"}, partition="other"))["status"] == "UNKNOWN"


async def test_a_correction_is_the_next_version_though_no_rule_would_see_it(proxy, get):
    old = await proxy.remember("The harbour survey is due on the 15th.")
    await proxy.chat("Hello.", "Hello there.")

    new = (await get(f"/sources/{old}/correct", {"text": "Make that the 22nd."}))["id"]

    [lineage] = (await get(f"/sources/{old}/history"))["lineages"]
    assert [(each["source"], each["state"]) for each in lineage] == [(new, "latest"), (old, "superseded")]
    assert await proxy.versions("When is the harbour survey due?") == [[each["text"] for each in lineage]]
    assert await proxy.profile() == {"static": ["Make that the 22nd."], "dynamic": []}
    assert [each["state"] for each in (await get("/memories?lane=explicit"))["items"]] == ["latest", "superseded"]
    [reply] = (await get("/memories?authority=assistant"))["items"]
    for id_, text in ((reply["id"], "Hi."), (new, "Make that the 22nd."), (new, " ")):
        assert (await proxy.api(f"/sources/{id_}/correct", {"text": text})).status == 400
    assert (await proxy.api(f"/sources/{old}/history", partition="other")).status == 404

    await proxy.forget({"ids": [new], "soft": True})

    assert [each["state"] for each in (await get(f"/sources/{old}/history"))["lineages"][0]] == ["forgotten", "latest"]
    assert [each["id"] for each in (await get("/memories?only=lapsing"))["items"]] == [new]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Both work. I’d recommend cedar for the roof. It lasts.", "I’d recommend cedar for the roof."),
        ("Done.\n```\n# you should not see this\n```", ""),
        ("You should do this:\n1. Measure.", ""),
        ("The tide turns at six.", ""),
    ],
)
def test_what_counts_as_a_proposal(reply, expected):
    assert proposed(reply) == expected


async def test_confirming_makes_a_proposal_the_users_and_each_decision_can_be_undone(proxy, get):
    await proxy.chat("Any ideas?", "Let me see. I recommend cedar shingle for the roof.", "Thanks.", "Gladly.")
    [proposal] = (await get("/proposals"))["items"]

    async def after(state):
        await get(f"/proposals/{proposal['id']}", {"state": state})
        assert [each["id"] for each in (await get(f"/proposals?state={state}"))["items"]] == [proposal["id"]]
        assert len((await get("/proposals"))["items"]) == (state == "open")
        return {each["authority"] for each in await proxy.recall("Is the roof cedar shingle?")}

    assert await after("accepted") == await after("accepted") == {"user"}
    assert len(await proxy.ids_of("cedar")) == 2
    assert await after("rejected") == set()
    assert await after("open") == {"assistant"}
    assert await after("accepted") == {"user"}
    await proxy.forget({"ids": [(await get("/proposals?state=accepted"))["items"][0]["note"]], "soft": True})
    assert await after("accepted") == {"user"}
    [asked] = await proxy.ids_of("Any ideas?")
    assert (await proxy.api(f"/proposals/{asked}", {"state": "accepted"})).status == 404
    assert (await proxy.api(f"/proposals/{proposal['id']}", {"state": "open"}, partition="other")).status == 404


async def test_a_text_that_was_masked_is_the_same_text_when_it_is_sent_again(proxy, get):
    said = {"text": "The roofer's portal is at https://ana:hunter2hunter2@roof.example.com."}
    await proxy.chat("Any ideas?", "I recommend cedar shingle for the roof.")
    [proposal] = (await get("/proposals"))["items"]

    for _ in range(2):
        accepted = await get(f"/proposals/{proposal['id']}", {"state": "accepted", **said})

    assert (await get(f"/sources/{accepted['note']}"))["status"] == "masked"
    note = await proxy.remember(said["text"])
    assert (await proxy.api(f"/sources/{note}/correct", said)).status == 400


async def test_the_graph_marks_states_and_gives_only_what_is_in_view(proxy, get, monkeypatch):
    assert (await get("/graph"))["nodes"] == []
    await proxy.remember("The launch is on the 15th.", {"topic": "launch"})
    assert len((await get("/graph"))["nodes"]) == 1
    await proxy.remember("The launch is on the 22nd.", {"topic": "launch"})
    await proxy.remember("The gate code is 4417.", {"forget_after": iso_time(time.time() + 3600)})
    await proxy.forget({"ids": [await proxy.remember("Rex is afraid of thunder.")], "soft": True})
    doomed = await proxy.remember("Quillfeather keeps the quillfeather ledger.")
    for tool in ("mallet", "chisel", "lathe"):
        await proxy.remember(f"A {tool} hangs in the workshop behind the boat shed.")
    await get("/documents", {"name": "Handbook", "text": prose(1, 400)})
    await proxy.indexed()

    whole = await get("/graph")

    nodes = {each["id"]: each for each in whole["nodes"]}
    states = {each["text"].rstrip("."): each["state"] for each in nodes.values() if each["state"] != "latest"}
    marked = {"The launch is on the 15th": "superseded", "The gate code is 4417": "expiring"}
    assert states == marked | {"Rex is afraid of thunder": "forgotten"}
    assert {each["kind"] for each in whole["edges"]} == {"version", "similar", "part"}
    assert [each["label"] for each in whole["groups"] if each["document"]] == ["Handbook"]
    assert min(math.dist((a["x"], a["y"]), (b["x"], b["y"])) for a, b in combinations(nodes.values(), 2)) > 10
    one = whole["nodes"][0]
    box = f"{one['x'] - 1},{one['y'] - 1},{one['x'] + 1},{one['y'] + 1}"
    assert (await get(f"/graph?box={box}"))["nodes"] == [one]
    assert [(await proxy.api(f"/graph?box={bad}")).status for bad in ("1,2,3", "nan,0,1,1", "2,0,1,1")] == [400] * 3

    await proxy.erase(doomed)

    assert "quillfeather" in json.dumps(whole).lower()
    assert "quillfeather" not in json.dumps(await get(f"/graph?layout={whole['layout']}")).lower()
    monkeypatch.setattr(graph, "_MOST_NODES", 2)
    crowded = await get("/graph")
    assert {each["state"] for each in crowded["nodes"]} == {"expiring", "forgotten"}
    assert crowded["in_view"] == len(nodes) - 1


async def test_pages_that_look_only_so_far_miss_nothing(proxy, get, monkeypatch):
    async def paged(route):
        found, page = [], {"next": ""}
        while page["next"] is not None:
            page = await get(f"{route}&next={page['next']}")
            found += [each["text"] for each in page["items"]]
        return found

    monkeypatch.setattr(insights_memory, "_SCANNED", 3)
    replies = ["I suggest oak.", "Yes.", "No.", "Perhaps.", "I suggest ash.", "I suggest elm."]
    await proxy.chat(*(said for number, reply in enumerate(replies) for said in (f"Question {number}?", reply)))

    assert await paged("/memories?limit=2") == (await proxy.texts())[::-1]
    assert await paged("/memories?limit=1&authority=assistant") == replies[::-1]
    assert await paged("/proposals?limit=1") == [each for each in replies[::-1] if "suggest" in each]
