"""Checks the ledger where it is kept. It writes nothing, so the store is left as it was found."""

from collections.abc import Callable
from typing import Any

import msgspec

from memvouch.receipts import checkpoints, exports, findings, forks, keyring, signing, tree
from memvouch.receipts.checkpoints import Witness
from memvouch.receipts.findings import Finding, Report
from memvouch.receipts.merkle import Frontier
from memvouch.receipts.trust import Keys
from memvouch.store import Store, StoredReceipt, StoreError
from memvouch.store.ledger import Entry, Head, Leaf, Log


class Inspection:
    """`keys` are trusted from the start. `secret` is the key of HMACs, if it is at hand."""

    def __init__(self, store: Store, keys: Keys, secret: bytes) -> None:
        self._store, self._given, self._keys, self._secret = store, keys, keys, secret
        self.report = Report()

    async def follow_keys(self) -> None:
        self._keys = (await keyring.trusted(self._store, self._given)).every

    async def receipt(self, stored: StoredReceipt) -> None:
        leaves = [await log.leaf(stored.id) for log in await self._store.ledger.logs()]
        await self._entry(stored, next(filter(None, leaves), None))

    async def everything(self, witness: Witness, on_progress: Callable[[int, int], None]) -> None:
        for log in await self._store.ledger.logs():
            head = await log.head()
            await self._tree(log, head, on_progress)
            for id_, is_newer in await log.outside(head.size):
                if not is_newer:
                    self.report.entries += 1
                    self.report.fail("added", "it was put into the store: the log does not have it", None, id_)
                elif stored := await self._store.receipt(None, id_):
                    await self._entry(stored, None)
        doubt = await forks.doubt(self._store, witness, self._given)
        if lost := doubt.lost:
            self.report.fail(
                "inconsistent",
                f"the store does not hold the {lost.size} entries that {lost.log} had at {lost.time}. It was put back "
                "from a backup, or rewritten; the next `memvouch serve` enters that in the ledger as a fork",
            )
        elif doubt.is_copy:
            sign = f"{witness.path.name} is missing" if witness.read() is None else "it was signed in another database"
            said = f"{sign}, so this is a copy or a backup; serving it will fork the log"
            self.report.notes.append(Finding("copy", said))

    async def _tree(self, log: Log, head: Head, on_progress: Callable[[int, int], None]) -> None:
        report, frontier, expected, is_sound = self.report, Frontier(), 0, True
        self._checkpoint(head, is_own=log is self._store.ledger.own)
        while page := await log.leaves(expected, head.size, exports.PAGE):
            for leaf, entry in page:
                if leaf.index != expected:
                    last = leaf.index - 1 if leaf.index - expected > 1 else None
                    report.fail("dropped", f"deleted from the tree, before {leaf.id}", expected, last=last)
                    is_sound = False
                # Every hash above a wrong one is wrong too, so only the first is named.
                if is_sound and b"".join(frontier.append(tree.own_hash(leaf))) != leaf.hashes:
                    report.fail("tree_changed", "the tree was changed at or before this leaf", leaf.index, leaf.id)
                    is_sound = False
                if entry:
                    await self._entry(entry, leaf)
                else:
                    report.entries += 1
                    report.fail("dropped", "it was deleted from the store", leaf.index, leaf.id)
                expected = leaf.index + 1
            on_progress(expected, head.size)

    def _checkpoint(self, head: Head, *, is_own: bool) -> None:
        """Its root is compared with the tree's when forks are looked for."""
        if not head.checkpoint:
            return
        if not (checkpoint := checkpoints.read(head.checkpoint)):
            self.report.fail("bad_checkpoint", "the checkpoint cannot be read")
            return
        if problem := findings.checkpoint_problem(msgspec.json.decode(head.checkpoint), self._keys):
            self.report.fail("bad_checkpoint", f"the checkpoint: {problem}")
        elif is_own:
            self.report.checkpoint = checkpoint

    async def _entry(self, stored: Entry | StoredReceipt, leaf: Leaf | None) -> None:
        report, index = self.report, leaf.index if leaf else None
        report.entries += 1
        try:
            entry = msgspec.json.decode(stored.signed, type=dict[str, Any])
            is_request = stored.kind == "request"
            proof = (await exports.proof_of(self._store, stored.id)).published() if is_request else None
        except (ValueError, TypeError, RecursionError, StoreError):
            report.fail("unreadable", "it or its proof cannot be read", index, stored.id)
            return
        if not report.check_signature(entry, self._keys, index, stored.id):
            return
        if (entry.get("id"), entry.get("kind")) != (stored.id, stored.kind):
            report.fail("changed", "its row holds another receipt, or is filed under another kind", index, stored.id)
        elif leaf and tree.leaf_of(stored.signed) != tree.own_hash(leaf):
            report.fail("changed", "it is not the entry that the log has in this place", index, stored.id)
        elif proof and signing.sha256(proof) != entry.get("proof_sha256"):
            report.fail("proof_changed", "its proof has been changed", index, stored.id)
        elif "hmac_sha256" in entry:
            if self._secret and signing.hmac_matches(entry, self._secret):
                report.hmacs += 1
            else:
                # The signature covers the HMAC, so the receipt is genuine all the same.
                said = "its HMAC was not made with a secret that is in the data directory"
                report.notes.append(Finding("hmac", said, index, stored.id))
