"""Counts tokens with o200k_base, and estimates them while its vocabulary is missing."""

import functools
import hashlib
import logging
import os
import threading
from pathlib import Path

import platformdirs
import tiktoken
from tiktoken_ext import openai_public  # type: ignore[import-untyped]

from memvouch.memory import heap

VOCABULARY = "o200k_base"
# The name under which tiktoken caches the vocabulary, and the hash that it expects of it.
CACHED_NAME = "fb374d419588a4632f3f557e76b4b70aebbca790"
_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
# tiktoken overflows its stack on a very long run of one character.
_SLICE = 65_536
log = logging.getLogger(__name__)


class Counter:
    name = "estimate"

    def count(self, text: str) -> int:
        return (len(text.encode()) + 3) // 4


class _Exact(Counter):
    name = VOCABULARY

    def __init__(self, encoding: tiktoken.Encoding) -> None:
        self._encode = encoding.encode_ordinary

    def count(self, text: str) -> int:
        try:
            if len(text) <= _SLICE:
                return len(self._encode(text))
            return sum(len(self._encode(text[at : at + _SLICE])) for at in range(0, len(text), _SLICE))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # noqa: BLE001 - a Rust panic is no Exception, and a count must never fail a request.
            log.warning("count_estimated")
            return super().count(text)


class Tokenizer:
    """`counter` changes at most once, from the estimate to the real one."""

    def __init__(self) -> None:
        self.counter = Counter()
        self.loading = False

    def load_in_background(self, folder: str, *, offline: bool) -> None:
        def load() -> None:
            if cause := self.load(folder, offline=offline):
                log.warning("counts_are_estimates", extra={"fields": {"cause": cause}})

        self.loading = True
        # A daemon, since tiktoken's download has no time limit.
        threading.Thread(target=load, daemon=True).start()

    def load(self, folder: str, *, offline: bool) -> str:
        """Returns why the vocabulary could not be had, if it could not."""
        default = os.environ.get("TIKTOKEN_CACHE_DIR") or platformdirs.user_cache_path("memvouch") / "tiktoken"
        cache = Path(folder or default)
        try:
            # Readiness waits for a vocabulary on disk, and never for a download.
            self.loading = _holds_vocabulary(cache)
            if offline and not self.loading:
                return "offline, and the vocabulary is not cached"
            os.environ["TIKTOKEN_CACHE_DIR"] = str(cache)
            self.counter = _Exact(_encoding())
        except (OSError, ValueError) as error:
            return type(error).__name__
        finally:
            self.loading = False
        return ""


@functools.cache
def _encoding() -> tiktoken.Encoding:
    """As `tiktoken.get_encoding`, which keeps a second copy of the vocabulary, 28 MB, in case it is pickled."""
    definition = openai_public.o200k_base()
    encoding = tiktoken.Encoding(**definition)
    definition["mergeable_ranks"].clear()
    heap.trim()
    return encoding


def _holds_vocabulary(cache: Path) -> bool:
    """tiktoken would download over a file that is damaged, so its hash is checked here first."""
    cached, published = cache / CACHED_NAME, cache / f"{VOCABULARY}.tiktoken"
    for path in (cached, published):
        if path.is_file() and hashlib.sha256(vocabulary := path.read_bytes()).hexdigest() == _SHA256:
            if path == published:
                cached.write_bytes(vocabulary)
            return True
    return False
