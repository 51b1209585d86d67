"""Reads a request's path: `/r/RUN`, `/u/UPSTREAM`, then `/p/PARTITION`, then the provider's own route."""

import re
from urllib.parse import unquote, unquote_to_bytes

from msgspec import Struct

from memvouch.gateway.errors import RefusalError
from memvouch.wire.conversation import CHAT, MESSAGES, RESPONSES
from memvouch.wire.protocol import Protocol

_PREFIXES = re.compile(r"(?:/r/([0-9a-f]{12}))?(?:/u/([^/]+))?(?:/p/([^/]+))?(.*)", re.DOTALL)
_ORDER = "the prefixes are /r/ with 12 hex digits, /u/UPSTREAM and /p/PARTITION, in that order and each with a name"
_MISPLACED = "the memory API is at /memvouch/v1, with no /v1 before it, and a slash in a partition's name is %2F"
# Providers mount the same routes under different bases. Threads and stored completions have messages too.
_ENDPOINTS = [
    (re.compile(pattern), protocol, replay_only)
    for pattern, protocol, replay_only in (
        (r".*/chat/completions/?", CHAT, False),
        (r".*/responses/?", RESPONSES, False),
        (r".*/responses/(compact|input_tokens)", RESPONSES, True),
        (r"(.*/v1)?/messages/?", MESSAGES, False),
        (r"(.*/v1)?/messages/count_tokens", MESSAGES, True),
    )
]


class Route(Struct, frozen=True):
    upstream: str
    partition: str
    # What follows the prefixes, still percent-encoded.
    path: str
    protocol: Protocol | None
    # The request carries a history but is no turn of it.
    replay_only: bool = False
    # The random label that `wrap` gives one run of a tool, to find its receipts by.
    run: str = ""
    # What stands before `path`, as it was sent.
    prefix: str = ""

    @property
    def is_providers(self) -> bool:
        """Anything else, such as a browser's request for an icon, is nobody's business upstream."""
        return bool(self.protocol or self.upstream or self.partition or self.path.startswith(("/v1/", "/openai/")))


def parse(raw_path: str) -> Route:
    found = _PREFIXES.fullmatch(raw_path)
    assert found, "the pattern matches any text"
    run, upstream, partition, path = found.groups("")
    protocol, replay_only = _USUAL.get(path) or _endpoint(path)
    names = decode_name(upstream), decode_name(partition)
    return Route(*names, path, protocol, replay_only, run, raw_path.removesuffix(path))


def _endpoint(path: str) -> tuple[Protocol | None, bool]:
    if not {".", ".."}.isdisjoint(re.split(r"[/\\]", unquote(path))) or path[:1] not in ("", "/"):
        raise RefusalError(400, "invalid_path", "the path must begin with a slash and hold no dot segments")
    # Most likely an unset variable. Going on would use the default upstream, or pool one user's memory with others'.
    if path.startswith(("/r/", "/u/", "/p/")):
        raise RefusalError(400, "invalid_path", _ORDER)
    # It would pass through, and take a note or a question to the provider.
    if "/memvouch/v1/" in path and not path.startswith("/memvouch/"):
        raise RefusalError(400, "invalid_path", _MISPLACED)
    return next((each[1:] for each in _ENDPOINTS if each[0].fullmatch(path)), (None, False))


_USUAL = {path: _endpoint(path) for path in ("/v1/chat/completions", "/v1/responses", "/v1/messages")}


def decode_name(sent: str) -> str:
    if sent.isascii() and "%" not in sent:
        return sent
    try:
        return unquote_to_bytes(sent.encode("utf-8", "surrogateescape")).decode()
    except UnicodeError:
        raise RefusalError(400, "invalid_name", "names must be percent-encoded UTF-8") from None
