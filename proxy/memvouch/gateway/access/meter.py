"""What one request may take from a token budget, and what it has taken."""

import re
from contextlib import suppress

from memvouch.gateway.job import Job
from memvouch.wire import rawjson
from memvouch.wire.answers import Answer
from memvouch.wire.rawjson import MalformedError

# What is taken for an answer's length where the request sets no limit, or the answer broke off without its count.
USUAL_OUTPUT = 4096
_OUTPUT_LIMITS = ("max_tokens", "max_output_tokens", "max_completion_tokens")
_BYTES_A_TOKEN = 4
# The pieces of text, reasoning and arguments in the deltas of all three protocols.
_PIECE = re.compile(
    rb'"(?:delta|text|content|thinking|reasoning|reasoning_content|partial_json|arguments)": ?"((?:[^"\\]++|\\.)*+)"'
)
_TOTAL = re.compile(rb'"total_tokens":\s*([0-9]{1,12})')


class Meter:
    """Without a job, the route is one whose use cannot be foreseen."""

    def __init__(self, job: Job | None) -> None:
        self._input = self._output = self._streamed = 0
        self._runs_on = False
        if job:
            counted = job.receipt.tokens.forwarded
            self._input = round(counted * job.track.scale) if counted else len(job.body) // _BYTES_A_TOKEN
            self._output = USUAL_OUTPUT
        with suppress(MalformedError):
            if job and job.request:
                fields = job.request.fields
                stated = filter(None, (rawjson.as_count(fields.get(name)) for name in _OUTPUT_LIMITS))
                self._output = max(stated, default=USUAL_OUTPUT) * (rawjson.as_count(fields.get("n")) or 1)
                self._runs_on = fields.get("background") is True

    @property
    def most(self) -> int:
        return max(1, self._input + self._output)

    def hear(self, event: bytes) -> None:
        """Usage comes last, so whoever hangs up just before it would have a long answer for the price of a short."""
        if b'delta"' in event:
            self._streamed += sum(-(-len(piece) // _BYTES_A_TOKEN) for piece in _PIECE.findall(event))

    def taken(self, job: Job, answer: Answer) -> int:
        usage = answer.usage
        if answer.outcome == "background":
            return self.most
        if answer.outcome != "complete":
            assumed = self._output if self._runs_on else min(self._output, USUAL_OUTPUT)
            output = max(usage.output or 0, self._streamed, assumed)
        elif usage.output is None:
            output = sum(job.count(part.text) for item in answer.reply for part in item.parts)
        else:
            output = usage.output
        return (self._input if usage.input is None else usage.input) + output


def reported(answer: bytes | bytearray) -> int:
    """Embeddings and the like say what they took, at the end of an answer that may be too long to parse."""
    found = _TOTAL.match(answer, max(0, answer.rfind(b'"total_tokens"')))
    return int(found[1]) if found else 0
