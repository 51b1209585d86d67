"""The receipt phase: prices the request, learns from its usage, and commits it all with the reply."""

import asyncio
import hmac
import secrets

import msgspec
from msgspec.structs import replace

from memvouch.context import policy
from memvouch.context.turns import Track, marks_of
from memvouch.gateway import outline
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.job import Job
from memvouch.memory.journal import PATIENCE
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.receipts import cost
from memvouch.receipts.cost import Cost, Shape
from memvouch.store import Batch, StoredReceipt, StoreError
from memvouch.store.sql import allowances
from memvouch.wire.answers import Answer
from memvouch.wire.protocol import Usage

# Hashing this much takes about as long as handing it to a thread.
_LARGEST_HASHED_INLINE = 64_000


def begin(job: Job) -> None:
    """To be called as `job.body` leaves."""
    if job.captured and len(job.body) > _LARGEST_HASHED_INLINE:
        hashed = asyncio.get_running_loop().run_in_executor(None, _hmac, job.captured.scope.secret, job.body)
        job.hashing = job.body, hashed


def _hmac(key: bytes, body: bytes) -> str:
    return hmac.digest(key, body, "sha256").hex()


async def conclude(job: Job, answer: Answer, memory: Memory) -> bool:
    """Says whether the receipt is committed. If not, it waits in the spool."""
    receipt, captured, batch = job.receipt, job.captured, Batch()
    if captured:
        await captured.identified()
    # One that came after a hurried step had left, and that the editor therefore never saw.
    late_failure = captured.failure if captured and captured.identifying and receipt.state != "degraded" else None
    if late_failure:
        receipt.state = "degraded"
    receipt.outcome, receipt.usage, receipt.cost = answer.outcome, answer.usage, _price(job, answer.usage)
    receipt.proof_sha256 = job.view.proof_sha256
    if job.hashing and job.hashing[0] is job.body:
        receipt.forwarded_hmac = await job.hashing[1]
    elif captured:
        receipt.forwarded_hmac = await offload(len(job.body) // 200, lambda: _hmac(captured.scope.secret, job.body))
    if captured and receipt.tokens.forwarded is not None:
        receipt.outline = outline.of(captured.scope, captured.history, job.view, receipt.tokens.forwarded)
    if captured and not captured.failure and (turn := job.turn_so_far()):
        size = sum(len(part.text) for item in answer.reply for part in item.parts)
        reply = await offload(size, lambda: captured.reply_sources(answer.reply))
        batch = memory.batch_of([*captured.new, *reply])
        batch.turn = replace(
            turn,
            track=_learnt(job, turn.track, answer),
            completed=answer.outcome == "complete",
            marks=marks_of(answer.reply, captured.scope.key),
        )
    elif captured and captured.failure and not job.side_request:
        batch = memory.batch_of(captured.new)
    batch.receipt = StoredReceipt(receipt.id, memory.signer.sign("request", msgspec.to_builtins(receipt)), job.view.id)
    is_committed = await memory.journal.record(captured.scope if captured else job.options.partition, batch)
    if late_failure:
        memory.journal.failed(late_failure)
    if is_committed and captured and batch.turn:
        captured.transcript.view = job.view
        memory.capturer.transcripts.keep(captured.transcript)
    return is_committed


def unreceipted() -> RefusalError:
    return RefusalError(503, "receipt_unwritable", "this gateway answers only with a receipt stored", retry_after=1)


async def require_writable(memory: Memory) -> None:
    """Only a write shows that the disk has room. Requests take different rows, so as not to queue on one."""
    subject = f"probe {secrets.randbelow(16)}"
    try:
        if not memory.journal.degraded:
            await memory.store.sql.write(lambda db: allowances.touch(db, subject), PATIENCE)
    except StoreError as error:
        memory.journal.failed(error)
    if memory.journal.degraded:
        raise unreceipted()


def _learnt(job: Job, track: Track, answer: Answer) -> Track:
    if answer.outcome == "context_overflow":
        return policy.refused(track, track.tokens)
    return policy.learn(track, job.outlook, answer.usage, folded=job.rewritten) if job.outlook else track


def _price(job: Job, usage: Usage) -> Cost | None:
    tokens, outlook = job.receipt.tokens, job.outlook
    last = job.past.turn if outlook and outlook.expected_read else None

    def shape(size: int | None, last_size: int, *, rewritten: bool = False) -> Shape:
        return Shape(size or 0, min(size or 0, outlook.stable if rewritten else last_size) if outlook and last else 0)

    before = last.track if last else Track()
    sent = shape(tokens.forwarded, before.tokens, rewritten=job.rewritten)
    shadow = None
    if tokens.shadow is not None and job.shadow:
        in_shadow = (last and last.shadow) or before
        shadow = shape(tokens.shadow, in_shadow.tokens, rewritten=job.shadow.edit != in_shadow.edit)
    # After a fold little is read either way, so the usage cannot tell whether the cache was warm.
    warm = bool(outlook and outlook.warm) if job.rewritten else None
    return cost.cost(job.card, usage, sent, shape(tokens.original, before.original), shadow, warm=warm)
