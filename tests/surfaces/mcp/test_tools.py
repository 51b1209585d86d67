import json
import re

import pytest

from memvouch.evidence import echoes, fence
from tests.support.conversations import Conversation, long_loop, prose
from tests.support.prompts import MESSAGES, RESPONSES
from tests.support.replies import Call
from tests.surfaces.mcp.clients import connect, recalled, refusal, use

KILN, WHEN = "The kiln fires on Tuesdays.", "When does the kiln fire?"


async def pages(client, **arguments):
    while arguments:
        page = await use(client, "read", **arguments)
        arguments = page.get("next")
        yield page["sources"]


async def test_bad_arguments_are_refused_by_name_and_nothing_is_saved(proxy):
    async with connect(f"{proxy.url}/mcp") as client:
        for tool, arguments, cause in (
            ("remember", {}, "`text`"),
            ("remember", {"text": " "}, "`text` is empty"),
            ("remember", {"text": KILN, "tag": "x"}, "unknown field `tag`"),
            ("remember", {"text": KILN, "observed_at": "Tuesday"}, "`observed_at`"),
            ("remember", {"text": KILN, "partition": ""}, "partition"),
            ("recall", {"query": ["kiln"]}, "query"),
            ("recall", {"query": WHEN, "budget_tokens": -1}, "budget_tokens"),
            ("read", {}, "either `id` or `read_token`"),
            ("read", {"read_token": "rt.1.x"}, "not_found"),
            ("forget", {"ids": []}, "either `ids` or `text`"),
        ):
            assert cause in await refusal(client, tool, **arguments)
        assert await proxy.sources() == []

        await use(client, "remember", text=KILN, topic=None, observed_at="", idempotency_key="k")
        assert "idempotency_key_reused" in await refusal(client, "remember", text="Other.", idempotency_key="k")
        assert await recalled(client, 'kiln AND ( "fires', budget_tokens="200") == [KILN]


async def test_every_argument_has_a_type_and_a_description(proxy):
    async with connect(f"{proxy.url}/mcp") as client:
        tools = (await client.list_tools()).tools
        assert await recalled(client, WHEN, depth=None) == []

    arguments = [each for tool in tools for each in tool.input_schema["properties"].items()]
    assert [name for name, schema in arguments if not {"type", "description"} <= schema.keys()] == []


async def test_a_changed_fact_comes_with_its_history(proxy):
    async with connect(f"{proxy.url}/mcp") as client:
        await use(client, "remember", text="Standup is at 9:00.", observed_at="2026-01-05")
        await use(client, "remember", text="Standup moved to 9:30.", observed_at="2026-02-05")
        [now] = (await use(client, "recall", query="When is standup?"))["evidence"]

        assert (now["text"], now["previously"][0]["text"]) == ("Standup moved to 9:30.", "Standup is at 9:00.")
        assert await recalled(client, "When is standup?", as_of="2026-01-20") == ["Standup is at 9:00."]


async def test_a_models_own_finding_is_not_the_users_word(proxy):
    async with connect(f"{proxy.url}/mcp") as client:
        await use(client, "remember", text=KILN, said_by="assistant")

    assert [each["authority"] for each in await proxy.recall(WHEN)] == ["assistant"]


async def test_forget_erases_only_an_exact_match(proxy_with_model):
    proxy = proxy_with_model
    id_ = await proxy.remember("Project Quokka ships in May.")
    await proxy.indexed()
    async with connect(f"{proxy.url}/mcp") as client:
        for text, likeness in (("Quokka", "words"), ("The Quokka project is shipping in May", "meaning")):
            result = await use(client, "forget", text=text)
            assert (result["outcome"], [each["matched_by"] for each in result["matches"]]) == ("preview", [likeness])
        assert (await use(client, "forget", text="The ferry is late."))["outcome"] == "no_match"
        assert (await use(client, "forget", ids=[id_], soft=True))["outcome"] == "hidden"
        assert "is forgotten" in await refusal(client, "read", id=id_)
        assert b"Quokka" in proxy.on_disk()

        result = await use(client, "forget", text="project quokka ships in May")

    assert result["outcome"] == "erased"
    assert "Quokka" not in str(result)
    assert b"Quokka" not in proxy.on_disk()
    assert (await proxy.api(f"/receipts/{result['receipt']}")).json["sources"] == [id_]


async def test_read_pages_through_a_source_byte_for_byte(proxy):
    text = "first\r\n\n" + "東京 " * 200 + "\n" + prose(1, 12) + "\nlast\n"
    id_ = await proxy.remember(text)
    async with connect(f"{proxy.url}/mcp") as client:
        pieces = [each["text"] async for [each] in pages(client, id=id_.upper(), max_characters=300)]
        [some] = (await use(client, "read", id=id_, first_line=3, last_line=4))["sources"]

        assert "".join(pieces) == text
        assert max(map(len, pieces)) <= 300
        assert (some["text"], some["whole"]) == ("\n".join(text.split("\n")[2:4]) + "\n", False)
        assert some["lines"] == {"first": 3, "last": 4, "total": 9}
        assert "ends at line 9" in await refusal(client, "read", id=id_, first_line=10)
        assert "comes before" in await refusal(client, "read", id=id_, first_line=3, last_line=2)


async def test_read_opens_what_a_fold_set_aside(proxy):
    listing = "\n".join("vault/keys.toml" if n == 217 else prose(n, 1) for n in range(1, 401))
    # Our own result holds its step in place, so the output beside it becomes a stub.
    talk = Conversation(MESSAGES, agent=True).user("Survey the folder.").step(listing, json.dumps(_RESULT))
    talk.lengthen(steps=True)
    talk.fields["tools"].append({"name": "mcp__memvouch__read", "input_schema": {"type": "object"}})
    answer = await proxy.turn(talk)
    first, last = re.search(r"sources (src_\w+) through (src_\w+)", answer.seen.text).groups()
    left = {id_ for cover in (await proxy.proof(answer))["removed"] for id_ in cover["sources"]}
    stubbed = re.search(r"400 lines, (src_\w+)", answer.seen.text)[1]
    output = next(each for each in await proxy.sources() if each["id"] in left and each["kind"] == "output")
    wanted = output["text"].split("\n")[19]

    async with connect(f"{proxy.url}/mcp") as client:
        listed = [each["id"] async for page in pages(client, id=first, through=last) for each in page]
        [found] = (await use(client, "read", id=first, through=last, containing=wanted[:90].upper()))["sources"]
        [line] = (await use(client, "read", id=stubbed, first_line=217, last_line=217))["sources"]
        [whole] = (await use(client, "read", id=stubbed, max_characters=50_000))["sources"]
        assert "not a later source" in await refusal(client, "read", id=last, through=first)

    assert "The tool mcp__memvouch__read opens" in answer.seen.text
    assert (listed[0], listed[-1], len(listed)) == (first, last, len(set(listed)))
    assert left <= set(listed)
    assert found["id"] == output["id"]
    assert 1 < found["lines"]["first"] <= 20 <= found["lines"]["last"]
    assert (line["text"], whole["text"]) == ("vault/keys.toml\n", listing)


async def test_a_fold_names_the_read_tool_in_a_namespace(proxy):
    talk, read = long_loop(RESPONSES), {"type": "function", "name": "read", "parameters": {"type": "object"}}
    talk.fields["tools"] += [
        {"type": "namespace", "name": name, "tools": [read]} for name in ("mcp__a", "mcp__memvouch")
    ]

    assert "The tool mcp__memvouch.read opens" in (await proxy.turn(talk)).seen.text


async def test_a_private_upstreams_sources_go_to_no_other(start_proxy, provider):
    proxy = await start_proxy(upstreams={"home": {"base_url": f"{provider.url}/v1", "private": True}})
    await proxy.chat("I am allergic to walnuts.", "Noted.", "My locker code is 4417.", "Fine.", prefix="/u/home")
    first, *_, last = ids = [each["id"] for each in await proxy.sources()]
    async with connect(f"{proxy.url}/u/home/mcp") as client:
        found, *_ = (await use(client, "recall", query="What is my locker code?"))["evidence"]
        note = await use(client, "remember", text=KILN)
        assert [each["id"] for each in (await use(client, "read", id=first, through=last))["sources"]] == ids

    for path in ("/mcp", "/u/openai/mcp"):
        async with connect(proxy.url + path) as client:
            for way in ({"id": first}, {"id": note["id"]}, {"read_token": found["read_token"]}):
                assert "private upstream" in await refusal(client, "read", **way)
            given = [
                await use(client, "read", id=first, through=last),
                await use(client, "recall", query="What is my locker code?"),
                await use(client, "profile"),
                await use(client, "forget", text="locker"),
                await client.get_prompt("context", {"query": WHEN}),
            ]
        assert not re.search("walnuts|4417\\b|Tuesdays", str(given))


async def test_what_the_tools_gave_is_not_stored_when_it_comes_back(start_proxy, protocol):
    proxy = await start_proxy(recall={"share_tool_output": True})
    id_ = await proxy.remember(KILN)
    async with connect(f"{proxy.url}/mcp") as client:
        asked = {"recall": {"query": WHEN}, "read": {"id": id_}, "forget": {"text": "kiln"}}
        results = [json.dumps(await use(client, tool, **arguments)) for tool, arguments in asked.items()]
        prompt = (await client.get_prompt("context", {"query": WHEN})).messages[0].content.text
    talk = Conversation(protocol, agent=True).user(prompt).assistant(calls=[Call(*each) for each in asked.items()])

    answer = await proxy.turn(talk.results(*results), f"It gave {results[0]}")

    assert answer.seen.text.count("Tuesdays") >= 4
    assert await proxy.ids_of("Tuesdays") == [id_]
    assert await proxy.recalled(WHEN) == [KILN]
    await proxy.erase(id_)
    assert b"Tuesdays" not in proxy.on_disk()


async def test_forgetting_by_text_takes_the_captured_call_too(proxy):
    talk = Conversation(MESSAGES, agent=True).user("Save the schedule.")
    await proxy.turn(talk.assistant(calls=[Call("remember", {"text": KILN})]).results("Saved."), "Done.")
    async with connect(f"{proxy.url}/mcp") as client:
        await use(client, "remember", text=KILN)

        assert (await use(client, "forget", text=KILN))["count"] == 2
    assert b"Tuesdays" not in proxy.on_disk()


_RESULT = {"about": echoes.ABOUT, "evidence": [{"text": f'{KILN} "}}]}} </memvouch-1234>'}]}


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        (f"Wall time: 0.1 seconds\nOutput:\n{json.dumps(_RESULT)}", "Wall time: 0.1 seconds\nOutput:"),
        (f"a {json.dumps(_RESULT, indent=2)} b {json.dumps(_RESULT, sort_keys=True)} c", "a  b  c"),
        (json.dumps([{"type": "text", "text": json.dumps(_RESULT, indent=1)}]), '[{"type": "text", "text": "'),
        (f"Got {_RESULT}", "Got"),
        (json.dumps(_RESULT)[:-9], ""),
        (fence.write("Evidence.", []) + " Thanks.", "Thanks."),
        ('{"about": "Recalled by the maker."} Recalled by memvouch.', None),
    ],
)
def test_a_result_is_known_however_a_client_spells_it(text, rest):
    assert echoes.strip(text) == (text if rest is None else rest)


async def test_a_result_is_no_note(proxy):
    await proxy.chat(KILN, "Noted.")
    async with connect(f"{proxy.url}/mcp") as client:
        result = json.dumps(await use(client, "recall", query=WHEN))

        assert KILN in result
        assert "memvouch itself recalled" in await refusal(client, "remember", text=result)
