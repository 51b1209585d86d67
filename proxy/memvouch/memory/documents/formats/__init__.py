"""The formats that can be read, and how to tell them apart. The readers run in a process of their own."""

from enum import StrEnum
from pathlib import PurePosixPath

from memvouch.settings import loading

# Of an upload in bytes, and of the text that is taken from it in characters.
LARGEST = 50 << 20
_SNIFFED = 1024


class Format(StrEnum):
    TEXT = "text/plain"
    MARKDOWN = "text/markdown"
    HTML = "text/html"
    PDF = "application/pdf"
    DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

    @property
    def is_verbatim(self) -> bool:
        return self in (Format.TEXT, Format.MARKDOWN)


class UnreadableError(ValueError):
    """The message is the reason that the user is given. It is stored, so it never quotes the file."""


SUFFIXES = {
    **dict.fromkeys((".txt", ".text", ".rst", ".org", ".adoc"), Format.TEXT),
    **dict.fromkeys((".md", ".markdown", ".mdx"), Format.MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
    ".pdf": Format.PDF,
    ".docx": Format.DOCX,
}
_ALIASES = {"text/x-markdown": Format.MARKDOWN, "application/xhtml+xml": Format.HTML}
_MEDIA_TYPES = {each.value: each for each in Format} | _ALIASES
UNSUPPORTED = "it is not text, Markdown, HTML, PDF or DOCX"


def named(media_type: str) -> Format | None:
    return _MEDIA_TYPES.get(media_type.partition(";")[0].strip().lower())


def by_suffix(name: str) -> Format | None:
    return SUFFIXES.get(PurePosixPath(name).suffix.lower())


def of_file(content: bytes, name: str, media_type: str) -> Format:
    """Clients label files carelessly, so the content counts most, then the name, and then the label."""
    if content.startswith(b"%PDF-"):
        return Format.PDF
    if content.startswith(b"PK\x03\x04"):
        return Format.DOCX
    opening = content[:_SNIFFED].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    sniffed = Format.HTML if opening.startswith((b"<!doctype html", b"<html")) else Format.TEXT
    return by_suffix(name) or (sniffed if (said := named(media_type)) in (None, Format.TEXT) else said or sniffed)


def decoded(content: bytes, encoding: str = "") -> str:
    """Raises UnreadableError. `encoding` is one that the file declares, and is tried where UTF-8 fails."""
    try:
        text = loading.decoded(content) if not encoding or _is_unicode(content) else content.decode(encoding)
        text.encode()
    except (UnicodeError, LookupError):
        raise UnreadableError(f"{UNSUPPORTED}, or is in an encoding other than Unicode and Windows-1252") from None
    opening = text[: 8 * _SNIFFED]
    if 50 * sum(each < " " and each not in "\t\n\r\f\x1b" for each in opening) > max(len(opening), 100):
        raise UnreadableError(UNSUPPORTED)
    return text


def _is_unicode(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True
