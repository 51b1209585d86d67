"""What a receipt says of its request's shape: which conversation it belongs to, and how large each part was."""

from collections.abc import Sequence
from hashlib import blake2b

from memvouch.context.exchanges import PROTECTED_NEWEST
from memvouch.context.history import Entry, History
from memvouch.context.view import View
from memvouch.evidence.sources import Scope
from memvouch.receipts.receipt import Outline
from memvouch.wire.items import Role


def of(scope: Scope, history: History, view: View, forwarded: int) -> Outline | None:
    """It costs what the view has changed, and not the history's length."""
    entries = history.entries
    if not (last := next((entry.sources[-1] for entry in reversed(entries) if entry.sources), None)):
        return None
    task = next((at for at, entry in enumerate(entries) if entry.prompts), 0)
    opening = entries[: _end_of_opening(entries, task)]
    newest = entries[max(len(opening), _start_of_newest(entries)) :]
    removed = sum(history.tokens_between(*span) for span in view.edit.removed)
    removed += sum(entries[at].reasoning_tokens for at, change in view.changes.items() if change.strip_thinking)
    elided = sum(entries[at].sizes[number] for at, stubs in view.edit.stubs.items() for number in stubs)
    rest = history.tokens - history.frame_tokens - removed - elided
    protected = min(rest, opening[-1].running_tokens + sum(entry.tokens for entry in newest))
    # A source's id covers all that came before it, so the task's id tells conversations with one preamble apart.
    named = next(iter(entries[task].prompts[::-1]), last)
    name = blake2b(named.id.encode(), key=scope.secret, digest_size=8, person=b"talk")
    return Outline(
        conversation=f"conv_{name.hexdigest()}",
        first=next(entry.sources[0].id for entry in entries if entry.sources),
        last=last.id,
        opening=sum(len(entry.sources) for entry in opening),
        newest=sum(len(entry.sources) for entry in newest),
        instructions=history.frame_tokens,
        protected=protected,
        kept=rest - protected,
        elided=elided,
        removed=removed,
        evidence=forwarded - history.frame_tokens - rest,
    )


def _end_of_opening(entries: Sequence[Entry], task: int) -> int:
    """A plain reply belongs to the task's exchange, and an agent's first step does not."""
    at = task + 1
    while at < len(entries) and entries[at].item.role is Role.MODEL:
        at += 1
    return task + 1 if at < len(entries) and entries[at].continues_step else at


def _start_of_newest(entries: Sequence[Entry]) -> int:
    """Walks back over user turns with their plain replies, and over steps with their results."""
    at = len(entries)
    for _ in range(PROTECTED_NEWEST):
        is_step = False
        while at and entries[at - 1].continues_step:
            at, is_step = at - 1, True
        while at and entries[at - 1].item.role is Role.MODEL:
            at -= 1
        while at and not (is_step or entries[at - 1].item.role is Role.MODEL or entries[at - 1].continues_step):
            at -= 1
    return at
