"""Finds out whether a store's log is still the one that was last signed for."""

from typing import Any

from msgspec import Struct

from memvouch.receipts import checkpoints, keyring, signing
from memvouch.receipts.checkpoints import Checkpoint, Witness
from memvouch.receipts.tree import Tree
from memvouch.receipts.trust import Keys
from memvouch.store import Store
from memvouch.store.ledger import Head

FORK = "fork"


class Doubt(Struct, frozen=True):
    head: Head
    # A checkpoint that the tree does not bear out, and that no fork has accounted for.
    lost: Checkpoint | None
    # The store came without its witness, or was restored elsewhere, so the log may have gone on elsewhere.
    is_copy: bool

    @property
    def is_fork(self) -> bool:
        return self.is_copy or self.lost is not None


async def doubt(store: Store, witness: Witness | None, keys: Keys) -> Doubt:
    log = store.ledger.own
    # In this order, a checkpoint that another process makes meanwhile cannot look like a fork.
    stored = checkpoints.read((await log.head()).checkpoint)
    copy = witness.read() if witness else b""
    head = await log.head()
    for each in filter(None, (checkpoints.read(copy or b""), stored)):
        # A fork that lost nothing needs no trust. Replicas with keys of their own would otherwise take turns to fork.
        is_known = each.log == head.name or each.log in _left(await keyring.readable(store, FORK))
        holds = is_known and each.size <= head.size and await Tree(log).root(each.size) == each.root
        if not holds and each.log not in await _given_up(store, keys):
            return Doubt(head, each, is_copy=False)
    was_signed = stored is not None and stored.log == head.name
    return Doubt(head, None, is_copy=was_signed and (copy is None or await log.has_moved()))


async def _given_up(store: Store, keys: Keys) -> set[str]:
    trusted = (await keyring.trusted(store, keys)).every
    return _left([each for each in await keyring.readable(store, FORK) if not signing.problem(each, trusted)])


def _left(entries: list[dict[str, Any]]) -> set[str]:
    return {name for each in entries if each.get("kind") == FORK for name in left_by(each)}


def left_by(fork: dict[str, object]) -> list[str]:
    """The ids of the logs that a fork's entry gives up."""
    abandoned = fork.get("abandoned")
    return [str(fork.get("previous_log")), *([str(abandoned.get("log"))] if isinstance(abandoned, dict) else [])]
