"""Finds the view that a request continues, by a hash chain over its history alone."""

from itertools import takewhile

from msgspec import Struct

from memvouch.context.history import History
from memvouch.context.turns import NO_MARKS, Turn, marks_of
from memvouch.context.view import View
from memvouch.evidence.sources import Scope
from memvouch.memory import identity
from memvouch.memory.capture import Captured
from memvouch.store import Store
from memvouch.wire.items import PartKind, Role


class Past(Struct, frozen=True):
    # The request that this one continues, and how many items it had.
    turn: Turn | None = None
    length: int = 0
    # The latest request with this very history.
    same: Turn | None = None
    # Text has been added to a tool result that was sent before.
    extends_result: bool = False


async def find(store: Store, captured: Captured) -> Past:
    scope, history = captured.scope, captured.history
    entries, last = history.entries, history.entries[-1]
    unextended = b""
    if last.item.role is Role.TOOL and len(entries) > 1 and last.item.parts[-1:] and _ends_in_text(captured):
        unextended = identity.keyed(scope, entries[-2].chain, history.conversation.identity_before_last_text())
    nearby = _before_last_reply(history)
    known = await store.known_chains(scope, [*filter(None, [unextended]), *[each.chain for each in entries[nearby:]]])
    same = await store.turn(scope, last.chain, NO_MARKS) if last.chain in known else None
    if unextended in known:
        return Past(await store.turn(scope, unextended, NO_MARKS), len(entries) - 1, same, extends_result=True)
    if nearby and not known - {last.chain}:
        known = await store.known_chains(scope, [entry.chain for entry in entries[:nearby]])
    for length in range(len(entries) - 1, 0, -1) if known else ():
        if (chain := entries[length - 1].chain) in known:
            if (turn := await store.turn(scope, chain, NO_MARKS)) and turn.attempt:
                # That history was sent more than once, and the reply tells which of them goes on here.
                reply = takewhile(lambda item: item.role is Role.MODEL, history.conversation.items[length:])
                turn = await store.turn(scope, chain, marks_of(list(reply), scope.key))
            return Past(turn, length, same)
    return Past(same=same)


def _before_last_reply(history: History) -> int:
    """The position at which the conversation's last request nearly always ended."""
    at = history.conversation.newest - 1
    while at > 0 and history.entries[at].item.role is Role.MODEL:
        at -= 1
    return max(0, at)


def _ends_in_text(captured: Captured) -> bool:
    return captured.history.entries[-1].item.parts[-1].kind is PartKind.TEXT


async def view(store: Store, scope: Scope, edit_id: str, cached: View | None = None) -> View:
    if cached and cached.id == edit_id:
        return cached
    found = View()
    for edit, proof in await store.edits(scope, edit_id) if edit_id else ():
        found = found.then(edit, proof)
    return found
