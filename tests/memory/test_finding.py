"""What the default model and the words find together, and when they keep silent."""

import pytest

from memvouch.memory import indexer
from tests.support.conversations import Conversation, prose
from tests.support.files import Shelf

HOUSEHOLD = {
    "Mia is allergic to peanuts.": "Does she have any food intolerance?",
    "Bins go out on Tuesday night.": "Which day is the rubbish collected?",
    "We drive a 2016 Skoda Octavia.": "What car do we own?",
    "The boiler broke and the plumber wants 400 pounds.": "How much is the heating repair?",
    "My sister lives in Lisbon.": "Where does my sibling reside?",
}
UNRELATED = (
    "What is the capital of Peru?",
    "Explain the CAP theorem.",
    "How do I reverse a list in Python?",
    "Tell me a joke.",
    "Write an email to my boss asking for a raise.",
    "Who painted The Night Watch?",
)
SISTER, BROTHER = "Irene's sister teaches chemistry in Graz.", "Irene's brother repairs violins."


async def saved(proxy, *notes):
    for note in notes:
        await proxy.remember(note)


async def test_a_paraphrase_is_found_by_meaning_and_not_by_words(start_proxy, default_model, tmp_path):
    by_meaning, by_words = await start_proxy(model=default_model), await start_proxy(data=tmp_path / "words")
    await saved(by_meaning, *HOUSEHOLD)
    await saved(by_words, *HOUSEHOLD)

    for note, question in HOUSEHOLD.items():
        assert (await by_meaning.recalled(question))[:1] == [note]
        assert await by_words.recalled(question) == []


async def test_a_captured_paraphrase_reaches_the_provider(proxy_with_model, protocol):
    await proxy_with_model.chat("The boiler broke and the plumber wants 400 pounds.")

    answer = await proxy_with_model.say(Conversation(protocol), "How much is the heating repair?")

    assert "400 pounds" in answer.seen.text


@pytest.mark.parametrize(("notes", "turns"), [(1, 0), (5, 0), (5, 60)])
async def test_an_unrelated_prompt_gets_unknown_however_much_is_stored(proxy_with_model, notes, turns):
    await saved(proxy_with_model, *list(HOUSEHOLD)[:notes])
    talk = Conversation("chat")
    for n in range(turns):
        talk.user(prose(n, 1)).assistant(prose(-n - 1, 1))
    await proxy_with_model.say(talk, "That will do.")

    for prompt in UNRELATED:
        verdict = await proxy_with_model.verdict(prompt)
        assert (verdict["status"], verdict["gate_reason"], verdict["evidence"]) == ("UNKNOWN", "low_relevance", [])


async def test_a_question_about_a_stranger_does_not_get_the_familys_answer(proxy_with_model):
    await saved(proxy_with_model, "Leo's birthday is on 14 March.")

    assert await proxy_with_model.recalled("When is Leo's birthday?") == ["Leo's birthday is on 14 March."]
    assert await proxy_with_model.recalled("When is Anna's birthday?") == []


async def test_other_languages_go_by_their_words_and_do_not_all_look_alike(proxy_with_model):
    # Each with a question that it answers, and one that it does not.
    notes = {
        "Mein Auto ist in der Werkstatt.": ("Wo ist mein Auto?", "Wo ist der Bahnhof?"),
        "La llave está en el cajón de la cocina.": ("¿Dónde está la llave?", "¿Dónde está el museo de la ciudad?"),
        "Моя сестра живёт в Казани.": ("Где живёт моя сестра?", "Какая сегодня погода?"),
        "新的码头明年在青岛启用": ("码头在哪里？", "你的猫在哪里？"),
        "進水式は水曜日に延期された": ("進水式はいつですか", "駅はどこにありますか"),
        "المفتاح تحت السجادة": ("أين المفتاح؟", "كيف حال الطقس؟"),
    }
    await saved(proxy_with_model, *notes)

    for note, (related, unrelated) in notes.items():
        assert await proxy_with_model.recalled(related) == [note]
        assert await proxy_with_model.recalled(unrelated) == []


async def test_an_english_name_that_is_a_foreign_word_still_gets_its_vector(proxy_with_model):
    await saved(proxy_with_model, "Dan drives a van.")

    assert await proxy_with_model.recalled("Who has a vehicle?") == ["Dan drives a van."]


@pytest.mark.parametrize(
    ("note", "queries"),
    [
        ("computeCartTotal throws on an empty basket.", ["computeCartTotal", "Why does the cart total throw?"]),
        ("Set MAX_RETRY_COUNT to 7 in workers.", ["MAX_RETRY_COUNT", "What is the max retry count?"]),
        ("The parser is in src/ingest/xlsx_reader.py.", ["xlsx_reader.py", "Where is the xlsx reader?"]),
        ("Ticket OPS-4471 is about the pager.", ["OPS-4471", "What was ops 4471?"]),
    ],
)
async def test_code_identifiers_are_found_whole_and_by_their_parts(proxy_with_model, note, queries):
    await saved(proxy_with_model, note, "renderSidebar flickers on resize.", "Ticket WEB-1200 is closed.")

    for query in queries:
        assert (await proxy_with_model.recalled(query))[:1] == [note]


async def test_a_long_source_is_found_by_the_meaning_of_one_passage(proxy_with_model):
    fact = "Our daughter cannot eat peanuts, or she needs her adrenaline pen."
    sections = (
        "The stopcock is under the sink, and the fuse box is in the hall.",
        fact,
        "Bins go out on Tuesday night, and glass goes to the bottle bank.",
    )
    # Each paragraph fills most of a passage.
    id_ = await proxy_with_model.remember("\n\n".join(" ".join([each] * 8) for each in sections))

    [evidence] = await proxy_with_model.recall("Is the child allergic to nuts?")

    assert evidence["sources"] == [id_]
    assert fact in evidence["text"]
    assert not any(other in evidence["text"] for other in sections[::2])


async def test_the_middle_of_a_long_reply_is_found_by_its_words_and_quoted_briefly(proxy_with_model):
    advice = "Torque the manifold bolts to 25 newton metres."
    await proxy_with_model.chat("Walk me through it.", f"{prose(1, 30)} {advice} {prose(2, 30)}")

    [quoted] = [text for text in await proxy_with_model.recalled("Manifold bolt torque?") if advice in text]

    assert len(quoted) < 600


async def test_a_follow_up_takes_its_subject_from_the_turns_before(proxy_with_model, protocol):
    await saved(proxy_with_model, SISTER, "Omar's brother breeds goats.", BROTHER)
    talk = Conversation(protocol)
    first = await proxy_with_model.say(talk, "What does Irene's sister do?", "She teaches chemistry.")

    evidence = await proxy_with_model.recalled("and her brother?", {"context": ["What does Irene's sister do?"]})
    second = await proxy_with_model.say(talk, "and her brother?")

    assert SISTER in first.seen.text
    assert evidence[0] == BROTHER
    assert BROTHER in second.seen.text


async def test_a_pronoun_is_read_with_what_came_before_and_a_new_subject_is_not(proxy):
    await saved(proxy, "Irene lives in Graz.", "Omar lives in Leeds.")

    for name, town in (("Irene", "Graz"), ("Omar", "Leeds")):
        before = {"context": [f"I had lunch with {name}.", "That sounds nice."]}
        assert town in (await proxy.recalled("Where do they live?", before))[0]
        assert await proxy.recalled("What is the capital of Peru?", before) == []


async def test_the_users_answer_is_found_by_the_question_that_led_to_it(proxy_with_model):
    decision, aside = "We'll go with BullMQ since we already run Redis.", "My accountant is called Ruth."
    await proxy_with_model.chat("Which queue should we use for sending emails?", "RabbitMQ is mature.", decision)
    await proxy_with_model.chat("How tall is Ben Nevis?", "I cannot say.", aside)

    assert decision in await proxy_with_model.recalled("Which queue do we use for email?")
    assert await proxy_with_model.recalled("How tall is Ben Nevis?") == []


async def test_yesterday_is_read_against_the_day_on_which_it_was_said(proxy):
    broke = "The boiler broke yesterday."
    await proxy.chat(broke, observed_at="2025-03-10T08:00:00Z")
    await proxy.chat("The gutter broke yesterday.", observed_at="2025-06-20")

    [evidence] = await proxy.recall("When did the boiler fail?")
    answer = await proxy.say(Conversation("chat"), "When did the boiler break?")

    assert evidence["dates"] == [{"text": "yesterday", "first": "2025-03-09", "last": "2025-03-09"}]
    assert "(yesterday = 2025-03-09)" in answer.seen.text
    assert (await proxy.recalled("What broke on 9 March 2025?"))[0] == broke
    assert (await proxy.recalled("What broke two days ago?", observed_at="2025-03-11"))[0] == broke


async def test_today_finds_what_is_on_today_and_only_in_hindsight_what_was_said_today(proxy):
    today, said, planned = "2025-03-12T12:00:00Z", "We drive a Skoda.", "The dentist is on 12 March."
    await proxy.chat(planned, observed_at="2025-02-01")
    await proxy.chat(said, observed_at=today)

    assert await proxy.recalled("What is on today?", observed_at=today) == [planned]
    assert said in await proxy.recalled("What did I tell you today?", observed_at=today)


async def test_a_source_that_is_indexed_during_a_search_is_found(proxy, monkeypatch):
    index, index_some, by_words = proxy.memory.store.index, indexer.index_some, proxy.memory.store.index.by_words

    async def idle(*_):
        return False

    async def overtaken(*arguments):
        matches = await by_words(*arguments)
        await index_some(proxy.memory.store)
        return matches

    monkeypatch.setattr(indexer, "index_some", idle)
    monkeypatch.setattr(index, "by_words", overtaken)
    await Shelf(proxy).put("Project Quokka ships in May.")

    assert (await proxy.api("/recall", {"query": "When does Project Quokka ship?"})).json["status"] == "ADMITTED"
