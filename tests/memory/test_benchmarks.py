"""The benchmarks behind docs/benchmarks.md still run, read the public formats, and count what they say they count."""

import json

import msgspec
import pytest

from memvouch.evidence import words
from tests.benchmarks import histories, recall_quality, recall_speed

BEES, ROOF = "I keep three hives of bees behind the old dairy.", "The roof was mended with slate from Wales."


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


@pytest.fixture
def locomo(tmp_path):
    def session(number, text, **more):
        turns = [{"speaker": "Ana", "dia_id": f"D{number}:1", "text": text, **more}]
        return {f"session_{number}": turns, f"session_{number}_date_time": f"1:05 pm on {number} May, 2024"}

    qa = [
        {"question": "Where are the hives of bees?", "evidence": ["D2:1"], "category": 4},
        {"question": "Where are the hives of bees kept?", "evidence": ["D:2:01; D10:1"], "category": 1},
        {"question": "Name a moon of Saturn.", "evidence": [], "category": 3},
        {"question": "How much did the roof slate cost?", "evidence": ["D10:1"], "category": 5},
    ]
    talk = session(10, ROOF, blip_caption="a barn") | session(2, BEES) | {"session_11_date_time": "unused"}
    return write(tmp_path / "locomo10.json", [{"sample_id": "one", "conversation": talk, "qa": qa}])


def test_locomos_sessions_are_put_in_order_and_its_ids_mended(locomo):
    [history] = histories.read(locomo)

    assert [(each.date, each.turns[0].message) for each in history.sessions] == [
        ("2024-05-02T13:05:00+00:00", f"Ana: {BEES}"),
        ("2024-05-10T13:05:00+00:00", f"Ana: {ROOF} [photo: a barn]"),
    ]
    assert history.questions[1].evidence == ["D2:1", "D10:1"]


async def test_containment_and_silence_are_counted_alike_in_either_format(locomo, tmp_path):
    lines = tmp_path / "converted.jsonl"
    lines.write_bytes(msgspec.json.encode(histories.read(locomo)[0]))

    figures = await recall_quality.main([str(locomo), str(lines), "--model", ""])

    expected = {"contained": 0.75, "whole": 0.75, "unrelated": 1, "unanswerable": 0, "contained: multi-hop": 0.5}
    assert figures[locomo].items() >= expected.items()
    assert figures[lines].items() >= expected.items()


async def test_beams_old_value_without_the_new_is_stale(tmp_path):
    def batch(id_, text, **more):
        user = {"role": "user", "id": id_, "content": f"{text} ->-> 1,2", **more}
        return {"turns": [[user, {"role": "assistant", "id": id_ + 1, "content": "Noted."}]]}

    cited = {"original_info": [0], "updated_info": [[2]]}
    questions = {
        "knowledge_update": [{"question": "How many hives of bees?", "source_chat_ids": cited}],
        "abstention": [{"question": "Name a moon of Saturn."}],
    }
    write(tmp_path / "100K/1/chat.json", [batch(0, BEES, time_anchor="March-15-2024"), batch(2, ROOF)])
    write(tmp_path / "100K/1/probing_questions/probing_questions.json", questions)

    [figures] = (await recall_quality.main([str(tmp_path / "100K"), "--model", ""])).values()

    assert (figures["contained"], figures["stale"], figures["unanswerable"]) == (0, 1, 1)
    assert [each.turns[0].text for each in histories.read(tmp_path)[0].sessions] == [BEES, ROOF]


async def test_a_file_in_no_known_format_is_named(tmp_path):
    with pytest.raises(SystemExit, match=r"other\.json cannot be read"):
        await recall_quality.main([str(write(tmp_path / "other.json", [{"id": 1}]))])


async def test_the_speed_benchmarks_queries_find_something_and_its_paraphrases_share_no_word(model_folder):
    arguments = ["--sources", "400", "--queries", "10", "--themes", "20", "--model", str(model_folder)]

    [figures] = await recall_speed.main(arguments)

    assert figures.admitted >= 0.8
    assert all(set(words.terms(a)).isdisjoint(words.terms(b)) for a, b in recall_speed.PARAPHRASES.items())
