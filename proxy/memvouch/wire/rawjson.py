"""Finds values inside JSON without re-serialising it, so that an edit is a splice of bytes."""

import codecs
import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec import Raw

Json = dict[str, Any]
Path = tuple[str | int, ...]
T = TypeVar("T")

_ANY: msgspec.json.Decoder[Any] = msgspec.json.Decoder()
# A float that is out of range, such as 1e999, is valid JSON. It stays as it was written.
_LENIENT: msgspec.json.Decoder[Any] = msgspec.json.Decoder(
    float_hook=lambda text: number if math.isfinite(number := float(text)) else Raw(text.encode())
)
_MEMBERS = msgspec.json.Decoder(dict[str, Raw])
_ELEMENTS = msgspec.json.Decoder(list[Raw])
_KEY = re.compile(rb'\s*[{,]\s*"(?:[^"\\]|\\.)*+"\s*:\s*')
_OBJECT_END = re.compile(rb"\s*(?:\{\s*)?\}\s*")
_BEFORE_ELEMENT = re.compile(rb"\s*[\[,]\s*")
# Escaped backslashes and whole pairs are consumed first, so that only a true lone half is captured.
_SURROGATE = re.compile(rb"\\\\|\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|(\\u(?i:d[89a-f][0-9a-f]{2}))")
# The decoder holds the GIL for about a tenth of a millisecond over this much.
_PIECE = 32_000
LONG = 250_000
# As many as a block that holds a file has.
_FEW_MEMBERS = 10


class MalformedError(ValueError):
    """Not a message of this protocol. The text of the error never quotes the input."""


def _decode(decoder: msgspec.json.Decoder[T], raw: bytes | Raw, fallback: msgspec.json.Decoder[T] | None = None) -> T:
    try:
        try:
            return decoder.decode(raw)
        except msgspec.DecodeError:
            return (fallback or decoder).decode(_mended(bytes(raw)))
    except (ValueError, RecursionError):
        raise MalformedError("not JSON of the expected shape") from None


def _mended(raw: bytes) -> bytes:
    """Clients that cut strings by UTF-16 length send lone surrogates, which msgspec refuses.

    The stand-in has the same length, so every offset still fits the original.
    """
    return _SURROGATE.sub(lambda found: rb"\ufffd" if found[1] else found[0], raw)


def decode(raw: bytes | Raw) -> Any:
    return _decode(_ANY, raw, _LENIENT)


def encode(value: Any) -> bytes:
    return msgspec.json.encode(value)


def encode_sorted(value: Any) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def sorted_pieces(value: Any) -> Iterator[bytes]:
    """What `encode_sorted` gives, in pieces, so that other threads can run while an attached file is encoded."""
    if isinstance(value, str) and len(value) > LONG:
        yield b'"'
        yield from (encode(value[at : at + LONG])[1:-1] for at in range(0, len(value), LONG))
        yield b'"'
    elif isinstance(value, dict) and 0 < len(value) <= _FEW_MEMBERS:
        for at, key in enumerate(sorted(value)):
            yield b"%s%s:" % (b"," if at else b"{", encode(key))
            yield from sorted_pieces(value[key])
        yield b"}"
    else:
        yield encode_sorted(value)


def members(raw: bytes) -> dict[str, slice]:
    """Where each value of an object lies."""
    # Some Windows clients send a BOM, and llama.cpp and servers in Python take it.
    spans, at = {}, len(codecs.BOM_UTF8) if raw.startswith(codecs.BOM_UTF8) else 0
    for key, value in _decode(_MEMBERS, raw[at:]).items():
        if not (found := _KEY.match(raw, at)):
            raise MalformedError("an object repeats a key")
        at = found.end() + len(value)
        spans[key] = slice(found.end(), at)
        # The decoder keeps a repeated key's last value, and lengths alone can add up by chance.
        if not raw.startswith(value, found.end()) and _mended(raw[spans[key]]) != bytes(value):
            raise MalformedError("an object repeats a key")
    if not _OBJECT_END.fullmatch(raw, at):
        raise MalformedError("an object repeats a key")
    return spans


def element_spans(raw: bytes) -> list[slice]:
    """Where each value of an array lies."""
    spans, at = [], 0
    for value in _decode(_ELEMENTS, raw):
        gap = _BEFORE_ELEMENT.match(raw, at)
        assert gap, "valid JSON has a separator before each element"
        at = gap.end() + len(value)
        spans.append(slice(gap.end(), at))
    return spans


def elements(raw: bytes) -> list[Raw]:
    """The values of an array, each as its original bytes."""
    try:
        return _ELEMENTS.decode(raw)
    except (ValueError, RecursionError):
        return [Raw(raw[span]) for span in element_spans(raw)]


def members_and_elements(raw: bytes, key: str) -> tuple[dict[str, slice], list[Raw] | None]:
    """As `members`, with the elements of the array at `key` if it is a long one.

    That array is read once, and in pieces, so that other threads can run in between.
    """
    opening = len(raw) > _PIECE and re.search(rb'"%s"\s*:\s*(\[)\s*\{\s*("\w+")' % key.encode(), raw)
    if opening:
        start = opening.end(1)
        found, at = _leading_elements(raw, start, opening[2])
        rest = raw[:start] + raw[at:]
        with suppress(MalformedError):
            spans = members(rest)
            # If not, what was found is nested in another value.
            if key in spans and spans[key].start == start - 1:
                found += elements(rest[spans[key]])
                return {name: _widened(span, start, at - start) for name, span in spans.items()}, found
    return members(raw), None


def _leading_elements(raw: bytes, at: int, first_key: bytes) -> tuple[list[Raw], int]:
    """The elements from `at` on, but for the last few, and where those begin.

    Where a piece ends is a guess. One that begins between two elements is an array only if it also ends between two.
    """
    between = re.compile(rb'\}\s*(,)\s*\{\s*(?:"role"|%s)' % first_key)
    found, size = list[Raw](), _PIECE
    while guess := between.search(raw, at + size):
        try:
            found += _ELEMENTS.decode(b"".join((b"[", memoryview(raw)[at : guess.start(1)], b"]")))
            at, size = guess.end(1), _PIECE
        except (ValueError, RecursionError):
            size = 2 * (guess.end() - at)
    return found, at


def _widened(span: slice, at: int, by: int) -> slice:
    return slice(span.start + by * (span.start >= at), span.stop + by * (span.stop > at))


def locate(raw: bytes, path: Path) -> slice:
    span = slice(0, len(raw))
    for step in path:
        try:
            inner = members(raw[span])[step] if isinstance(step, str) else element_spans(raw[span])[step]
        except LookupError:
            raise MalformedError("a value is missing") from None
        span = slice(span.start + inner.start, span.start + inner.stop)
    return span


def splice(raw: bytes, span: slice, value: bytes) -> bytes:
    return b"".join((raw[: span.start], value, raw[span.stop :]))


def array(values: Iterable[bytes]) -> bytes:
    return b"[%s]" % b",".join(values)


def as_object(value: Any) -> Json:
    """`value` if it is an object, else an empty one: answers are read leniently."""
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: Any) -> int | None:
    """A token count, if it is one that a receipt can carry (RFC 8785 numbers end at 2**53)."""
    return value if type(value) is int and 0 <= value < 1 << 48 else None


def as_utf8(raw: bytes) -> bytes:
    """JSON as an editor or a Windows shell may have saved it: with a BOM, in UTF-16, or in a Western code page."""
    try:
        return raw.decode(json.detect_encoding(raw)).encode()
    except UnicodeError:
        return raw.decode("cp1252", "replace").encode()
