"""The gateway's side: takes a local proxy's sources and receipts, and believes it no further than any client."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from memvouch.context.view import Edit, Proof
from memvouch.evidence import echoes, secrets
from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source, iso_time, parse_time
from memvouch.gateway.errors import invalid
from memvouch.gateway.options import Options
from memvouch.gateway.remote.messages import Moment, Proven, Reported, Sync, Synced
from memvouch.memory import borrowing, identity, loans
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.memory.withholding import Withholding
from memvouch.receipts.receipt import Receipt
from memvouch.settings import Capture
from memvouch.store import Batch, StoredReceipt
from memvouch.wire.items import Role

T = TypeVar("T")
_SOURCE_ID, _RECEIPT_ID = re.compile(r"src_[0-9a-f]{16}"), re.compile(r"rcpt_[0-9a-f]{25}")
_MONEY = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,30})?")
_LONGEST_WORD, _LARGEST_COUNT = 200, 1 << 48
_RECEIPT_EFFORT = 4000


def epoch_of(scope: Scope | None) -> int:
    return 1 + int.from_bytes(identity.keyed(scope, b"epoch", b"%d" % scope.generation)[:6]) if scope else 0


async def sync(memory: Memory, options: Options, message: Sync, *, may_write: bool) -> Synced:
    captures, scope = options.capture is Capture.ON, await memory.journal.find_scope(options.partition)
    sources = message.sources if captures and message.epoch in (0, epoch_of(scope)) else []
    reported = message.receipts if may_write else []
    receipts = await offload(
        len(reported) * _RECEIPT_EFFORT, lambda: [_countersigned(memory, each) for each in reported]
    )
    if sources or receipts:
        # As it was when its epoch was compared, so that the store notices a purge since.
        own = scope if scope and not scope.purged else await memory.journal.scope(options.partition, SAVE_PATIENCE)
        scope = own
        size = sum(len(each.text) for each in sources)
        batch = memory.batch_of(await offload(size, lambda: list(_storable(own, sources, options.withholding))))
        if receipts and message.proofs:
            batch.edits = await asyncio.to_thread(_edits, message.proofs)
        await memory.store.commit(scope, batch, SAVE_PATIENCE)
        for receipt in receipts:
            await memory.store.commit(scope, Batch(receipt=receipt), SAVE_PATIENCE)
    # The scope was read before the sources are, so a later erasure moves the count again.
    ids = {*message.asked, *(each.id for each in message.sources)}
    held = {each.id: each for each in await memory.store.sources(scope, ids)} if scope and ids else {}
    standing = {id_ for id_, each in held.items() if each.has_text}
    if lent := [id_ for id_, each in held.items() if loans.is_mark(each)]:
        for lender in await borrowing.scopes(memory.journal, options.also_read):
            standing |= {*lent} - await loans.gone(memory.store, lender, lent)
    gone = [id_ for id_ in message.asked if id_ not in standing]
    gone += [each.id for each in message.sources if not (each.id in held and _is_same(each, held[each.id]))]
    return Synced(epoch_of(scope), scope.erasures if scope else 0, captures, gone)


def _edits(proofs: Sequence[Proven]) -> list[tuple[Edit, Proof]]:
    return [(Edit(each.id, each.parent), _plain(each.proof)) for each in proofs]


def _is_same(sent: Source, held: Source) -> bool:
    return held.has_text and held.text == sent.text


def _storable(scope: Scope, sources: Sequence[Source], rules: Withholding) -> Iterator[Source]:
    """Those that capture here would have stored just so."""
    for each in sources:
        is_named = all(_SOURCE_ID.fullmatch(id_) for id_ in (each.id, each.parent or each.id))
        if not is_named or each.kind in (Kind.NOTE, Kind.DOCUMENT) or len(each.private_to) > _LONGEST_WORD:
            raise invalid("a source is not one that a proxy has captured")
        speaker = Role.MODEL if each.authority is Authority.ASSISTANT else Role.USER
        role = Role.TOOL if each.kind is Kind.OUTPUT else speaker
        is_withheld = rules.switches_off(role, each.authority, each.kind) or rules.excludes(each.text)
        if each.has_text and not is_withheld and secrets.mask(echoes.strip(each.text))[0] == each.text:
            said = each.id, each.text, each.authority, Lane.CAPTURED, each.kind, _checked(each.observed_at, Moment)
            link = identity.keyed(scope, b"remote", each.link)
            yield Source(*said, each.status, each.shared, each.private_to, each.parent, link)


def _countersigned(memory: Memory, reported: Reported) -> StoredReceipt:
    """The gateway signs that this key reported it, and keeps the local proxy's own signature beside that."""
    receipt = _checked(reported.receipt, Receipt)
    sums = [each for each in msgspec.structs.astuple(receipt.cost)[:3] if each is not None] if receipt.cost else []
    try:
        if not (_RECEIPT_ID.fullmatch(receipt.id) and all(map(_MONEY.fullmatch, sums))):
            raise ValueError
        receipt = replace(receipt, time=iso_time(parse_time(receipt.time)))
    except ValueError:
        raise invalid("a receipt's id, time or cost is malformed") from None
    by = {name: _checked(reported.receipt.get(name), str) for name in ("key_id", "signature")}
    fields = msgspec.to_builtins(replace(receipt, caller=memory.actor.caller or None, integration_path="remote"))
    return StoredReceipt(receipt.id, memory.signer.sign("request", _plain(fields | {"reported": by})), reported.edit)


def _checked(value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise invalid(str(error)) from None


def _plain(value: T) -> T:
    """Words and counts only: no erasure reaches a receipt or a proof."""
    waiting = [msgspec.to_builtins(value)]
    while waiting:
        if isinstance(each := waiting.pop(), dict | list):
            waiting += [*each, *each.values()] if isinstance(each, dict) else each
        elif len(each) > _LONGEST_WORD if isinstance(each, str) else abs(each or 0) > _LARGEST_COUNT:
            raise invalid("a receipt or proof holds a text or a number that is too large")
    return value
