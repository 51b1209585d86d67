"""Turns a file into pieces in a process of its own, so that no file can stall the server or use up its memory."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from memvouch.evidence import secrets
from memvouch.memory.documents import splitting
from memvouch.memory.documents.formats import LARGEST, Format, UnreadableError, docx, html, pdf
from memvouch.memory.documents.splitting import Piece

CPU_SECONDS, _MEMORY_BYTES, _NICENESS = 600, 2 << 30, 10
_TOO_DEMANDING = f"reading it took more than {CPU_SECONDS // 60} minutes or {_MEMORY_BYTES >> 30} GiB of memory"


def of_text(text: str, format_: Format) -> list[Piece]:
    """For text that has been cleaned."""
    shape = {"has_headings": format_ is not Format.TEXT, "has_lines": format_.is_verbatim}
    return list(splitting.split(text, page=0, masked=secrets.MASK in text, **shape))


def pieces(content: bytes, format_: Format) -> Iterator[Piece]:
    """Raises UnreadableError, and whatever a reader raises at a corrupt file. Text and HTML come as UTF-8."""
    if format_ is Format.PDF:
        size = 0
        for number, page in enumerate(pdf.pages(content), 1):
            if (size := size + len(page)) > LARGEST:
                raise UnreadableError("the PDF unpacks to more than is safe to read")
            text = splitting.cleaned(page)
            yield from splitting.split(text, has_headings=False, has_lines=False, page=number, masked=text != page)
    elif format_.is_verbatim:
        yield from of_text(content.decode(), format_)
    else:
        text = docx.text(content) if format_ is Format.DOCX else html.text(content.decode())
        yield from of_text(splitting.cleaned(text), format_)


async def extract(content: bytes, format_: Format) -> list[Piece]:
    """Raises UnreadableError."""
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    # -P keeps the working directory, which may be the folder being read, off the module path.
    command = sys.executable, "-P", "-m", __name__, format_.name
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=nowhere)
    try:
        async with asyncio.timeout(3 * CPU_SECONDS):
            output, _ = await process.communicate(content)
    except TimeoutError:
        raise UnreadableError(_TOO_DEMANDING) from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        raise InterruptedReadingError(process.returncode)
    found: list[Piece] | str = await asyncio.to_thread(msgspec.msgpack.decode, output, type=list[Piece] | str)
    if isinstance(found, str):
        raise UnreadableError(found)
    return found


class InterruptedReadingError(Exception):
    """The process died, which may be no fault of the file's: Ctrl-C reaches it as well as the server."""


def _confine() -> None:
    if sys.platform == "win32":
        return
    import os
    import resource
    import signal

    def give_up(*_: object) -> None:
        os.write(sys.stdout.fileno(), msgspec.msgpack.encode(_TOO_DEMANDING))
        os._exit(0)

    os.nice(_NICENESS)
    signal.signal(signal.SIGXCPU, give_up)
    limits = {resource.RLIMIT_AS: (_MEMORY_BYTES,) * 2, resource.RLIMIT_CPU: (CPU_SECONDS, CPU_SECONDS + 10)}
    for kind, limit in {**limits, resource.RLIMIT_CORE: (0, 0)}.items():
        # macOS has no limit on address space, and a limit that is already lower cannot be raised.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, limit)


def _main(format_: Format) -> None:
    _confine()
    logging.disable()
    found: list[Piece] | str
    try:
        found = list(pieces(sys.stdin.buffer.read(), format_))
    except UnreadableError as error:
        found = str(error)
    except MemoryError:
        found = _TOO_DEMANDING
    except ImportError:
        raise
    except Exception:  # noqa: BLE001 - A reader raises anything at a corrupt file, and its message may quote that.
        found = f"the file is corrupt or cut short, or is not {format_.name}"
    sys.stdout.buffer.write(msgspec.msgpack.encode(found))


if __name__ == "__main__":
    _main(Format[sys.argv[1]])
