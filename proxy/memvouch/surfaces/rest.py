"""The memory API under /memvouch/v1: a thin layer over the Memory service."""

from typing import Annotated, Any

from aiohttp import web
from msgspec import Meta, Struct
from msgspec.structs import replace

from memvouch.evidence.sources import Authority, parse_end
from memvouch.gateway.callers import LOCAL, Caller, Right
from memvouch.gateway.errors import RefusalError, not_found
from memvouch.gateway.routes import Route
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.read_tokens import ExpiredTokenError
from memvouch.memory.service import Memory, Note
from memvouch.settings import Depth, LanePolicy, Settings
from memvouch.store.facts import State
from memvouch.surfaces import (
    admin,
    conversations,
    documents,
    forgetting,
    insights,
    ledger,
    openapi,
    partitions,
    remote,
    shapes,
    tuning,
    uploads,
)
from memvouch.surfaces.asker import Asker
from memvouch.surfaces.calls import Call, Needing, Routes, moment, page
from memvouch.surfaces.insights import queries
from memvouch.surfaces.insights.memories import source_of
from memvouch.surfaces.router import Router
from memvouch.wire.rawjson import Json

PREFIX = "/memvouch/v1"
Label = Annotated[str, Meta(min_length=1, max_length=200)]


class Remember(Struct, forbid_unknown_fields=True):
    text: str
    topic: Label | None = None
    observed_at: str | None = None
    forget_after: str | None = None
    metadata: dict[str, Any] | None = None
    idempotency_key: Label | None = None
    authority: Authority = Authority.USER


class Ask(Struct, forbid_unknown_fields=True):
    query: Annotated[str, Meta(min_length=1)]
    budget_tokens: Annotated[int, Meta(ge=0, le=1_000_000)] | None = None
    lane_policy: LanePolicy | None = None
    depth: Depth | None = None
    as_of: str | None = None
    context: Annotated[list[str], Meta(max_length=20)] = []


class Decision(Struct, forbid_unknown_fields=True):
    state: State


class Read(Struct, forbid_unknown_fields=True):
    read_token: str


class Rest:
    def __init__(self, settings: Settings, memory: Memory, upstreams: Upstreams) -> None:
        self._settings, self._memory, self._upstreams = settings, memory, upstreams
        routes: Routes = [
            ("POST", "/remember", Needing(Right.WRITE, self._remember)),
            ("POST", "/recall", Needing(Right.READ, self._recall)),
            ("GET", "/profile", Needing(Right.READ, self._profile)),
            ("GET", "/reviews", Needing(Right.READ, self._reviews)),
            ("POST", r"/reviews/([\w-]+)", Needing(Right.WRITE, self._decide)),
            ("GET", "/status", Needing(Right.READ, self._status)),
            ("GET", "/sources", Needing(Right.READ, self._sources)),
            ("GET", r"/sources/([\w-]+)", Needing(Right.READ, self._source)),
            ("POST", "/read", Needing(Right.READ, self._read)),
            *forgetting.routes(memory.forgetting),
            *ledger.routes(memory),
            *partitions.routes(memory),
            *documents.routes(memory),
            *conversations.routes(memory),
            *tuning.routes(memory),
            *remote.routes(memory),
            *admin.routes(memory, upstreams),
            *insights.routes(memory),
        ]
        routes += openapi.routes(routes)
        self.routes, self._router = routes, Router(PREFIX, routes)

    async def handle(self, request: web.BaseRequest, route: Route, caller: Caller = LOCAL) -> web.StreamResponse:
        return await self._router.handle(Call.of(request, route, caller, self._settings, self._upstreams), route.path)

    async def _remember(self, call: Call) -> Json:
        body = await call.body(Remember)
        note = Note(
            text=body.text,
            topic=body.topic,
            observed_at=moment("observed_at", body.observed_at),
            forget_after=moment("forget_after", body.forget_after),
            metadata=uploads.metadata(body.metadata),
            idempotency_key=body.idempotency_key,
            authority=body.authority,
        )
        return shapes.saved(await Asker.of(self._memory, call).remember(note))

    async def _recall(self, call: Call) -> Json:
        body, asker = await call.body(Ask), Asker.of(self._memory, call)
        as_of = moment("as_of", body.as_of, parse_end)
        inquiry = replace(asker.inquiry(body.query, body.budget_tokens, as_of, body.lane_policy), before=body.context)
        return shapes.recalled(*await asker.recall(inquiry, body.depth))

    async def _profile(self, call: Call) -> Json:
        return await Asker.of(self._memory, call).profile()

    async def _read(self, call: Call) -> Json:
        try:
            token = (await call.body(Read)).read_token
            found = await self._memory.read(call.partition, token, call.options.also_read)
        except ExpiredTokenError:
            raise RefusalError(410, "token_expired", "this read token has expired; recall again") from None
        if not found:
            raise not_found("this token opens nothing in this partition")
        return {"sources": [shapes.source(source) for source in found]}

    async def _reviews(self, call: Call) -> Json:
        before, limit = call.paging()
        state = State(queries.choice(call, "state", State, State.OPEN))
        number = shapes.finding_number(before) if before else None
        found = await self._memory.findings(call.partition, state, number, limit + 1)
        items = [shapes.finding(each) for each in found]
        return page(items, [item["id"] for item in items], limit)

    async def _decide(self, call: Call) -> Json:
        body = await call.body(Decision)
        if finding := await self._memory.decide(call.partition, shapes.finding_number(call.id), body.state):
            return shapes.finding(finding, may_read=call.caller.may(Right.READ))
        raise not_found("this partition has no such review")

    async def _status(self, call: Call) -> Json:
        return await Asker.of(self._memory, call).status()

    async def _sources(self, call: Call) -> Json:
        before, limit = call.paging()
        found = await self._memory.sources(call.partition, before, limit + 1)
        return page([shapes.source(source) for source in found], [source.id for source in found], limit)

    async def _source(self, call: Call) -> Json:
        return shapes.source(await source_of(self._memory, call))
