"""Routes for the review of what the assistant proposed."""

from functools import partial

from msgspec import Struct

from memvouch.gateway.callers import Right
from memvouch.gateway.errors import not_found
from memvouch.memory.insights import proposals
from memvouch.memory.insights.proposals import NoProposalError, Proposal
from memvouch.memory.service import Memory
from memvouch.store.facts import State
from memvouch.surfaces.calls import Call, Needing, Routes
from memvouch.surfaces.insights import queries
from memvouch.surfaces.insights.memories import brief
from memvouch.wire.rawjson import Json


class Decision(Struct, forbid_unknown_fields=True):
    state: State
    text: str | None = None


def _shape(found: Proposal) -> Json:
    source = brief(found.source)
    return {"id": source["id"], "state": found.state, "text": found.text, "note": found.note, "source": source}


def routes(memory: Memory) -> Routes:
    async def listed(call: Call) -> Json:
        (before, limit), state = call.paging(), State(queries.choice(call, "state", State, State.OPEN))
        scope = await memory.journal.find_scope(call.partition)
        found, last = await proposals.listed(memory.store, scope, state, before, limit) if scope else ([], "")
        return {"items": [_shape(each) for each in found], "next": last or None}

    async def decide(call: Call) -> Json:
        body, may_forget = await call.body(Decision), partial(call.caller.require, Right.DELETE)
        # Its answer quotes the reply.
        call.caller.require(Right.READ)
        try:
            return _shape(await proposals.decide(memory, call.partition, call.id, body.state, body.text, may_forget))
        except NoProposalError as error:
            raise not_found(str(error)) from None

    return [
        ("GET", "/proposals", Needing(Right.READ, listed)),
        ("POST", r"/proposals/([\w-]+)", Needing(Right.WRITE, decide)),
    ]
