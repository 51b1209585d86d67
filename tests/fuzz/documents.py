"""Targets for documents. Only UnreadableError may come out, and the pieces must give the text back."""

from contextlib import suppress
from xml.parsers.expat import ExpatError

from memvouch.memory.documents import extraction, formats, splitting
from memvouch.memory.documents.formats import Format, UnreadableError, docx, html
from tests.support import files

_PAGE = """<!doctype html><meta charset="iso-8859-2"><title>Łódź</title><style>p {}</style><h2>A &amp; B</h2>
<p hidden>No<p style="display: none">No<div>Yes &#65;<br><pre> a\n b</pre></div><!-- c --><table><tr><td>1<td>2"""


def page(data):
    try:
        source = formats.decoded(data, html.declared_encoding(data))
        assert html.text(source).strip().encode()
    except UnreadableError:
        return


def word(data):
    """The input is the XML of the body. The process that reads a file reports ExpatError as a corrupt one."""
    with suppress(UnreadableError, ExpatError):
        assert docx.text(files.docx(data.decode(errors="ignore"))).strip().encode()


def pieces(data):
    text, before = data.decode(errors="ignore"), ""
    for piece in extraction.of_text(text, Format.MARKDOWN):
        assert 0 < len(piece.text) <= splitting.LONGEST
        assert piece.line == len(f"{before}{piece.text[0]}".encode().splitlines())
        before += piece.text
    assert before == text


def _word_seeds():
    text = files.paragraph("A & B")
    yield f"{files.paragraph('Title', 'berschrift1')}<w:tbl><w:tr><w:tc>{text}</w:tc></w:tr></w:tbl>".encode()
    yield f"<w:del>{text}</w:del><w:p><w:r><w:tab/><w:t>&#65;</w:t><w:br/></w:r></w:p>".encode()


def _text_seeds():
    for end in ("\n", "\r\n", "\r"):
        yield f"# One #\n{'A line of words.' * 9}\n\n```\n# no\n```\n".replace("\n", end).encode() * 30
    yield from (b"x" * 3999 + b"\r\n" + b"y" * 99, "字".encode() * 4100)


TARGETS = {
    "html": (page, lambda: [_PAGE.encode(each) for each in ("utf-8", "iso-8859-2")]),
    "docx": (word, _word_seeds),
    "pieces": (pieces, _text_seeds),
}
