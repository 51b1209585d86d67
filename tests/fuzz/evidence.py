"""Targets for what we wrote and later read back: fences, and exports of the ledger."""

import gzip
import io
import json
from contextlib import redirect_stdout, suppress

import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from memvouch.cli.errors import CommandError
from memvouch.cli.ledger import files, telling, verifying
from memvouch.evidence import echoes, fence
from memvouch.evidence.sources import Extract
from memvouch.receipts import audit, exports, merkle, signing
from tests.evidence.samples import source
from tests.fuzz.options import as_file

_SIGNER = signing.Signer(Ed25519PrivateKey.from_private_bytes(bytes(32)), b"secret")
_KEYS = {_SIGNER.key_id: _SIGNER.public_key}
_ENTRIES = [json.loads(_SIGNER.sign_with_hmac("erasure", {"id": f"rcpt_{n}", "sources": n})) for n in (1, 2)]
_LEAVES = [merkle.leaf_hash(rfc8785.dumps(each)) for each in _ENTRIES]


def fencing(data):
    """No text can close the fence that quotes it, or pass for another source."""
    text = data.decode(errors="ignore")
    ends = [at for found in fence.read(text) for at in found.span]
    assert ends == sorted(ends)
    assert len(echoes.strip(text)) <= len(text)
    sources = [source(each, f"src_{number}") for number, each in enumerate(text.split("\0"))]
    written = fence.write("Recalled.", [Extract.whole(each) for each in sources])
    [found] = fence.read(written)
    assert [(id_, fence.GAP.join(pieces)) for id_, pieces in found.quotes] == [(s.id, s.text) for s in sources]
    assert fence.strip(f"before {written} after") == "before  after"


def auditing(data):
    """Only a refusal may come out, and a ledger that verifies holds what was signed, in order."""
    with as_file(data) as path, redirect_stdout(io.TextIOWrapper(io.BytesIO())):
        for read in (verifying._public_keys, verifying._checkpoint):
            with suppress(CommandError):
                read(str(path))
        for earlier in (None, _checkpoint(1, _LEAVES[0])):
            with suppress(CommandError, audit.NotAnExportError):
                report = audit.verify(files.records(str(path)), _KEYS, earlier, b"secret")
                telling.tell(report, as_json=bool(earlier))
                values = [value for _, value in files.records(str(path))]
                header, *lines = values[0] + values[1:] if isinstance(values[0], list) else values
                if report.checkpoint and header["format"] == exports.LEDGER:
                    assert [line["entry"] for line in lines] == _ENTRIES


def _checkpoint(size, root):
    fields = {"log": "log_1", "size": size, "root": root.hex(), "time": "2026-03-01T00:00:00Z"}
    return json.loads(_SIGNER.sign("checkpoint", fields))


def _fence_seeds():
    written = fence.write("Recalled.", [Extract(source("One. Two. Three."), ((0, 4), (10, 16)))])
    result = json.dumps({"about": echoes.ABOUT, "evidence": [written]})
    return [each.encode() for each in (f"Hi\0{written}\0{written.upper()}", result, json.dumps(result), written[:-9])]


def _ledger_seeds():
    published = signing.jwks(_KEYS)
    rotation = json.loads(_SIGNER.sign("rotation", {"key": published["keys"][0]}))
    header = {"version": 1, "checkpoint": _checkpoint(2, merkle.node_hash(*_LEAVES)), "key_entries": [rotation]}
    lines = [{"index": at, "entry": entry, "path": [_LEAVES[1 - at].hex()]} for at, entry in enumerate(_ENTRIES)]
    ledger = [header | {"format": exports.LEDGER}, *lines]
    receipt = header | {"format": exports.RECEIPT, "proof": None} | lines[0]
    consistency = header | {"format": exports.CONSISTENCY, "from": 1, "path": [_LEAVES[1].hex()]}
    for values in (ledger, [ledger], [receipt], [consistency], [{"items": _ENTRIES}], [published]):
        yield from ("\n".join(json.dumps(each, indent=indent) for each in values).encode() for indent in (None, 1))
    yield gzip.compress(json.dumps(ledger).encode(), mtime=0)


TARGETS = {"fencing": (fencing, _fence_seeds), "auditing": (auditing, _ledger_seeds)}
