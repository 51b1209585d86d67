"""Answers a question with evidence: finds candidates, and has the gate rule on them."""

import asyncio
import time
from collections.abc import Collection, Sequence
from functools import partial

from msgspec.structs import replace

from memvouch.evidence import borrowed, gate
from memvouch.evidence.borrowed import Borrowed
from memvouch.evidence.gate import Candidate, Inquiry, Verdict
from memvouch.evidence.query import Query
from memvouch.evidence.sources import Scope, Source
from memvouch.memory import borrowing, lineages, profile, read_tokens, retrieval
from memvouch.memory.documents import citing
from memvouch.memory.memos import Memo
from memvouch.memory.offload import offload
from memvouch.memory.parts import Parts
from memvouch.memory.profile import Profile
from memvouch.memory.reader import Reader
from memvouch.memory.review.deep import FastPath
from memvouch.memory.withholding import Withholding
from memvouch.receipts.receipt import Review
from memvouch.settings import Depth, LanePolicy


class Recaller(Parts):
    def inquiry(
        self,
        query: str,
        lane_policy: LanePolicy,
        upstream: str,
        *,
        budget_tokens: int | None = None,
        as_of: float | None = None,
        partition: str = "",
    ) -> Inquiry:
        return Inquiry(
            query=query,
            now=time.time(),
            budget_tokens=self.settings.value_for(partition, "recall_tokens")
            if budget_tokens is None
            else budget_tokens,
            min_relevance=self.settings.recall.min_relevance,
            lane_policy=lane_policy,
            upstream=upstream,
            as_of=as_of,
            share_tool_output=self.settings.recall.share_tool_output,
        )

    async def recall(self, partition: str, inquiry: Inquiry, set_aside: Sequence[Source] = ()) -> Verdict:
        candidates = await self.candidates(partition, inquiry, set_aside)
        if candidates is None:
            return Verdict("no_search_terms")
        if candidates:
            await asyncio.sleep(0)
        return await self.admit(candidates, inquiry, self.memo_for(partition, inquiry))

    def memo_for(self, partition: str, inquiry: Inquiry) -> Memo:
        """What other partitions lend is not kept in this one's."""
        return Memo() if inquiry.also_read else self.memos.last(self.actor.tenant, partition)

    async def recall_at(
        self, depth: Depth, partition: str, inquiry: Inquiry, set_aside: Sequence[Source] = ()
    ) -> tuple[Verdict, Review | None]:
        inquiry = Withholding.of(self.settings, partition).screened(inquiry)
        if depth is Depth.FAST:
            return await self.recall(partition, inquiry, set_aside), None
        scope, recall = await self.journal.find_scope(partition), partial(self.recall, partition, set_aside=set_aside)
        lenders = await borrowing.scopes(self.journal, inquiry.also_read)
        return await self.deep.recall(FastPath(self.store, scope, recall, self.admit, lenders), inquiry)

    async def candidates(
        self, partition: str, inquiry: Inquiry, set_aside: Sequence[Source] = ()
    ) -> list[Candidate] | None:
        """None if the query gives nothing to search for."""
        if not (query := Query(inquiry.query, inquiry.read_at, inquiry.before)).terms:
            return None
        candidates = list[Candidate]()
        for scope in await borrowing.scopes(self.journal, (partition, *inquiry.also_read)):
            is_own = scope.partition == partition
            unindexed, reader = set_aside if is_own else (), Reader(self.store, scope, self.memos.of(scope))
            found = await retrieval.find(self.store, self.embeddings, scope, query, inquiry, unindexed, reader)
            if scope.partition == self.actor.pool:
                candidates += [each for each in found if each.extract.source.id in inquiry.set_aside]
                continue
            found = await citing.cited(self.store, scope, found)
            found = await lineages.with_versions(self.store, scope, found, inquiry.as_of, reader.changed)
            candidates += found if is_own else borrowing.labelled(found, scope)
        return candidates

    async def admit(self, candidates: Sequence[Candidate], inquiry: Inquiry, memo: Memo | None = None) -> Verdict:
        # Each candidate is looked for in each text that is in view.
        size = (sum(map(len, inquiry.in_view)) + 50 * len(inquiry.in_view)) * len(candidates) // 250
        count = (memo or Memo()).of(self.tokenizer.counter.count)
        return await offload(size, lambda: gate.admit(candidates, inquiry, count))

    async def profile(self, partition: str, inquiry: Inquiry) -> Profile:
        scope, count = await self.journal.find_scope(partition), self.tokenizer.counter.count
        if partition == self.actor.pool:
            return Profile()
        own = replace(self.settings.profile, budget_tokens=self.settings.value_for(partition, "profile_tokens"))
        lenders = await borrowing.scopes(self.journal, inquiry.also_read)
        return await profile.build(self.store, scope, inquiry, own, count, lenders)

    async def vouch(self, partition: str, kind: str, verdict: Verdict) -> list[str]:
        """Enters evidence that leaves through the API in its partition's ledger, and gives each piece a read token."""
        quoted = [each.source for candidate in verdict.admitted for each in (candidate.extract, *candidate.previously)]
        homes = {source.id: borrowed.lender(source) or partition for source in quoted}
        scopes = {each.partition: each for each in await borrowing.scopes(self.journal, {partition, *homes.values()})}
        for name, scope in scopes.items():
            ids = [id_ for id_, home in homes.items() if name in (home, partition)]
            await self.entries.record(scope, kind, gate=verdict.reason, sources=ids)
        until = time.time() + self.settings.recall.read_token_seconds
        return [read_tokens.issue(scopes[homes[each.source.id]], [each.source.id], until) for each in verdict.evidence]

    async def read(self, partition: str, token: str, also_read: Sequence[str] = ()) -> list[Source]:
        """The whole sources of a piece of evidence; none if the token is no good. Raises ExpiredTokenError."""
        for scope in await borrowing.scopes(self.journal, (partition, *also_read)):
            stored = await self.store.sources(scope, read_tokens.open_(scope, token, now := time.time()))
            if found := [each for each in stored if each.has_text and not each.lapse(now)]:
                await self.entries.record(scope, "read", sources=[each.id for each in found])
                return found if scope.partition == partition else [Borrowed.of(each, scope.partition) for each in found]
        return []

    async def lapsed(self, scope: Scope, ids: Collection[str]) -> set[str]:
        """Those that have expired, been forgotten or been replaced by something that is not among them."""
        lenders = await borrowing.scopes(self.journal, self.settings.also_read(scope.partition))
        return await borrowing.lapsed(self.store, [scope, *lenders], ids)
