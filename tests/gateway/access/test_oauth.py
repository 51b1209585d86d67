"""MCP with tokens from the operator's issuer."""

import asyncio
import hashlib
import socket
import time

import httpx2
import jwt
import pytest
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.utils import base64url_encode
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from yarl import URL

from tests.support.keys import new_key

PUBLIC = "https://memory.example"
HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}


class Issuer:
    """Publishes OpenID metadata and its keys, as a real one does, and signs in whoever comes as `ana`."""

    def __init__(self):
        self.url, self.keys, self.fetches = "", {"first": ec.generate_private_key(ec.SECP256R1())}, 0
        self.asked = {}

    async def handle(self, request):
        if request.path == "/realm/.well-known/openid-configuration":
            ends = {f"{name}_endpoint": f"{self.url}/{name}" for name in ("registration", "authorization", "token")}
            offers = {"code_challenge_methods_supported": ["S256"], "response_types_supported": ["code"]}
            return web.json_response({"issuer": self.url, "jwks_uri": f"{self.url}/keys", **ends, **offers})
        if request.path == "/realm/registration":
            return web.json_response(await request.json() | {"client_id": "client"}, status=201)
        if request.path == "/realm/authorization":
            self.asked = request.query
            raise web.HTTPFound(URL(self.asked["redirect_uri"]).with_query(code="code", state=self.asked["state"]))
        if request.path == "/realm/token":
            proof = hashlib.sha256((await request.post())["code_verifier"].encode()).digest()
            assert base64url_encode(proof).decode() == self.asked["code_challenge"]
            token = self.token(aud=self.asked["resource"], scope=self.asked["scope"])
            return web.json_response({"access_token": token, "token_type": "Bearer"})
        if request.path != "/realm/keys":
            raise web.HTTPNotFound
        self.fetches += 1
        public = {kid: jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), True) for kid, key in self.keys.items()}
        return web.json_response({"keys": [{**key, "kid": kid} for kid, key in public.items()]})

    def token(self, kid="first", key=None, algorithm="ES256", **claims):
        usual = {"iss": self.url, "aud": f"{PUBLIC}/mcp", "sub": "ana", "exp": time.time() + 300}
        claims = usual | {"scope": "openid memory:read memory:write"} | claims
        claims = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(claims, key or self.keys["first"], algorithm, headers={"kid": kid})


@pytest.fixture
async def issuer(aiohttp_raw_server):
    own = Issuer()
    own.url = str((await aiohttp_raw_server(own.handle)).make_url("/realm"))
    return own


@pytest.fixture
async def gateway(start_proxy, issuer):
    return await start_proxy(public_url=PUBLIC, oauth={"issuer": issuer.url, "partition": "people/{sub}"})


def call(gateway, token, tool="whoami", prefix="", **arguments):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    headers = HEADERS | ({"Authorization": f"Bearer {token}"} if token else {})
    return gateway.request("POST", f"{prefix}/mcp", headers=headers, json=body)


async def test_a_client_is_told_where_to_get_a_token(gateway, issuer):
    for prefix in ("", "/p/people%2Fana"):
        refused, path = await call(gateway, None, prefix=prefix), f"/.well-known/oauth-protected-resource{prefix}/mcp"
        metadata = (await gateway.request("GET", path)).json

        assert refused.status == 401
        assert f'resource_metadata="{PUBLIC}{path}"' in refused.headers["WWW-Authenticate"]
        assert (metadata["resource"], metadata["authorization_servers"]) == (f"{PUBLIC}{prefix}/mcp", [issuer.url])


async def test_the_official_client_signs_in_knowing_only_the_address(start_proxy, issuer, monkeypatch):
    listener = socket.create_server(("127.0.0.1", 0))
    with monkeypatch.context() as patch:
        patch.setattr(socket, "create_server", lambda *_: listener)
        public = f"http://127.0.0.1:{listener.getsockname()[1]}"
        gateway, visits = await start_proxy(public_url=public, oauth={"issuer": issuer.url}), []

    async def browse(url):
        visits.append(asyncio.ensure_future(gateway.session.get(url)))

    async with (
        httpx2.AsyncClient(auth=BrowserAuth("tests", open_url=browse)) as http,
        Client(streamable_http_client(f"{public}/mcp", http_client=http), cache=None) as client,
    ):
        saved = await client.call_tool("remember", {"text": "The tide table is wrong."})

    assert [each.status for each in await asyncio.gather(*visits)] == [200]
    assert saved.structured_content["partition"] == "ana"
    assert await gateway.texts(key=await new_key(gateway, "ana")) == ["The tide table is wrong."]


async def test_a_token_gives_its_user_their_partition_and_its_scopes(gateway, issuer):
    token = issuer.token(sub="ana/x", scope="memory:read memory:partition admin")
    who = (await call(gateway, token)).json["result"]["structuredContent"]
    lacking = await call(gateway, token, "remember", text="The tide table is wrong.")

    assert (who["partition"], who["scopes"]) == ("people/ana%2Fx", ["memory:read"])
    assert lacking.status == 403
    assert 'error="insufficient_scope", scope="memory:write"' in lacking.headers["WWW-Authenticate"]
    assert (await call(gateway, token, prefix="/p/people")).status == 403
    assert issuer.fetches == 1


async def test_no_other_token_is_taken(gateway, issuer):
    bad = [
        issuer.token(aud="https://other.example/mcp"),
        issuer.token(aud=None),
        issuer.token(iss="https://other.example"),
        issuer.token(exp=time.time() - 120),
        issuer.token(exp=None),
        issuer.token(sub=""),
        issuer.token(key=ec.generate_private_key(ec.SECP256R1())),
        issuer.token(key="a shared secret that is long enough", algorithm="HS256"),
        issuer.token(kid="unknown"),
        issuer.token(kid="unknown too"),
        jwt.encode({"sub": "ana"}, None, "none"),
        "nonsense",
        *(f"{base64url_encode(header).decode()}.e30.AA" for header in (b'{"crit": ["\\ud800"]}', b"[" * 20_000)),
    ]

    assert [(await call(gateway, token)).state for token in bad] == ["invalid_token"] * len(bad)
    assert issuer.fetches == 1


async def test_a_token_opens_only_mcp_and_a_key_opens_that_too(gateway, issuer):
    headers = {"Authorization": f"Bearer {issuer.token()}"}

    for path in ("/memvouch/v1/sources", "/v1/models"):
        assert (await gateway.request("GET", path, headers=headers)).status == 401
    assert (await call(gateway, await new_key(gateway))).status == 200
    assert gateway.provider.requests == []


async def test_an_issuer_that_gives_no_keys_lets_nobody_in(start_proxy, issuer):
    gateway = await start_proxy(public_url=PUBLIC, oauth={"issuer": f"{issuer.url}/gone"})

    assert (await call(gateway, issuer.token())).state == "issuer_unavailable"
