"""Targets for what comes packed: bodies with a Content-Encoding, backups and Word files."""

import gzip
import io
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

import brotli

from memvouch.cli.errors import CommandError
from memvouch.cli.porting import backup
from memvouch.gateway import bodies
from memvouch.gateway.bodies import zstd
from memvouch.memory.documents.formats import docx
from memvouch.memory.erasure_log import ErasureLog
from memvouch.store.database import migrate
from tests.fuzz.options import as_file, cut
from tests.support import files

_CODINGS = {"gzip": gzip, "deflate": zlib, "br": brotli, "zstd": zstd}
_ROOM = 5000
_ERASURES = b'\n{"scope":"s","erasure":{"id":"e","time":1.5,"sources":["src_1"]}}'
_WORDS = "The tide turns at noon."


def _decoded(encoding, chunks):
    """None if it is refused, or is not complete."""
    with patch.object(bodies, "LARGEST_BODY", _ROOM), suppress(bodies.UndecodableError):
        decoder = bodies.Decoder(encoding)
        plain = b"".join(map(decoder.feed, filter(None, chunks)))
        assert len(plain) <= _ROOM
        return plain if decoder.finished else None
    return None


def decoding(data):
    """However it is cut, a body is what its library makes of it, or is refused."""
    encoding, sent = list(_CODINGS)[sum(data[:1]) % len(_CODINGS)], data[1:]
    plain = _decoded(encoding, [sent])
    assert _decoded(encoding, cut(sent)) == plain
    if plain is not None:
        expected = _CODINGS[encoding].decompress(sent)
        # zlib stops after the first of several streams.
        assert plain.startswith(expected) if encoding == "deflate" else plain == expected


def restoring(data):
    """All that a restore does before it changes anything. Only CommandError may come out, and it names a cause."""
    with as_file(data) as path, tempfile.TemporaryDirectory() as beside:
        try:
            with backup._opened(str(path)) as (archive, _), backup._unpacked(archive, "it", Path(beside)) as folder:
                list(ErasureLog(folder / "erasures.log").entries())
        except CommandError as error:
            said = str(error)
        else:
            said = ""
        assert not said.endswith(": None")
        assert not any(Path(beside).iterdir())


def word_file(data):
    """The process that reads a file takes any error to mean a corrupt one. What must not come out is other text."""
    try:
        text = docx.text(data)
    except Exception:  # noqa: BLE001
        return
    assert text.strip("# \n") == _WORDS


def _body_seeds():
    for number, library in enumerate(_CODINGS.values()):
        small, full, over = (library.compress(each) for each in (b'{"a":"\r\n"}', bytes(_ROOM), bytes(_ROOM + 1)))
        yield from (bytes([number]) + each for each in (small, small * 2, full, over))


def _backup_seeds():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.execute("PRAGMA page_size = 512")
        migrate(db)
        store = db.serialize()
    # With a store this short, most changes fall on the zip's own records.
    for content in (store, b"none"):
        with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("memvouch-backup.json", '{"version":1,"time":"2026-03-01T00:00:00Z"}')
            archive.writestr("memvouch.db", content)
            archive.writestr("erasures.log", _ERASURES)
        yield made.getvalue()


TARGETS = {
    "decoding": (decoding, _body_seeds),
    "restoring": (restoring, _backup_seeds),
    "word_file": (word_file, lambda: [files.docx(files.paragraph(_WORDS, "berschrift1"))]),
}
