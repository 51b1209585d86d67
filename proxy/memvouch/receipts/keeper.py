"""Keeps this writer's log behind the requests: extends the tree, signs checkpoints, and declares forks."""

import asyncio
import logging
import secrets
import time
from contextlib import suppress

import msgspec

from memvouch.evidence.sources import iso_time, parse_time
from memvouch.receipts import checkpoints, forks, keyring, signing
from memvouch.receipts.checkpoints import Witness
from memvouch.receipts.forks import FORK
from memvouch.receipts.signing import Signer
from memvouch.receipts.tree import Tree
from memvouch.store import Store, StoreError
from memvouch.store.ledger import Head

# A checkpoint syncs the disk. These are the least seconds between two: unasked, and when somebody is waiting.
CHECKPOINT_SECONDS, _ASKED_SECONDS = 10.0, 0.2
_PATIENCE, _ASKED_PATIENCE = 1.0, 10.0
log = logging.getLogger(__name__)


class Keeper:
    def __init__(self, store: Store, signer: Signer, witness: Witness | None = None) -> None:
        self.store, self.signer, self._witness = store, signer, witness
        self._log, self._tree = store.ledger.own, Tree(store.ledger.own)
        self._signing, self._rests_until = asyncio.Lock(), 0.0

    async def start(self) -> None:
        """Before anything is written, so that a fork's entry stands where the log forked."""
        await keyring.enrol(self.store, self.signer, _ASKED_PATIENCE)
        # The next checkpoint looks again.
        with suppress(StoreError):
            await self._declare_fork(_PATIENCE)
            await self._warn_of_other_key()

    async def _warn_of_other_key(self) -> None:
        """A replica that was not given the others' key makes one, and their receipts do not verify by that."""
        last, own = checkpoints.read((await self._log.head()).checkpoint), self.signer.own_key
        if last and last.key_id not in own and last.key_id not in (await keyring.trusted(self.store, own)).every:
            advice = "give every replica the same signing-key.pem, or run `memvouch signing-key endorse KEY_ID`"
            log.warning("signing_key_differs", extra={"fields": {"key_id": last.key_id, "advice": advice}})

    async def upkeep(self) -> bool:
        await keyring.follow_file(self.store, self.signer, _PATIENCE)
        more = await self._tree.extend(_PATIENCE)
        if _is_due(await self._log.head()):
            await self._checkpoint(_PATIENCE)
        return more

    async def stop(self) -> None:
        try:
            await self._tree.catch_up(_PATIENCE)
            if (await self._log.head()).size:
                await self._checkpoint(_PATIENCE)
        except StoreError as error:
            log.warning("checkpoint_failed", extra={"fields": {"cause": str(error)}})

    async def catch_up(self) -> None:
        await self._tree.catch_up(_ASKED_PATIENCE)

    async def checkpoint(self, covering: int | None = None) -> bytes:
        """A signed checkpoint over at least `covering` leaves, or else over every entry that is in the store by now."""
        await self.catch_up()
        least = (await self._log.head()).size if covering is None else covering
        return await self._checkpoint(_ASKED_PATIENCE, least, rest=True)

    async def _checkpoint(self, patience: float, least: int | None = None, *, rest: bool = False) -> bytes:
        async with self._signing:
            while True:
                await keyring.follow_file(self.store, self.signer, patience)
                if await self._declare_fork(patience):
                    await self._tree.catch_up(patience)
                head = await self._log.head()
                if self._serves(head, head.size if least is None else min(least, head.size)):
                    return head.checkpoint
                if rest and (pause := self._rests_until - time.monotonic()) > 0:
                    await asyncio.sleep(pause)
                elif signed := await self._sign(head, patience):
                    return signed

    def _serves(self, head: Head, least: int) -> bool:
        if not (last := checkpoints.read(head.checkpoint)) or last.size < least or last.log != head.name:
            return False
        return not signing.problem(msgspec.json.decode(head.checkpoint), self.signer.own_key)

    async def _sign(self, head: Head, patience: float) -> bytes | None:
        """None if another process was first."""
        root = await self._tree.root(head.size)
        signed = self.signer.sign(
            "checkpoint", {"log": head.name, "size": head.size, "root": root, "time": iso_time(time.time())}
        )
        if self._witness:
            self._witness.prepare()
        if not await self._log.keep_checkpoint(signed, head, patience):
            return None
        self._rests_until = time.monotonic() + _ASKED_SECONDS
        if self._witness:
            self._witness.write(signed)
        return signed

    async def _declare_fork(self, patience: float) -> bool:
        """If the tree may not be the one that was last signed, the log goes on under a new name, and says so.

        That way no name ever has two checkpoints that contradict each other.
        """
        if not (await self._doubt()).is_fork:
            return False
        # A backup may hold all the entries that were signed for, and only lack their leaves.
        await self._tree.catch_up(patience)
        if not (found := await self._doubt()).is_fork:
            return False
        name, lost = f"log_{secrets.token_hex(12)}", found.lost
        abandoned = lost and {"log": lost.log, "size": lost.size, "root": lost.root, "time": lost.time}
        entry = keyring.unscoped_entry(self.signer, FORK, log=name, previous_log=found.head.name, abandoned=abandoned)
        if await self._log.fork(name, entry, found.head, patience):
            log.warning("ledger_forked", extra={"fields": {"receipt": entry.id, "log": name, "was": found.head.name}})
        return True

    async def _doubt(self) -> forks.Doubt:
        return await forks.doubt(self.store, self._witness, self.signer.own_key)


def _is_due(head: Head) -> bool:
    """By the store's own checkpoint, so that more workers do not make more of them."""
    if not (last := checkpoints.read(head.checkpoint)):
        return head.size > 0
    try:
        return last.size != head.size and abs(time.time() - parse_time(last.time)) >= CHECKPOINT_SECONDS
    except ValueError:
        return True
