"""The benchmark behind the curve in docs/benchmarks.md still runs, and its yardsticks do what they say."""

import json

from tests.benchmarks import fold_curve, pi_to_chat
from tests.support.conversations import Conversation, prose
from tests.support.prompts import CHAT


async def test_masking_and_a_window_lose_an_old_line_and_the_cache(tmp_path):
    line = "pressure = gauge.read(port_seven)"
    talk = Conversation(CHAT).user("Survey the notes.").step(line)
    for n in range(24):
        talk.step(prose(n, 40))
    (tmp_path / "run.json").write_bytes(talk.assistant(line).encoded())

    arguments = ["--logs", "run", str(tmp_path / "run.json"), "--keep-tokens", "0", "--plot", str(tmp_path / "a.png")]
    (plain, masked, windowed), [lean] = (await fold_curve.main(arguments))["run"]

    assert [point.lines.ratio for point in (plain, masked, windowed)] == [1, 0, 0]
    assert lean.bill < plain.bill == 1 < min(masked.bill, windowed.bill)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_pi_session_loses_only_thinking_unanswered_calls_and_empty_turns():
    call = {"type": "toolCall", "id": "a", "name": "read", "arguments": {"path": "x.ts"}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Read it."}]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, call]},
        {"role": "toolResult", "toolCallId": "a", "content": [{"type": "text", "text": "let x"}]},
        {"role": "assistant", "content": [{**call, "id": "aborted"}]},
        {"role": "bashExecution", "command": "ls", "output": "x.ts"},
    ]
    records = [{"type": "session"}, *({"type": "message", "message": each} for each in messages)]

    function = {"name": "read", "arguments": json.dumps(call["arguments"])}
    assert list(pi_to_chat.convert(records)) == [
        {"role": "user", "content": "Read it."},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "a", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "a", "content": "let x"},
        {"role": "user", "content": "$ ls\nx.ts"},
    ]
