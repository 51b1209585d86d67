"""The routes whose bodies the OpenAPI document does not describe, so that Schemathesis cannot reach into them."""

import json
import os
from random import Random

import msgspec

from tests.evidence.samples import source
from tests.fuzz.mutating import mutated
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT

_ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "3"))
FACT, QUESTION, ID = "The tide turns at noon.", "When does the tide turn?", f"src_{'0' * 16}"
_SEARCH = {"query": QUESTION, "before": ["Hi."], "budget_tokens": 99, "asked_at": 1.0, "set_aside": [ID]}
_FILTERS = {"AND": [{"key": "a", "value": "1", "filterType": "numeric", "numericOperator": ">"}]}
_TAGGED = {"containerTag": "default", "metadata": {"a": 2}}
_TURN = [{"role": "user", "content": [{"type": "text", "text": FACT}]}, {"role": "assistant", "content": "Noted."}]


def bodies(receipt, proof):
    proofs = [{"id": "e", "parent": "", "proof": proof}]
    sources, receipts = [msgspec.to_builtins(source(FACT, ID))], [{"receipt": receipt, "edit": "e"}]
    yield "/memvouch/v1/remote/sync", {"epoch": 0, "sources": sources, "asked": [ID]}
    yield "/memvouch/v1/remote/sync", {"receipts": receipts, "proofs": proofs}
    yield from ((f"/memvouch/v1/remote/{route}", _SEARCH) for route in ("search", "profile"))
    yield "/v3/documents", {"content": FACT, "customId": "a"} | _TAGGED
    yield "/v3/documents/list", {"containerTags": ["default"], "filters": _FILTERS, "limit": 5, "page": 1}
    yield "/v3/search", {"q": QUESTION, "containerTags": ["default"], "filters": _FILTERS, "limit": 5}
    yield "/v4/search", {"q": QUESTION, "containerTag": "default", "filters": _FILTERS, "threshold": 0.1}
    yield "/v4/conversations", {"conversationId": "a", "messages": _TURN, "containerTags": ["default"]}
    yield "/v4/memories", {"containerTag": "default", "memories": [{"content": FACT, "metadata": {"a": 2}}]}


async def test_a_changed_body_is_taken_or_refused_and_never_fails(proxy):
    await proxy.remember(FACT)
    await proxy.indexed()
    answer = await proxy.say(Conversation(CHAT), QUESTION)
    receipt, proof, random, failed = await proxy.receipt(answer), await proxy.proof(answer), Random(0), []

    for path, body in bodies(receipt | {"id": f"rcpt_{'0' * 25}"}, {"injected": proof["injected"]}):
        assert (await proxy.request("POST", path, json=body)).status == 200, path
        for number in range(1, _ROUNDS + 1):
            # A receipt whose id is known is not stored again.
            data = mutated(json.dumps(body).encode().replace(b"0" * 25, b"%025d" % number), random)
            if (await proxy.request("POST", path, data=data)).status >= 500:
                failed.append((path, data))

    for view in ("stats", "requests", "receipts", "memories", "graph"):
        assert (await proxy.api(f"/{view}")).status == 200, view
    assert failed == []
