"""Opens a file as it was downloaded: plain, gzipped or a zip. A bomb is refused before it is unpacked far."""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from msgspec import Struct

from memvouch.cli import signals
from memvouch.cli.logs.recording import LogError, NoLogError

LARGEST_ZIP = 8 << 30
# Conversations pack to a fifth or a twentieth of their size, and a bomb to a thousandth.
LARGEST_RATIO, _HARMLESS_BYTES = 200, 8 << 20
# ChatGPT splits a large export into numbered files, and OpenAI's privacy portal wraps those in a second zip.
_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json|conversations[^/]*\.zip", re.IGNORECASE)
_JSON = re.compile(r"[^.].*\.(json|jsonl|ndjson)", re.IGNORECASE)


class Member(Struct, frozen=True):
    """`name` is its path in a zip, if it is in one. `share` says how much of the whole file has been read."""

    name: str
    stream: io.BufferedReader
    share: Callable[[], float]


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, NotImplementedError, UnicodeError):
        raise LogError("its compressed data is damaged or cut short") from None
    except OSError as error:
        raise LogError(f"cannot read it: {error.strerror or 'it is a zip that came through a pipe'}") from None


class _Metered(io.RawIOBase):
    """Counts what is read, and holds that to what it was unpacked from."""

    def __init__(self, file: IO[bytes], packed: "_Metered | None" = None) -> None:
        self._file, self._packed, self.count = file, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _reading():
            chunk = self._file.read(len(buffer))
        buffer[: len(chunk)] = chunk
        self.count += len(chunk)
        if self._packed:
            _check_ratio(self.count, self._packed.count)
        return len(chunk)


class _Pipe(io.FileIO):
    def readinto(self, buffer: Any) -> int | None:
        with signals.interruptible():
            return super().readinto(buffer)


def open_file(path: Path) -> io.BufferedReader:
    """Ctrl-C ends the wait for a pipe or a terminal."""
    if path.is_file():
        return path.open("rb")
    with signals.interruptible():
        return io.BufferedReader(_Pipe(path))


def members(path: Path) -> Iterator[Member]:
    """Raises LogError, as does reading a member."""
    with _reading(), open_file(path) as file:
        size = os.fstat(file.fileno()).st_size
        if file.peek(2).startswith(b"PK"):
            yield from _zipped(file, size, "", 0, 1)
            return
        packed = _Metered(file)
        stream: io.BufferedReader[Any] = _gunzipped(packed) if is_gzip(file) else io.BufferedReader(packed)
        yield Member("", stream, lambda: packed.count / max(size, packed.count, 1))


def plain(file: io.BufferedReader) -> io.BufferedReader:
    """The file itself, or what it unpacks to. Reading that raises LogError."""
    return _gunzipped(_Metered(file)) if is_gzip(file) else file


def is_gzip(file: io.BufferedReader) -> bool:
    return file.peek(2).startswith(b"\x1f\x8b")


def _gunzipped(packed: _Metered) -> io.BufferedReader:
    return io.BufferedReader(_Metered(cast(IO[bytes], gzip.GzipFile(fileobj=packed)), packed))


def _zipped(file: IO[bytes], size: int, prefix: str, done: float, weight: float) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        chosen = _chosen(archive, size, is_inner=bool(prefix))
        total = sum(info.file_size for info in chosen) or 1
        for info in chosen:
            name, part = prefix + info.filename, weight * info.file_size / total
            with archive.open(info) as opened:
                if name.lower().endswith(".zip"):
                    yield from _zipped(opened, info.compress_size, f"{name}/", done, part)
                else:
                    yield _member(name, opened, done, weight / total)
            done += part


def _member(name: str, opened: IO[bytes], done: float, per_byte: float) -> Member:
    metered = _Metered(opened)
    return Member(name, io.BufferedReader(metered), lambda: done + per_byte * metered.count)


def _chosen(archive: zipfile.ZipFile, size: int, *, is_inner: bool) -> list[zipfile.ZipInfo]:
    """A member is never read past the size that it declares, so the declarations can be held to the limits."""
    infos = [info for info in archive.infolist() if not (is_inner and info.filename.lower().endswith(".zip"))]
    matching = (
        [i for i in infos if each.fullmatch(PurePosixPath(i.filename).name)] for each in (_CONVERSATIONS, _JSON)
    )
    if not (chosen := next(filter(None, matching), None)):
        raise NoLogError("it is a zip with no conversations.json and no other JSON in it")
    if any(info.flag_bits & 1 for info in chosen):
        raise LogError("it is an encrypted zip; unpack it first")
    if not all(map(is_plain, chosen)):
        raise LogError("it is a zip that is not compressed with Deflate; unpack it first")
    if (unpacked := sum(info.file_size for info in chosen)) > LARGEST_ZIP:
        raise LogError(f"it is over the limit of {LARGEST_ZIP >> 30} GiB for a zip, unpacked")
    _check_ratio(unpacked, min(size, sum(info.compress_size for info in chosen)))
    return sorted(chosen, key=lambda info: info.filename)


def is_plain(info: zipfile.ZipInfo) -> bool:
    """It needs no password, and can be read a piece at a time: zipfile unpacks bzip2 and LZMA without a bound."""
    return not info.flag_bits & 1 and info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def _check_ratio(unpacked: int, packed: int) -> None:
    if unpacked > max(_HARMLESS_BYTES, LARGEST_RATIO * packed):
        raise LogError(f"it unpacks to over {LARGEST_RATIO} times its size, which is the limit")
