"""What the operator has said may not be captured in a partition: whole roles, and text that matches a pattern."""

import json
import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.gate import Inquiry
from memvouch.evidence.sources import Authority, Kind, Source, Status
from memvouch.settings import Capture, CaptureSettings, Modes, PartitionSettings, Settings, patterns
from memvouch.wire.items import Role

_ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+')


class Withholding(Struct, frozen=True):
    user: bool = False
    assistant: bool = False
    tool: bool = False
    exclude: tuple[str, ...] = ()
    # Capture is off unless a request turns it on.
    by_default: bool = False

    @classmethod
    def of(cls, settings: Settings, partition: str, in_path: str = "") -> "Withholding":
        """The nearest switch wins, and patterns add up."""
        return _withholding(settings.capture, settings.defaults, *settings.of_partition(partition, in_path))

    def switches_off(self, role: Role, authority: Authority, kind: Kind) -> bool:
        """Text of two roles needs both: a call is the assistant's, and a harness's summary repeats the user."""
        return (
            (self.user and role is not Role.MODEL and kind is not Kind.OUTPUT)
            or (self.assistant and authority is Authority.ASSISTANT)
            or (self.tool and kind is not Kind.MESSAGE)
        )

    def excludes(self, text: str) -> bool:
        if not self.exclude:
            return False
        # A call's arguments are JSON, in which a newline or an accent is spelt with letters.
        spellings = {text, _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text)}
        encoded = [each.encode(errors="replace") for each in spellings]
        return any(patterns.compiled(pattern)(each) for pattern in self.exclude for each in encoded)

    def confines(self, source: Source, capture: Capture) -> bool:
        """Whether a message may go to no server but the upstream. A request that only asks not to be stored may."""
        if source.status is not Status.WITHHELD:
            return not source.has_text
        by_header_alone = capture is Capture.OFF and not (self.by_default or self.user or self.assistant)
        return not by_header_alone or self.excludes(source.text)

    def screened(self, inquiry: Inquiry) -> Inquiry:
        """`inquiry`, such that no excluded text leaves this process with it."""
        if not self.exclude or inquiry.withheld:
            return inquiry
        before = [turn for turn in inquiry.before if not self.excludes(turn)]
        return replace(inquiry, before=before, withheld=self.excludes(inquiry.query))


@lru_cache(maxsize=64)
def _withholding(general: CaptureSettings, defaults: Modes, *levels: PartitionSettings) -> Withholding:
    def is_off(role: str) -> bool:
        own = (getattr(level, f"capture_{role}") for level in levels)
        return next(filter(None, own), getattr(general, role)) is Capture.OFF

    exclude = dict.fromkeys([*general.exclude, *(each for level in levels for each in level.exclude)])
    usual = next((level.capture for level in (*levels, defaults) if level.capture), Capture.ON)
    return Withholding(is_off("user"), is_off("assistant"), is_off("tool"), tuple(exclude), usual is Capture.OFF)
