"""One entry of a history, in terms that fit all three protocols."""

from collections.abc import Collection
from enum import StrEnum
from hashlib import blake2b
from typing import Any

import msgspec
from msgspec import Raw, Struct

from memvouch.wire import rawjson
from memvouch.wire.rawjson import Json, MalformedError, Path

# Clients move these between requests, so they are no part of a message's identity.
CACHE_MARKERS = frozenset({"cache_control", "prompt_cache_breakpoint"})
# Each block copies the tuples that it joins: 100,000 in one message take most of a minute.
MOST_BLOCKS = 10_000


class Role(StrEnum):
    INSTRUCTION = "instruction"
    USER = "user"
    MODEL = "model"
    TOOL = "tool"


class PartKind(StrEnum):
    TEXT = "text"
    CALL = "call"
    RESULT = "result"


class Part(Struct, frozen=True, gc=False):
    """A piece of text in an item. `path` leads to its JSON string; calls, which are never edited, have none."""

    kind: PartKind
    text: str
    path: Path = ()
    failed: bool = False


class Item(Struct, gc=False):
    """A message, or a Responses item. A protocol's reader fills it in and then seals it."""

    raw: Raw
    role: Role = Role.USER
    parts: tuple[Part, ...] = ()
    calls: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    provider_id: str = ""
    reasoning: str = ""
    # One for each piece of reasoning that the provider signed or encrypted.
    signatures: tuple[str, ...] = ()
    # Holds what no source can stand for: media, server tools, anything unknown.
    pinned: bool = False
    # The provider ignores everything before this item.
    compaction: bool = False
    # Server tools that this item started, and those that it finished.
    server_calls: tuple[str, ...] = ()
    server_answers: tuple[str, ...] = ()
    # Hashes of what is neither text nor reasoning.
    opaque: tuple[bytes, ...] = ()
    identity: bytes = b""
    # The content blocks that the client itself says the user did not write.
    inserted: tuple[int, ...] = ()
    # Its bytes may hold a cache marker.
    marked: bool = False
    # Content blocks and tool calls, with the blocks inside results.
    blocks: int = 0

    def count_block(self) -> None:
        self.blocks += 1
        if self.blocks > MOST_BLOCKS:
            raise MalformedError(f"a message has over {MOST_BLOCKS:,} blocks and calls")

    def add(self, kind: PartKind, text: Any, path: Path = (), *, failed: bool = False) -> None:
        if not isinstance(text, str):
            raise MalformedError("text is not a string")
        if text and not text.isspace():
            self.parts += (Part(kind, text, path, failed),)

    def add_call(self, call_id: Any, name: Any, arguments: Any) -> None:
        self.count_block()
        self.calls += (str(call_id),)
        self.add(PartKind.CALL, f"{name} {arguments if isinstance(arguments, str) else _compact(arguments)}")

    def add_content(self, kind: PartKind, content: Any, path: Path, *, failed: bool = False) -> None:
        """Reads content that is a string, or a list of text blocks and others."""
        if not isinstance(content, list):
            self.add(kind, "" if content is None else content, path, failed=failed)
            return
        for at, block in enumerate(content):
            self.add_block(kind, block, (*path, at), failed=failed)

    def add_block(self, kind: PartKind, block: Any, path: Path, *, failed: bool = False) -> None:
        self.count_block()
        if not isinstance(block, dict):
            raise MalformedError("a content block is not an object")
        if block.get("type") in ("text", "input_text", "output_text"):
            self.add(kind, block.get("text"), (*path, "text"), failed=failed)
            self.pin_unknown(block, ("type", "text", "annotations", "citations", "logprobs", "parsed", "parsed_output"))
        else:
            self.pin(block)

    def pin(self, value: Any) -> None:
        self.pinned = True
        value, hashed = unmarked(value), blake2b(digest_size=16)
        for piece in rawjson.sorted_pieces(value) if len(self.raw) > rawjson.LONG else [rawjson.encode_sorted(value)]:
            hashed.update(piece)
        self.opaque += (hashed.digest(),)

    def pin_unknown(self, value: Json, known: Collection[str]) -> None:
        """A field that we do not understand may matter, so its item never leaves. Empty ones say nothing."""
        for key, field in value.items():
            if field and key not in known and key not in CACHE_MARKERS:
                self.pinned = True

    def seal(self) -> "Item":
        """Sets the identity, which ignores cache markers, reasoning and string-versus-block spelling."""
        texts = [(part.kind, part.text) for part in self.parts]
        essence = msgspec.msgpack.encode((self.role, texts, self.calls, self.answers, self.opaque))
        self.identity = blake2b(essence, digest_size=16).digest()
        return self


def unmarked(value: Any) -> Any:
    if isinstance(value, list):
        return [unmarked(each) for each in value]
    if isinstance(value, dict):
        return {key: unmarked(each) for key, each in value.items() if key not in CACHE_MARKERS}
    return value


def _compact(value: Any) -> str:
    return msgspec.json.encode(value).decode()
