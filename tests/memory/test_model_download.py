"""Whom the model's download trusts. The Hub's client is set up once for a process, so each case has its own."""

import asyncio
import os
import ssl
import sys
from types import SimpleNamespace

import pytest
import trustme
from aiohttp import web

_LOAD = """
import os, sys
from memvouch.memory.embedding import Embeddings, local

local.LocalModel = lambda model, tokenizer, _: sys.exit(print(model.read_text(), tokenizer.read_text()))
print(Embeddings(ca_bundle=os.environ["BUNDLE"]).load(offline=False))
"""


@pytest.fixture
async def hub(aiohttp_server, tmp_path):
    """Serves each file's name as its content, under a certificate that only `bundle` vouches for."""
    own = SimpleNamespace(bundle=str(tmp_path / "ca.pem"), other=str(tmp_path / "other.pem"))
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(own.bundle)
    trustme.CA().cert_pem.write_to_path(own.other)

    async def send(request):
        name = request.match_info["name"]
        headers = {"X-Repo-Commit": "a" * 40, "ETag": f'"{len(name):040}"'}
        # As the Hub does, it offers the file through Xet too, which this mock does not serve.
        headers |= {"X-Xet-Hash": "b" * 64, "X-Xet-Refresh-Route": f"{own.url}/xet"}
        return web.Response(text=name, headers=headers)

    application = web.Application()
    application.router.add_get("/{owner}/{model}/resolve/{revision}/{name:.+}", send)
    own.url = str((await aiohttp_server(application, ssl=context)).make_url("")).rstrip("/")
    return own


@pytest.mark.parametrize("trusted_by", ["ca_bundle", "the usual authorities"])
async def test_the_bundle_adds_to_the_usual_authorities(hub, tmp_path, trusted_by):
    added, usual = (hub.bundle, hub.other) if trusted_by == "ca_bundle" else (hub.other, hub.bundle)
    own = {"BUNDLE": added, "SSL_CERT_FILE": usual, "HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | own

    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", _LOAD, env=environment, stdout=asyncio.subprocess.PIPE
    )

    assert (await process.communicate())[0].split() == [b"onnx/model_quantized.onnx", b"tokenizer.json"]
