"""A request, split into its history and the rest. `Request` is cheap; `Conversation` reads the messages."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Raw, Struct

from memvouch.wire import rawjson
from memvouch.wire.chat import Chat
from memvouch.wire.items import Item, Role, unmarked
from memvouch.wire.lazy import lazy
from memvouch.wire.messages import Messages
from memvouch.wire.protocol import Fields, Protocol, Restraints
from memvouch.wire.rawjson import MalformedError, as_object, as_objects, as_text
from memvouch.wire.responses import Responses

CHAT, RESPONSES, MESSAGES = Chat(), Responses(), Messages()
_LONGEST_MODEL_NAME = 200
# As many as Anthropic takes. Each costs about 2 KB of memory and a tenth of a millisecond.
MOST_MESSAGES = 100_000
_SKETCHED = 2000


class _UsersMessage(Struct):
    role: Literal["user"]
    type: Literal["message"] = "message"


_USERS_MESSAGE = msgspec.json.Decoder(_UsersMessage)


def _is_users(raw: Raw) -> bool:
    """Without decoding its content, which every request of a conversation sends again."""
    try:
        return bool(_USERS_MESSAGE.decode(raw))
    except (ValueError, RecursionError):
        return False


class Request:
    def __init__(self, protocol: Protocol, body: bytes) -> None:
        self.protocol, self.body, self.fields = protocol, body, Fields(body, protocol.history_field)
        self.model = as_text(self.fields.get("model"))[:_LONGEST_MODEL_NAME]
        user = protocol.end_user(self.fields)
        self.end_user = str(user) if user or type(user) is int else ""

    @lazy
    def is_bare_text(self) -> bool:
        """Responses takes one string for the whole input."""
        span = self.fields.spans.get(self.protocol.history_field)
        return self.protocol is RESPONSES and span is not None and self.body.startswith(b'"', span.start)

    @lazy
    def raws(self) -> list[Raw]:
        if self.fields.history:
            return self.fields.history
        history = self.fields.raw(self.protocol.history_field)
        return [Raw(b'{"role":"user","content":%s}' % history)] if self.is_bare_text else rawjson.elements(history)

    @lazy
    def lead(self) -> list[Item]:
        """The instructions that come before the first message. They may change on every request."""
        if len(self.raws) > MOST_MESSAGES:
            raise MalformedError(f"it has over {MOST_MESSAGES:,} messages")
        items: list[Item] = []
        for raw in self.raws:
            if _is_users(raw) or (item := self.protocol.read_item(raw)).role is not Role.INSTRUCTION:
                return items
            items.append(item)
        raise MalformedError("there is no message")

    @property
    def opening(self) -> bytes:
        return bytes(self.raws[len(self.lead)])

    @property
    def opening_sketch(self) -> bytes:
        """Enough of the opening to tell conversations apart, without a copy of all that may be attached to it."""
        raw = memoryview(self.raws[len(self.lead)])
        return b"%d %s %s" % (len(raw), raw[:_SKETCHED], raw[-_SKETCHED:])

    def shared_with(self, earlier: Sequence[Item]) -> int:
        """How many items after the lead are, byte for byte, those of an earlier request."""
        count = 0
        for raw, item in zip(self.raws[len(self.lead) :], earlier, strict=False):
            if raw != item.raw:
                break
            count += 1
        return count


class Conversation:
    """`everything` is the history as sent. `items` leaves out instructions, and positions count in it."""

    def __init__(self, request: Request, known: Sequence[Item] = ()) -> None:
        """`known` are the first items after the lead, where they have been read before."""
        protocol, lead = request.protocol, request.lead
        self.request, self.protocol, self.model = request, protocol, request.model
        self.everything = [*lead, *known, *map(protocol.read_item, request.raws[len(lead) + len(known) :])]
        instruction = Role.INSTRUCTION
        self.instructions = [item for item in self.everything if item.role is instruction]
        self.items = [item for item in self.everything if item.role is not instruction]
        self.server_history = protocol.server_history(request.fields)
        self.is_side_request = protocol.is_side_request(request.fields, self.everything)
        # Where the input that follows the last reply begins.
        self.newest = len(self.items)
        while self.newest and self.items[self.newest - 1].role is not Role.MODEL:
            self.newest -= 1

    @lazy
    def restraints(self) -> Restraints:
        found = self.protocol.restraints(self.request.fields, self.items, self.model)
        fold = found.edit or ("server_history" if self.server_history else found.fold)
        return Restraints(found.edit, fold, found.edit or found.text)

    @property
    def offers_tools(self) -> bool:
        listed = self.request.fields.raw("tools") or self.request.fields.raw("functions")
        return b"{" in listed or any(item.opaque for item in self.instructions)

    @property
    def is_one_off(self) -> bool:
        """Structured output without tools: a job of a program, not a talk with a person."""
        return self.protocol.structured(self.request.fields) and not self.offers_tools

    def tool_names(self) -> list[str]:
        tools = as_objects(self.request.fields.get("tools"))
        return [as_text((as_object(tool.get("function")) or tool).get("name")) for tool in tools]

    def frame(self) -> tuple[bytes | Raw, ...]:
        """The bytes of the instructions and tools, to tell cheaply whether they have changed."""
        fields = self.request.fields
        return fields.raw("tools"), fields.raw(self.protocol.instruction_field), *(i.raw for i in self.instructions)

    def instruction_texts(self) -> list[str]:
        given = self.request.fields.get(self.protocol.instruction_field)
        texts = [as_text(given), *(as_text(block.get("text")) for block in as_objects(given))]
        return [text for text in texts if text] + [part.text for item in self.instructions for part in item.parts]

    def tools_text(self) -> str:
        tools = self.request.fields.get("tools")
        try:
            # Codex sends its tools as items of the history.
            items = (rawjson.decode(item.raw) for item in self.instructions if item.opaque)
            tools = tools or [tool for item in items for tool in as_objects(item.get("tools"))]
            return rawjson.encode(unmarked(tools)).decode() if tools else ""
        except RecursionError:
            raise MalformedError("the tools are nested too deeply") from None

    def beside_instructions(self) -> set[int]:
        """Positions next to an instruction in mid-history, which must keep its neighbours."""
        found: set[int] = set()
        position = 0
        for item in self.everything:
            if item.role is not Role.INSTRUCTION:
                position += 1
            elif position:
                found |= {position - 1, position}
        return found

    def identity_before_last_text(self) -> bytes:
        """What the last item's identity was, if its last text was added after it had been sent."""
        last = self.items[-1]
        return Item(last.raw, last.role, last.parts[:-1], last.calls, last.answers, opaque=last.opaque).seal().identity
