"""Makes a new view when the last one relied on a source that has been erased, in the middle of a turn too.

So it does when the last one quotes a partition that this caller may not read.
"""

from msgspec.structs import replace

from memvouch.context.view import View, new_edit_id, positions, spans
from memvouch.gateway.job import Job
from memvouch.memory import borrowing, loans
from memvouch.memory.capture import Captured
from memvouch.memory.service import Memory
from memvouch.store import Batch


async def mend(job: Job, captured: Captured, memory: Memory) -> None:
    """What is left of the view is restated, and thinking that was produced under the old one is stripped."""
    if job.view.edit.cited:
        await _drop_what_is_barred(job, captured, memory)
    old, history = job.view.edit, captured.history
    if old.erased_from is None:
        return
    strips = history.conversation.protocol.strips_thinking
    stale = [
        at for at, entry in enumerate(history.entries) if strips and at >= old.erased_from and entry.item.signatures
    ]
    stripped = spans([*positions(old.stripped), *stale])
    edit = replace(old, id=new_edit_id(), parent="", stripped=stripped, erased_from=None, unfolded=False)
    job.view = captured.transcript.view = View(edit, job.view.proof)
    job.rewritten, job.unfolded = True, old.unfolded
    # It adds no text, so it may go out even if it can only be spooled.
    await memory.journal.record(captured.scope, Batch(edits=[(edit, job.view.proof)]))


async def _drop_what_is_barred(job: Job, captured: Captured, memory: Memory) -> None:
    """Two callers can send one history to one partition, and only one of them reach what that may borrow."""
    names = set(memory.settings.also_read(job.options.partition)).difference(job.options.also_read)
    barred, edit, proof = set[str](), job.view.edit, job.view.proof
    for lender in await borrowing.scopes(memory.journal, names):
        barred |= await loans.lent(memory.store, lender, captured.scope)
    if dropped := [at for at, ids in edit.cited.items() if not barred.isdisjoint(ids)]:
        cited = {at: ids for at, ids in edit.cited.items() if at not in dropped}
        gone = {id_ for at in dropped for id_ in edit.cited[at]}.difference(*cited.values())
        injections = {at: text for at, text in edit.injections.items() if at not in dropped}
        first = min(dropped if edit.erased_from is None else [*dropped, edit.erased_from])
        job.view = View(
            replace(edit, injections=injections, cited=cited, erased_from=first),
            replace(proof, injected=[id_ for id_ in proof.injected if id_ not in gone]),
        )
