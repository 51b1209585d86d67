"""The memory API under /memvouch/v1: a thin layer over the Memory service."""

from typing import Annotated, Any

import msgspec
from aiohttp import web
from msgspec import Meta, Struct
from msgspec.structs import replace

from memvouch.evidence.gate import Inquiry, Verdict
from memvouch.evidence.sources import Authority, parse_end
from memvouch.gateway.callers import LOCAL, Caller, Right
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.routes import Route
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.read_tokens import ExpiredTokenError
from memvouch.memory.service import KeyReusedError, Memory, Note, NothingToSaveError, SourceErasedError
from memvouch.settings import Depth, LanePolicy, Settings
from memvouch.store import StoredReceipt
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
from memvouch.surfaces.calls import Call, Needing, Routes, moment, page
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
            ("GET", "/receipts", Needing(Right.RECEIPTS, self._receipts)),
            ("GET", r"/receipts/([\w-]+)", Needing(Right.RECEIPTS, self._receipt)),
            ("GET", r"/receipts/([\w-]+)/proof", Needing(Right.RECEIPTS, self._proof)),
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
        observed_at = moment("observed_at", body.observed_at)
        note = Note(
            text=body.text,
            topic=body.topic,
            observed_at=call.options.observed_at if observed_at is None else observed_at,
            forget_after=moment("forget_after", body.forget_after),
            metadata=uploads.metadata(body.metadata),
            idempotency_key=body.idempotency_key,
            private_to=call.private_to,
            authority=body.authority,
        )
        try:
            source = await self._memory.remember(call.options.partition, note)
        except NothingToSaveError as error:
            raise RefusalError(400, "invalid_request", str(error)) from None
        except KeyReusedError as error:
            raise RefusalError(409, "idempotency_key_reused", str(error)) from None
        except SourceErasedError as error:
            raise RefusalError(409, "source_erased", str(error)) from None
        return shapes.saved(source)

    def _inquiry(self, call: Call, asked: Ask) -> Inquiry:
        inquiry = self._memory.inquiry(
            asked.query,
            asked.lane_policy or call.options.lane_policy,
            call.upstream.name if call.upstream else "",
            budget_tokens=asked.budget_tokens,
            as_of=moment("as_of", asked.as_of, parse_end),
            partition=call.options.partition,
        )
        inquiry = replace(inquiry, also_read=call.options.also_read)
        return replace(inquiry, before=asked.context, asked_at=call.options.observed_at, private=bool(call.private_to))

    async def _recall(self, call: Call) -> Json:
        body = await call.body(Ask)
        inquiry = self._inquiry(call, body)
        verdict, review = await self._memory.recall_at(
            body.depth or call.options.depth, call.options.partition, inquiry
        )
        return shapes.recalled(verdict, review, await self._memory.vouch(call.options.partition, "recall", verdict))

    async def _profile(self, call: Call) -> Json:
        profile = await self._memory.profile(call.options.partition, self._inquiry(call, Ask("")))
        evidence, lasting = await self._vouched(call, "profile", profile.verdict), len(profile.static.admitted)
        return {"static": evidence[:lasting], "dynamic": evidence[lasting:]}

    async def _vouched(self, call: Call, kind: str, verdict: Verdict) -> list[Json]:
        tokens = await self._memory.vouch(call.options.partition, kind, verdict)
        return [shapes.evidence(each, token) for each, token in zip(verdict.admitted, tokens, strict=True)]

    async def _read(self, call: Call) -> Json:
        try:
            token = (await call.body(Read)).read_token
            found = await self._memory.read(call.options.partition, token, call.options.also_read)
        except ExpiredTokenError:
            raise RefusalError(410, "token_expired", "this read token has expired; recall again") from None
        if not found:
            raise RefusalError(404, "not_found", "this token opens nothing in this partition")
        return {"sources": [shapes.source(source) for source in found]}

    async def _reviews(self, call: Call) -> Json:
        before, limit = call.paging()
        if (state := call.request.query.get("state", State.OPEN)) not in list(State):
            raise RefusalError(400, "invalid_request", f"`state` must be one of: {', '.join(State)}")
        number = shapes.finding_number(before) if before else None
        found = await self._memory.findings(call.options.partition, State(state), number, limit + 1)
        items = [shapes.finding(each) for each in found]
        return page(items, [item["id"] for item in items], limit)

    async def _decide(self, call: Call) -> Json:
        body = await call.body(Decision)
        if finding := await self._memory.decide(call.options.partition, shapes.finding_number(call.id), body.state):
            return shapes.finding(finding, may_read=call.caller.may(Right.READ))
        raise RefusalError(404, "not_found", "this partition has no such review")

    async def _status(self, call: Call) -> Json:
        sources, pending = await self._memory.counts(call.options.partition)
        return {
            "sources": sources,
            "pending": pending,
            "degraded": self._memory.journal.degraded,
            "embeddings": self._memory.embeddings.state,
        }

    async def _sources(self, call: Call) -> Json:
        before, limit = call.paging()
        found = await self._memory.sources(call.options.partition, before, limit + 1)
        return page([shapes.source(source) for source in found], [source.id for source in found], limit)

    async def _source(self, call: Call) -> Json:
        if source := await self._memory.source(call.options.partition, call.id):
            return shapes.source(source)
        raise RefusalError(404, "not_found", "this partition has no such source")

    async def _receipts(self, call: Call) -> Json:
        before, limit = call.paging()
        found = await self._memory.receipts(
            call.options.partition, before, limit + 1, call.request.query.get("kind", "request")
        )
        return page([msgspec.Raw(receipt.signed) for receipt in found], [receipt.id for receipt in found], limit)

    async def _stored_receipt(self, call: Call) -> StoredReceipt:
        if receipt := await self._memory.receipt(call.options.partition, call.id):
            return receipt
        raise RefusalError(404, "not_found", "this partition has no such receipt")

    async def _receipt(self, call: Call) -> msgspec.Raw:
        return msgspec.Raw((await self._stored_receipt(call)).signed)

    async def _proof(self, call: Call) -> Json:
        return (await self._memory.proof(call.options.partition, await self._stored_receipt(call))).published()
