"""The text of a Word document, with its headings marked as in Markdown. The XML is streamed."""

import io
import re
import zipfile
from collections.abc import Callable
from xml.parsers import expat

from memvouch.memory.documents.formats import LARGEST, UNSUPPORTED, UnreadableError

# Word writes about ten bytes of markup for each character.
_LARGEST_XML = 8 * LARGEST
# Encrypted documents, like those of Word 2003, are OLE files.
_OLE = b"\xd0\xcf\x11\xe0"
_MAIN = re.compile(r"word/document\d*\.xml")
_HEADING = re.compile(r"heading ?([1-9])|title", re.IGNORECASE)
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box is written twice, and tracked changes keep the text and the style that they removed.
_SKIPPED = {"Fallback", "del", "moveFrom", "pPrChange", "tabs"}
_Start = Callable[[str, dict[str, str]], None]


def text(content: bytes) -> str:
    if content.startswith(_OLE):
        raise UnreadableError("the document is encrypted, or in Word's old format; save it as DOCX without a password")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if not (main := next(filter(_MAIN.fullmatch, names), None)):
            raise UnreadableError(UNSUPPORTED)
        styles = _Styles()
        if "word/styles.xml" in names:
            _parse(archive, "word/styles.xml", styles.start)
        body = _Body(styles.levels)
        for name in (main, "word/footnotes.xml", "word/endnotes.xml"):
            if name in names:
                _parse(archive, name, body.start, body.end, body.characters)
    if not (found := "".join(body.written)).strip():
        raise UnreadableError("the document has no text; if it holds scans, put them through OCR first")
    return found


def _parse(
    archive: zipfile.ZipFile,
    name: str,
    start: _Start,
    end: Callable[[str], None] = lambda _: None,
    characters: Callable[[str], None] | None = None,
) -> None:
    member = archive.getinfo(name)
    if member.flag_bits & 1:
        raise UnreadableError("the document is encrypted; upload a copy without a password")
    # zipfile gives no more than the size that is declared here. It unpacks other methods, which Word lacks, whole.
    if member.file_size > _LARGEST_XML or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("the document unpacks to more than is safe to read")

    def refuse(*_: object) -> None:
        raise UnreadableError("the document declares XML entities, which Word never does and which are unsafe to read")

    def local(tag: str) -> str:
        return tag.rpartition(":")[2]

    parser = expat.ParserCreate()
    parser.buffer_text, parser.StartDoctypeDeclHandler, parser.CharacterDataHandler = True, refuse, characters
    parser.StartElementHandler = lambda tag, given: start(local(tag), {local(key): given[key] for key in given})
    parser.EndElementHandler = lambda tag: end(local(tag))
    with archive.open(member) as stream:
        parser.ParseFile(stream)


def _level(style: str) -> int:
    return int(found[1] or 1) if (found := _HEADING.fullmatch(style)) else 0


class _Styles:
    """A style's id is in the author's language, and its name in English."""

    def __init__(self) -> None:
        self.levels, self._id = dict[str, int](), ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "style":
            self._id = attributes.get("styleId", "")
        elif tag == "name":
            self.levels[self._id] = _level(attributes.get("val", ""))


class _Body:
    def __init__(self, levels: dict[str, int]) -> None:
        self.written, self._levels, self._run = list[str](), levels, list[str]()
        self._skipping = self._cells = self._level = self._size = 0
        self._in_text = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._skipping or tag in _SKIPPED:
            self._skipping += 1
        elif tag == "pStyle":
            style = attributes.get("val", "")
            self._level = self._levels.get(style) or _level(style)
        elif tag in _CHARACTERS:
            self._run.append(_CHARACTERS[tag])
        else:
            self._in_text = tag == "t"
            self._cells += tag == "tc"

    def characters(self, text: str) -> None:
        if self._in_text:
            self._run.append(text)
            self._size += len(text)
            if self._size > LARGEST:
                raise UnreadableError("the document unpacks to more than is safe to read")

    def end(self, tag: str) -> None:
        self._in_text = False
        if self._skipping:
            self._skipping -= 1
        elif tag == "p":
            if paragraph := "".join(self._run).strip():
                mark = "#" * min(self._level, 6)
                self.written.append(f"{paragraph} " if self._cells else f"{mark} {paragraph}\n\n".lstrip(" "))
            self._run, self._level = [], 0
        elif tag in ("tc", "tr", "tbl"):
            self._cells -= tag == "tc"
            self.written.append("| " if tag == "tc" else "\n")
