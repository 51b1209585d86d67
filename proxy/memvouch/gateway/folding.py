"""The plan, fold and verify phases: decides whether old history leaves this request, and takes it out."""

import asyncio

from msgspec import Struct
from msgspec.structs import replace

from memvouch.context import fold, policy, verify
from memvouch.context.exchanges import PROTECTED_NEWEST
from memvouch.context.history import History
from memvouch.context.policy import Outlook
from memvouch.context.turns import Track
from memvouch.context.view import Edit, Proof, View, new_edit_id
from memvouch.gateway.job import Job
from memvouch.memory.service import Memory
from memvouch.settings import Compress, FoldSettings
from memvouch.wire import markers


class Decision(Struct, frozen=True):
    outlook: Outlook
    reason: str
    # The verified fold and the request that it makes, if one was due.
    folded: tuple[Edit, Proof, bytes] | None = None
    # The view in which that fold was counted and rendered.
    planned: View | None = None

    @property
    def track(self) -> Track:
        return policy.account(self.outlook, folded=self.folded is not None)


def outlook_of(job: Job, history: History, view: View, track: Track, settings: FoldSettings) -> Outlook:
    request, last = history.conversation.request, job.past.turn
    same_cache = last and (last.model, last.upstream) == (request.model, job.upstream.name)
    marked = markers.marked_parts(history.conversation)
    caches = same_cache and not job.unfolded and request.protocol.asks_for_cache(marked, request.model)
    # A chat has no files to keep in view, and recall can bring back what each of its turns needs.
    is_chat = not history.has_steps
    return Outlook(
        settings=replace(settings, keep_tokens=settings.keep_tokens // 2) if is_chat else settings,
        tariff=job.card.for_an_hour() if markers.last_an_hour(marked) else job.card.tariff,
        # What was learnt of one model says nothing of another.
        track=track if same_cache or not last else replace(track, misses=0, outlived=0, scale=1, refused=0),
        idle=max(0, job.time - last.time) if last and caches else None,
        original=history.tokens,
        tokens=history.tokens - view.tokens_saved(history, job.count),
        stable=history.frame_tokens + history.entries[0].tokens,
        newest=history.newest_tokens(PROTECTED_NEWEST),
        recent=history.newest_tokens(policy.RECENT_REPLIES),
    )


async def consider(job: Job, history: History, view: View, outlook: Outlook, memory: Memory) -> Decision:
    due, reason = policy.decide(outlook)
    if not due:
        return Decision(outlook, reason)
    restraint = history.conversation.restraints.fold
    # The whole history may no longer fit the model, and the reasoning that was bound to the old view is lost anyway.
    unbound = job.unfolded and restraint == "bound_reasoning"
    if restraint and not unbound:
        return Decision(outlook, restraint)
    if history.slides and not outlook.near_window:
        return Decision(outlook, "client_window")
    if job.captured:
        await job.captured.identified()
        if job.captured.failure:
            raise job.captured.failure
    strict = job.options.compress is Compress.STRICT
    cited = {id_ for ids in view.edit.cited.values() for id_ in ids}
    lapsed = await memory.lapsed(job.captured.scope, cited) if job.captured and cited else ()

    def plan() -> tuple[View, int]:
        edit = fold.plan(history, view, outlook.budget, job.count, strict=strict, lapsed=lapsed)
        planned = View(replace(edit, id=new_edit_id()))
        return planned, planned.tokens_saved(history, job.count)

    planned, saved = await asyncio.to_thread(plan)
    outlook = replace(outlook, planned=history.tokens - saved)
    due, reason = policy.decide(outlook)
    if due and job.captured:
        await memory.secure(job.captured.scope, job.captured.new)
    folded = await asyncio.to_thread(_verified, history, view, planned, strict, unbound) if due else None
    return Decision(outlook, reason, folded, planned)


def _verified(history: History, last: View, planned: View, strict: bool, unbound: bool) -> tuple[Edit, Proof, bytes]:
    before, body = last.render(history.conversation), planned.render(history.conversation)
    proof = verify.fold(history, planned.removed, before, body, strict=strict, unbound=unbound)
    # A ditto in a fence does not name its source.
    injected = dict.fromkeys([*proof.injected, *(id_ for ids in planned.edit.cited.values() for id_ in ids)])
    return planned.edit, replace(proof, injected=list(injected)), body
