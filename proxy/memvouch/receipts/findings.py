"""The result of checking receipts or a ledger, wherever they are kept."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from memvouch.receipts import signing
from memvouch.receipts.checkpoints import Checkpoint
from memvouch.receipts.forks import FORK
from memvouch.receipts.trust import Keys


class Finding(Struct, frozen=True):
    """`index` is an entry's place in the log. With `last`, the finding is about all entries up to that one."""

    code: str
    message: str
    index: int | None = None
    id: str | None = None
    last: int | None = None


class Report(Struct):
    """`notes` are worth knowing, and no reason to fail."""

    entries: int = 0
    hmacs: int = 0
    checkpoint: Checkpoint | None = None
    # The earlier checkpoint that the log was found to extend.
    extends: Checkpoint | None = None
    problems: list[Finding] = []
    notes: list[Finding] = []

    def fail(self, code: str, message: str, index: int | None = None, id_: Any = None, last: int | None = None) -> None:
        self.problems.append(Finding(code, message, index, id_ if isinstance(id_, str) else None, last))

    def check_signature(self, entry: Mapping[str, Any], keys: Keys, index: int | None, id_: Any) -> bool:
        """Notes a fork's entry as well, once it is known to be genuine."""
        if str(entry.get("key_id")) not in keys:
            self.fail("untrusted_key", untrusted(entry), index, id_)
        elif signing.problem(entry, keys):
            self.fail("changed", "it was changed: its signature does not match", index, id_)
        else:
            if entry.get("kind") == FORK:
                self.notes.append(Finding("fork", _fork(entry), index, id_))
            return True
        return False


def untrusted(signed: Mapping[str, Any]) -> str:
    return f"it is signed with an unknown key, {signed.get('key_id')}, which no trusted key vouches for"


def checkpoint_problem(signed: Mapping[str, Any], keys: Keys) -> str:
    """Empty if there is none."""
    return signing.problem(signed, keys) if signed["key_id"] in keys else untrusted(signed)


def _fork(entry: Mapping[str, Any]) -> str:
    said = f"the log forked here at {entry.get('time')}, and goes on as {entry.get('log')}"
    if isinstance(lost := entry.get("abandoned"), dict):
        return (
            f"{said}. The store was put back from a backup, or rewritten: it no longer held the {lost.get('size')} "
            f"entries that {lost.get('log')} had at {lost.get('time')}"
        )
    return f"{said}. The store is a copy or a backup, and {entry.get('previous_log')} may have gone on elsewhere"
