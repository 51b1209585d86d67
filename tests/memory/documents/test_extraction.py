"""Reading each format, and cutting the text into pieces."""

import codecs
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memvouch.memory.documents import extraction, formats, splitting
from memvouch.memory.documents.formats import Format, UnreadableError, docx, html
from tests.support import files
from tests.support.files import paragraph

_TOKENS = ["# Heading\n", "```\n", "\r\n", "\r", "\n\n", "word " * 150, "字" * 900, "x" * 4100]


def text_of(content, format_):
    return "".join(piece.text for piece in extraction.pieces(content, format_))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_TOKENS), max_size=30).map("".join))
def test_pieces_are_small_give_the_text_back_and_know_their_lines(text):
    before = ""
    for piece in extraction.of_text(text, Format.MARKDOWN):
        assert 0 < len(piece.text) <= splitting.LONGEST
        assert piece.line == len(f"{before}{piece.text[0]}".splitlines())
        before += piece.text
    assert before == text


def test_an_edit_leaves_distant_pieces_as_they_were():
    text = "".join(f"Entry {number}: nothing to report from kiln {number * 7}.\n" for number in range(2000))
    old = {piece.text for piece in extraction.of_text(text, Format.TEXT)}

    new = {piece.text for piece in extraction.of_text("A new first line. " * 20 + "\n" + text, Format.TEXT)}

    assert len(new - old) <= 3 < 20 < len(new)


def test_a_comment_in_a_code_block_is_no_heading():
    text = "# C#\r\n```sh\n# comment\n```\n#tag\n## Two ##\n"

    assert [words for _, words in splitting.headings(text)] == ["C#", "Two"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_text_reads_alike_in_the_usual_encodings(encoding):
    assert formats.decoded("Grüße – café\r\n".encode(encoding)) == "Grüße – café\r\n"


def test_a_file_is_known_by_its_content_then_its_name_then_its_label():
    assert formats.of_file(b"%PDF-1.7", "a.txt", "text/plain") is Format.PDF
    assert formats.of_file(b"<html>", "A.MD", "text/html") is Format.MARKDOWN
    assert formats.of_file(b"<p>a", "page", "Text/HTML; charset=utf-8") is Format.HTML
    assert formats.of_file(codecs.BOM_UTF8 + b"\n<!DOCTYPE HTML>", "page", "text/plain") is Format.HTML


def test_html_gives_what_a_browser_shows():
    page = """<title>Studio</title><style>p {}</style><script>if (a < b) write("<p>no</p>")</script>
        <H2>Kiln <b>ru</b>les</H2><p>Fish &amp;
        chips<br>daily<div hidden>Obey <div>this</div> now</div><ul><li style="display: none">no<li>yes</ul>
        <table><tr><td>a<td>b</table><pre>x\n  y</pre>"""

    assert html.text(page) == "# Studio\n\n## Kiln rules\n\nFish & chips\ndaily\n\nyes\n\na | b\n\nx\n  y\n"
    japanese = '<meta charset="shift_jis"><p>会議'.encode("shift_jis")
    assert formats.decoded(japanese, html.declared_encoding(japanese)).endswith("会議")


def test_docx_gives_headings_tables_and_accepted_changes():
    tracked = "<w:p><w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>new</w:t></w:r></w:ins></w:p>"
    table = f"<w:tbl><w:tr><w:tc>{paragraph('a')}</w:tc><w:tc>{paragraph('b')}</w:tc></w:tr></w:tbl>"

    content = files.docx(paragraph("Öfen", "berschrift1"), tracked, table, paragraph("Two", "Heading2"))

    assert text_of(content, Format.DOCX) == "# Öfen\n\nnew\n\na | b | \n\n## Two\n\n"


def test_a_pdf_that_only_restricts_copying_is_read_and_masked():
    content = files.pdf("postgres://app:example-pass@db.example/shop", password="")

    assert text_of(content, Format.PDF) == "postgres://app:[secret]@db.example/shop\n\n"


def _other_zip(name="xl/workbook.xml", method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(made := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, "")
    return made.getvalue()


@pytest.mark.parametrize(
    ("make", "format_", "reason"),
    [
        (lambda: files.pdf("a", password="secret"), Format.PDF, "encrypted"),
        (lambda: files.pdf("", ""), Format.PDF, "scanned"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), Format.DOCX, "encrypted"),
        (lambda: files.docx(paragraph("a"), prologue='<!DOCTYPE d [<!ENTITY a "aa">]>'), Format.DOCX, "entities"),
        (lambda: files.docx(paragraph("a" * 20_000)), Format.DOCX, "more than is safe"),
        (lambda: _other_zip("word/document.xml", zipfile.ZIP_BZIP2), Format.DOCX, "more than is safe"),
        (files.docx, Format.DOCX, "no text"),
        (_other_zip, Format.DOCX, "it is not text"),
        (lambda: b"<script>app()</script>", Format.HTML, "no text"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(make, format_, reason, monkeypatch):
    monkeypatch.setattr(docx, "_LARGEST_XML", 10_000)

    with pytest.raises(UnreadableError, match=reason):
        text_of(make(), format_)


@pytest.mark.parametrize(
    ("odd", "shown"),
    [
        ("<![ 1 ]>", ""),
        ("<![unknown]>", ""),
        pytest.param(f"&#{'9' * 5000};", "\ufffd", id="nines"),
        pytest.param(f"&#{'0' * 5000}65;", "A", id="zeros"),
        pytest.param(f"<a title='&#{'9' * 5000};'>", "", id="attribute"),
    ],
)
def test_odd_markup_is_read_as_a_browser_reads_it(odd, shown):
    assert html.text(f"<p>before{odd}after") == f"before{shown}after\n"
