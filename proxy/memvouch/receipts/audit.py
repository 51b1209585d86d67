"""Verifies what was exported, with public keys alone. It does no I/O."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, Literal, TypeVar

import msgspec
import rfc8785
from msgspec import Struct, field

from memvouch.receipts import exports, findings, forks, merkle, signing, trust
from memvouch.receipts.checkpoints import Checkpoint, Count, Hash
from memvouch.receipts.findings import Report
from memvouch.receipts.trust import Keys
from memvouch.wire.rawjson import Json

T = TypeVar("T")


class NotAnExportError(ValueError):
    pass


class Unreadable(Struct, frozen=True):
    """Stands for a line that holds no value."""

    cause: str


# A value of the file, and the number of the line on which it begins.
Record = tuple[int, Any]


class _Header(Struct):
    format: Literal["memvouch-receipt", "memvouch-ledger", "memvouch-consistency"]
    checkpoint: Json
    key_entries: list[Json]


class _Line(Struct):
    index: Count
    entry: Json | None
    path: list[Hash]
    lost: str | None = None


class _Consistency(Struct):
    earlier: Count = field(name="from")
    path: list[Hash]


def verify(records: Iterator[Record], keys: Keys, earlier: Json | None = None, secret: bytes = b"") -> Report:
    """`earlier` is a checkpoint that the log must extend, and `secret` the key of HMACs. Raises NotAnExportError."""
    number, first = next(records, (0, None))
    if not number:
        raise NotAnExportError("it is empty")
    if isinstance(first, Unreadable):
        raise NotAnExportError(f"line {number} {first.cause}")
    if isinstance(first, list) and first and isinstance(first[0], dict) and "format" in first[0]:
        # A ledger whose lines were gathered into an array, as `jq --slurp` does.
        first, records = first[0], chain(enumerate(first[1:], 2), records)
    if isinstance(first, dict) and "format" in first:
        return _Audit(first, keys, earlier, secret).run(first, records)
    if isinstance(first, dict) and {"index", "path"} <= first.keys():
        raise NotAnExportError("its first line, which holds the checkpoint, is missing")
    if not any(isinstance(each, dict) and ("signature" in each or "key_id" in each) for each in _listed(first)):
        raise NotAnExportError("it holds no receipt, and is no export of the ledger")
    if earlier:
        raise NotAnExportError("a receipt by itself cannot be held to a checkpoint; export the ledger")
    return _plain(chain([(number, first)], records), keys, secret)


def _listed(value: Any) -> list[Any]:
    """The receipts in a list, a page, or the answer to a purge."""
    if isinstance(value, dict) and "signature" not in value:
        value = value.get("items", value.get("receipt", value))
    return value if isinstance(value, list) else [value]


def _plain(records: Iterable[Record], keys: Keys, secret: bytes) -> Report:
    report = Report()
    for number, value in records:
        for entry in _listed(value):
            if isinstance(entry, dict):
                report.entries += 1
                _is_genuine(report, entry, keys, secret, None)
            else:
                report.fail("unreadable", f"line {number} {getattr(entry, 'cause', 'holds no receipt')}")
    return report


def _is_genuine(report: Report, entry: Json, keys: Keys, secret: bytes, index: int | None) -> bool:
    if not report.check_signature(entry, keys, index, entry.get("id")):
        return False
    if secret and "hmac_sha256" in entry:
        report.hmacs += 1
        if not signing.hmac_matches(entry, secret):
            report.fail("hmac", "its HMAC was not made with this secret", index, entry.get("id"))
    return True


def _shaped(value: Any, kind: type[T], what: str) -> T:
    try:
        return msgspec.convert(value, kind)
    except ValueError as error:
        raise NotAnExportError(f"{what} is not valid: {error}") from None


class _Audit:
    def __init__(self, first: Json, keys: Keys, earlier: Json | None, secret: bytes) -> None:
        if first["format"] not in (exports.RECEIPT, exports.LEDGER, exports.CONSISTENCY):
            raise NotAnExportError("it is no export of the ledger; `memvouch ledger export` writes one")
        if first.get("version") != signing.VERSION:
            raise NotAnExportError(f"it is not in version {signing.VERSION} of the format, the only one known here")
        self._header = header = _shaped(first, _Header, "its header")
        self._checkpoint = _shaped(header.checkpoint, Checkpoint, "its checkpoint")
        self._earlier = None if earlier is None else _shaped(earlier, Checkpoint, "the earlier checkpoint")
        self._trust, self._secret = trust.follow(keys, header.key_entries), secret
        self._report = Report(checkpoint=self._checkpoint)
        self._check_checkpoint("the checkpoint", header.checkpoint, self._trust.current)
        if earlier and not self._check_checkpoint("the earlier checkpoint", earlier, self._trust.every):
            self._earlier = None
        # The root that this log had at the earlier checkpoint's size, and where it gave up each of its former ids.
        self._root_then, self._forks = None if self._earlier and self._earlier.size else merkle.EMPTY, dict[str, int]()

    def _check_checkpoint(self, what: str, signed: Json, keys: Keys) -> bool:
        if problem := findings.checkpoint_problem(signed, keys):
            self._report.fail("bad_checkpoint", f"{what}: {problem}")
        return not problem

    def run(self, first: Json, rest: Iterator[Record]) -> Report:
        # Under a key that is not trusted every entry would fail, and hide the one cause.
        if self._checkpoint.key_id not in self._trust.current:
            return self._report
        if self._header.format == exports.LEDGER:
            self._ledger(rest)
        elif more := next(rest, None):
            raise NotAnExportError(f"something else follows it on line {more[0]}")
        elif self._header.format == exports.RECEIPT:
            self._receipt(first)
        else:
            self._consistency(_shaped(first, _Consistency, "the proof"))
        return self._report

    def _receipt(self, export: Json) -> None:
        if self._earlier:
            raise NotAnExportError("one receipt cannot be held to an earlier checkpoint; export the ledger")
        line = _shaped(export, _Line, "the receipt's export")
        if self._holds(line) and line.entry and (wanted := line.entry.get("proof_sha256")):
            with suppress(ValueError, RecursionError):
                if signing.sha256(export.get("proof")) == wanted:
                    return
            self._report.fail("proof_changed", "its proof has been changed", line.index, line.entry.get("id"))
        elif not self._report.problems and export.get("proof") is not None:
            self._report.fail("proof_changed", "it was signed without a proof", line.index)

    def _consistency(self, proof: _Consistency) -> None:
        if not (then := self._earlier):
            if self._report.problems:
                return
            raise NotAnExportError("a consistency proof needs the earlier checkpoint: --checkpoint FILE")
        if proof.earlier != then.size:
            raise NotAnExportError(
                f"it starts from {proof.earlier} entries, and the earlier checkpoint has {then.size}"
            )
        now, path = self._checkpoint, [*map(bytes.fromhex, proof.path)]
        self._hold_to(then, merkle.is_consistent(then.size, _root(then), now.size, _root(now), path))

    def _ledger(self, records: Iterator[Record]) -> None:
        order, ids = list[int](), dict[int, Any]()
        for number, value in records:
            try:
                line = msgspec.convert(value, _Line)
            except ValueError as error:
                self._report.fail("unreadable", f"line {number} {getattr(value, 'cause', f'is no entry: {error}')}")
                continue
            id_ = line.entry.get("id") if line.entry else line.lost
            if line.index >= self._checkpoint.size:
                self._report.fail("added", "it was added: the checkpoint ends before it", line.index, id_)
            elif line.index in ids:
                self._report.fail("added", f"line {number} is a second entry in this place", line.index, id_)
            else:
                self._holds(line)
                order.append(line.index)
                ids[line.index] = id_
        for index in _displaced(order):
            self._report.fail("reordered", "it was moved: its line is out of order", index, ids[index])
        self._name_the_missing(ids)
        if then := self._earlier:
            if self._root_then is None and then.size <= self._checkpoint.size:
                self._report.fail("inconsistent", "the earlier checkpoint cannot be checked without it", then.size - 1)
            else:
                self._hold_to(then, self._root_then == _root(then))

    def _holds(self, line: _Line) -> bool:
        report, entry = self._report, line.entry
        report.entries += 1
        if entry is None:
            report.fail("dropped", "it was deleted or damaged in the store before the export", line.index, line.lost)
            return False
        if not _is_genuine(report, entry, self._trust.every, self._secret, line.index):
            return False
        leaf, path = merkle.leaf_hash(rfc8785.dumps(entry)), [*map(bytes.fromhex, line.path)]
        roots = merkle.roots(leaf, line.index, self._checkpoint.size, path)
        if not roots or roots[1] != _root(self._checkpoint):
            said = "the checkpoint does not have it in this place: it was moved or put in, or its path was changed"
            report.fail("misplaced", said, line.index, entry.get("id"))
            return False
        if self._earlier and line.index == self._earlier.size - 1:
            self._root_then = roots[0]
        if entry.get("kind") == forks.FORK:
            self._forks |= dict.fromkeys(forks.left_by(entry), line.index)
        return True

    def _name_the_missing(self, ids: dict[int, Any]) -> None:
        start, size = 0, self._checkpoint.size
        for stop in (*sorted(ids), size):
            if start < stop:
                code, said = ("cut", "cut off the end") if stop == size else ("dropped", "dropped")
                sides = [f", {side} {ids[at]}" for side, at in (("after", start - 1), ("before", stop)) if ids.get(at)]
                self._report.fail(code, said + "".join(sides), start, last=stop - 1 if stop - start > 1 else None)
            start = stop + 1

    def _hold_to(self, then: Checkpoint, extends: bool) -> None:
        now = self._checkpoint
        if extends:
            self._report.extends = then
            return
        if then.log in self._forks:
            why = f"the log forked at entry {self._forks[then.log]}, and that checkpoint is of the branch it gave up"
        elif then.log != now.log:
            why = f"that one is of {then.log}, which is another store's log or one that this store gave up at a fork"
        elif then.size > now.size and then.time > now.time:
            why = "that one is the newer of the two, so export again"
        elif then.size > now.size:
            why = f"the log has only {now.size} now, so it was cut short or put back from a backup"
        else:
            why = "those entries are not the same now, so the log was rewritten or put back from a backup"
        self._report.fail("inconsistent", f"the log does not extend the checkpoint of {then.size} entries: {why}")


def _root(checkpoint: Checkpoint) -> bytes:
    return bytes.fromhex(checkpoint.root)


def _displaced(order: Sequence[int]) -> list[int]:
    """The fewest whose removal leaves the rest in order, so that one moved entry does not put the blame on all."""
    ends, before = list[int](), dict[int, int]()
    for index in order:
        length = bisect_left(ends, index)
        before[index] = ends[length - 1] if length else -1
        ends[length : length + 1] = [index]
    kept = ends[-1] if ends else -1
    while kept >= 0:
        kept = before.pop(kept)
    return list(before)
