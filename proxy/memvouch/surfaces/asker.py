"""Memory as one caller has it. What the surfaces share is done here, so that each applies the same rules."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace
from multidict import MultiDict

from memvouch.evidence.gate import Inquiry, Verdict
from memvouch.evidence.sources import Source
from memvouch.gateway.callers import Caller
from memvouch.gateway.options import Options, resolve
from memvouch.memory.notes import Note
from memvouch.memory.service import Memory
from memvouch.receipts.receipt import Review
from memvouch.settings import Depth, LanePolicy
from memvouch.surfaces import shapes
from memvouch.surfaces.calls import Call
from memvouch.wire.rawjson import Json


class Asker(Struct, frozen=True):
    memory: Memory
    caller: Caller
    options: Options
    # The upstream whose model reads the results, if one was named; and its name again if it is private.
    upstream: str
    private_to: str
    # The options for a partition that an argument names. It refuses one that the caller may not have.
    options_for: Callable[[str], Options]

    @classmethod
    def of(cls, memory: Memory, call: Call) -> "Asker":
        upstream = call.upstream.name if call.upstream else ""
        return cls(memory, call.caller, call.options, upstream, call.private_to, lambda name: call.naming(name).options)

    @classmethod
    def local(cls, memory: Memory, partition: str, upstream: str, private_to: str) -> "Asker":
        """Whoever runs a command can read the store's files, and so has every right."""
        caller = Caller(tenant=memory.actor.tenant)

        def options_for(name: str) -> Options:
            return resolve(MultiDict[str](), memory.settings, "", caller=caller, named=name)

        return cls(memory, caller, options_for(partition), upstream, private_to, options_for)

    def naming(self, partition: str) -> "Asker":
        return replace(self, options=self.options_for(partition)) if partition else self

    @property
    def partition(self) -> str:
        return self.options.partition

    def may_see(self, source: Source) -> bool:
        return source.private_to in ("", self.upstream)

    def inquiry(
        self,
        query: str,
        budget_tokens: int | None = None,
        as_of: float | None = None,
        lane_policy: LanePolicy | None = None,
    ) -> Inquiry:
        own, policy = self.options, lane_policy or self.options.lane_policy
        inquiry = self.memory.inquiry(
            query, policy, self.upstream, budget_tokens=budget_tokens, as_of=as_of, partition=own.partition
        )
        return replace(inquiry, also_read=own.also_read, asked_at=own.observed_at, private=bool(self.private_to))

    async def recall(self, inquiry: Inquiry, depth: Depth | None = None) -> tuple[Verdict, Review | None, list[str]]:
        """With a read token for each piece of evidence, which is in the ledger by then."""
        verdict, review = await self.memory.recall_at(depth or self.options.depth, self.partition, inquiry)
        return verdict, review, await self.memory.vouch(self.partition, "recall", verdict)

    async def profile(self) -> Json:
        profile = await self.memory.profile(self.partition, self.inquiry(""))
        tokens = await self.memory.vouch(self.partition, "profile", profile.verdict)
        evidence, lasting = shapes.admitted(profile.verdict, tokens), len(profile.static.admitted)
        return {"static": evidence[:lasting], "dynamic": evidence[lasting:]}

    async def remember(self, note: Note) -> Source:
        said_at = self.options.observed_at if note.observed_at is None else note.observed_at
        return await self.memory.remember(
            self.partition, replace(note, observed_at=said_at, private_to=self.private_to)
        )

    async def status(self) -> Json:
        memory = self.memory
        sources, pending = await memory.counts(self.partition)
        health = {"degraded": memory.journal.degraded, "embeddings": memory.embeddings.state}
        return {"sources": sources, "pending": pending, **health}
