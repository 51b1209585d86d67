"""Small PDF and DOCX files, and a client for the routes of documents."""

import io
import zipfile
from xml.sax.saxutils import escape

import aiohttp
import pypdf
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from tests.support.proxy import eventually, headers_for

_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def pdf(*pages, password=None):
    writer = pypdf.PdfWriter()
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in names.items()})
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        stream.set_data(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode() if text else b"")
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(made := io.BytesIO())
    return made.getvalue()


def paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{escape(text)}</w:t></w:r></w:p>'


def docx(*blocks, prologue=""):
    """The style `berschrift1` is a heading, as in a German Word."""
    style = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
    with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/styles.xml", f"<w:styles {_WORD}>{style}</w:styles>")
        body = f"<w:body>{''.join(blocks)}</w:body>"
        archive.writestr("word/document.xml", f"{prologue}<w:document {_WORD}>{body}</w:document>")
    return made.getvalue()


class Shelf:
    """One partition's documents."""

    def __init__(self, proxy, partition="default"):
        self._proxy, self._headers = proxy, headers_for(partition=partition)

    def call(self, method, path="", **arguments):
        return self._proxy.request(method, f"/memvouch/v1/documents{path}", headers=self._headers, **arguments)

    async def ok(self, method, path="", **arguments):
        answer = await self.call(method, path, **arguments)
        assert answer.status == 200, answer.raw
        return answer.json

    async def put(self, text, name=None, **fields):
        return await self.ok("POST", json={"text": text, "name": name, **fields})

    async def upload(self, content, filename, **fields):
        form = aiohttp.FormData(fields, quote_fields=False)
        form.add_field("file", io.BytesIO(content), filename=filename, content_type="application/octet-stream")
        return await self.ok("POST", data=form)

    async def finished(self, document):
        async def settled():
            now = await self.ok("GET", f"/{document['id']}")
            return now["status"] in ("done", "failed") and now

        return await eventually(settled)

    async def text(self, document):
        answer = await self.call("GET", f"/{document['id']}/text")
        assert answer.status == 200, answer.raw
        return answer.raw.decode()

    async def names(self, query=""):
        return [each["name"] for each in (await self.ok("GET", query))["items"]]
