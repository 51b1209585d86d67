"""Who is behind an MCP request, whichever transport it came by."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.gate import Inquiry
from memvouch.evidence.sources import Source
from memvouch.gateway.callers import Caller
from memvouch.gateway.options import Options
from memvouch.memory.service import Memory


class Asker(Struct, frozen=True):
    memory: Memory
    caller: Caller
    options: Options
    # The upstream whose model reads the results, if one was named; and its name again if it is private.
    upstream: str
    private_to: str
    # The options for a partition that an argument names. It refuses one that the caller may not have.
    options_for: Callable[[str], Options]

    def naming(self, partition: str) -> "Asker":
        return replace(self, options=self.options_for(partition)) if partition else self

    @property
    def partition(self) -> str:
        return self.options.partition

    def may_see(self, source: Source) -> bool:
        return source.private_to in ("", self.upstream)

    def inquiry(self, query: str, budget_tokens: int | None = None, as_of: float | None = None) -> Inquiry:
        upstream, policy = self.upstream, self.options.lane_policy
        inquiry = self.memory.inquiry(
            query, policy, upstream, budget_tokens=budget_tokens, as_of=as_of, partition=self.partition
        )
        inquiry = replace(inquiry, also_read=self.options.also_read)
        return replace(inquiry, asked_at=self.options.observed_at, private=bool(self.private_to))
