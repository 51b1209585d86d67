"""Counts tokens with o200k_base, and estimates them while its vocabulary is missing."""

import binascii
import codecs
import hashlib
import io
import logging
import os
import threading
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import platformdirs
import tiktoken

from memvouch.memory import heap, loaders

VOCABULARY = "o200k_base"
# The name under which tiktoken caches the vocabulary, so that the two can share a folder.
CACHED_NAME = "fb374d419588a4632f3f557e76b4b70aebbca790"
# These three are as in `tiktoken_ext.openai_public`, which gives them only with its own slow reading and download.
_URL = f"https://openaipublic.blob.core.windows.net/encodings/{VOCABULARY}.tiktoken"
_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
_PIECES = (
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# tiktoken overflows its stack on a very long run of one character.
_SLICE = 65_536
# Counting needs no GIL, and for more characters than this a second thread saves more than it takes to wake.
_MOST_ALONE = 100_000
_SILENCE_SECONDS = 60
# Built once for the process.
_encodings: dict[str, tiktoken.Encoding] = {}
log = logging.getLogger(__name__)


class Counter:
    name = "estimate"

    def count(self, text: str) -> int:
        return (len(text.encode()) + 3) // 4

    def count_each(self, texts: Sequence[str]) -> list[int]:
        return [*map(self.count, texts)]


class _Exact(Counter):
    name = VOCABULARY

    def __init__(self, encoding: tiktoken.Encoding) -> None:
        self._encode, self._second = encoding.encode_ordinary, ThreadPoolExecutor(1, thread_name_prefix="count")

    def count(self, text: str) -> int:
        try:
            if len(text) <= _SLICE:
                return len(self._encode(text)) if text else 0
            return sum(len(self._encode(text[at : at + _SLICE])) for at in range(0, len(text), _SLICE))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # noqa: BLE001 - a Rust panic is no Exception, and a count must never fail a request.
            log.warning("count_estimated")
            return super().count(text)

    def count_each(self, texts: Sequence[str]) -> list[int]:
        if sum(map(len, texts)) <= _MOST_ALONE:
            return super().count_each(texts)
        counts, uncounted = [0] * len(texts), enumerate(texts)

        def take_turns() -> None:
            for at, text in uncounted:
                counts[at] = self.count(text)

        helping = self._second.submit(take_turns)
        take_turns()
        # If the second thread is still busy with another request, this one does not wait for it.
        if not helping.cancel():
            helping.result()
        return counts


class Tokenizer:
    """`counter` changes at most once, from the estimate to the real one."""

    def __init__(self) -> None:
        self.counter = Counter()
        self.loading = False

    def load_in_background(
        self, folder: str, *, offline: bool, ca_bundle: str = "", after: threading.Event | None = None
    ) -> None:
        def load() -> None:
            if cause := self.load(folder, offline=offline, ca_bundle=ca_bundle):
                log.warning("counts_are_estimates", extra={"fields": {"cause": cause}})

        self.loading = True
        loaders.start(load, after)

    def load(self, folder: str, *, offline: bool, ca_bundle: str = "") -> str:
        """Returns why the vocabulary could not be had, if it could not."""
        default = os.environ.get("TIKTOKEN_CACHE_DIR") or platformdirs.user_cache_path("memvouch") / "tiktoken"
        cache = Path(folder or default)
        try:
            vocabulary = _stored(cache)
            # Readiness waits for a vocabulary on disk, and never for a download.
            self.loading = bool(vocabulary)
            if not vocabulary:
                if offline:
                    return "offline, and the vocabulary is not cached"
                if not _is_whole(vocabulary := _download(ca_bundle)):
                    return "what was downloaded is not the vocabulary"
                with suppress(OSError):  # A read-only folder only costs the next start another download.
                    _store(vocabulary, cache)
            self.counter = _Exact(_encoding(vocabulary))
        except (OSError, ValueError) as error:
            return type(error).__name__
        finally:
            self.loading = False
        return ""


def _encoding(vocabulary: bytes) -> tiktoken.Encoding:
    if VOCABULARY not in _encodings:
        # Each line is a token in base64 and its rank, which is the line's number.
        ranks = {binascii.a2b_base64(line.split()[0]): rank for rank, line in enumerate(io.BytesIO(vocabulary))}
        _encodings[VOCABULARY] = tiktoken.Encoding(
            VOCABULARY, pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={}
        )
        # It has made its own copy, and would keep these 28 MB in case it is pickled.
        ranks.clear()
        heap.trim()
    return _encodings[VOCABULARY]


def _is_whole(vocabulary: bytes) -> bool:
    return hashlib.sha256(vocabulary).hexdigest() == _SHA256


def _stored(cache: Path) -> bytes:
    """Empty if it is missing or damaged."""
    files = (path.read_bytes() for path in (cache / CACHED_NAME, cache / f"{VOCABULARY}.tiktoken") if path.is_file())
    # Git on Windows, or an editor, may have added these.
    cleaned = (each.removeprefix(codecs.BOM_UTF8).replace(b"\r", b"") for each in files)
    return next(filter(_is_whole, cleaned), b"")


def _store(vocabulary: bytes, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    # Several workers may be at it.
    (partial := cache / f"{CACHED_NAME}.{uuid.uuid4()}.tmp").write_bytes(vocabulary)
    partial.replace(cache / CACHED_NAME)


def _download(ca_bundle: str) -> bytes:
    import requests

    response = None
    if ca_bundle:
        # requests trusts a bundle instead of the usual authorities, and ours is meant to add to them.
        with suppress(requests.exceptions.SSLError):
            response = requests.get(_URL, timeout=_SILENCE_SECONDS, verify=ca_bundle)
    if response is None:
        response = requests.get(_URL, timeout=_SILENCE_SECONDS)
    response.raise_for_status()
    return response.content
