"""Gathers what is known of one request. `memvouch explain --json` prints this as it is."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

import msgspec
from msgspec import Struct

from memvouch.context.view import Proof
from memvouch.evidence import gate
from memvouch.evidence.sources import Source, iso_time
from memvouch.memory import loans
from memvouch.memory.insights import words
from memvouch.receipts.cost import Cost
from memvouch.receipts.exports import proof_of
from memvouch.receipts.receipt import Receipt, Review, Tokens
from memvouch.store import Store, StoredReceipt
from memvouch.wire.protocol import Usage

_SNIPPET = 100


class DamagedReceiptError(ValueError):
    pass


class Word(Struct, frozen=True):
    word: str
    meaning: str | None


class Cited(Struct, frozen=True):
    """A source as the store has it now. `status` is its own, or `gone`."""

    id: str
    status: str
    authority: str | None = None
    kind: str | None = None
    observed_at: str | None = None
    snippet: str | None = None


class Ruled(Struct, frozen=True):
    source: Cited
    reason: Word
    # In percent.
    relevance: int


class Covered(Struct, frozen=True):
    grade: Word
    covered_by: str
    tokens: int | None
    sources: list[Cited]


class Account(Struct, frozen=True, kw_only=True):
    receipt: str
    time: str
    partition: str | None
    protocol: str
    upstream: str
    model: str | None
    state: Word
    gate: Word
    fold: Word | None
    outcome: Word
    status: int | None
    warnings: list[Word]
    tokens: Tokens
    usage: Usage
    cost: Cost | None
    review: Review | None
    recalled: list[Ruled]
    # Evidence that an earlier request added and this one still carried.
    recalled_earlier: list[Cited]
    refused: list[Ruled]
    removed: list[Covered]
    elided: list[Cited]


async def of(store: Store, stored: StoredReceipt, *, with_proof: bool = True) -> Account:
    """Without the proof it cites only recall's candidates, and not the hundreds of sources that a fold can name."""
    receipt, scope = decoded(stored), await store.scope_of(stored.id)
    proof = await proof_of(store, stored.id) if with_proof else Proof()
    ids = {*proof.injected, *proof.elided, *(each.source for each in receipt.candidates)}
    ids.update(id_ for cover in proof.removed for id_ in cover.sources)
    sources = {source.id: source for source in await store.sources(scope, ids)} if scope else {}

    def cite(some: Iterable[str]) -> list[Cited]:
        return [cited(id_, sources.get(id_)) for id_ in some]

    # The gate rules on spans, so a source can come up more than once. Its best span speaks for it.
    best = {(each.source, each.reason): each for each in sorted(receipt.candidates, key=lambda each: each.relevance)}
    rulings = [
        Ruled(cited(each.source, sources.get(each.source)), explained(each.reason, words.RULINGS), each.relevance)
        for each in sorted(best.values(), key=lambda each: -each.relevance)
    ]
    admitted = {source for source, reason in best if reason == gate.PASSED}
    rank = {grade: at for at, grade in enumerate(words.GRADES)}
    return Account(
        receipt=receipt.id,
        time=receipt.time,
        partition=scope.partition if scope else None,
        protocol=receipt.protocol,
        upstream=receipt.upstream,
        model=receipt.model,
        state=explained(receipt.state, words.STATES),
        gate=explained(receipt.gate, words.GATES),
        fold=explained(receipt.fold, words.FOLDS) if receipt.fold else None,
        outcome=explained(receipt.outcome, words.OUTCOMES),
        status=receipt.status,
        warnings=[explained(warning, words.WARNINGS) for warning in receipt.warnings],
        tokens=receipt.tokens,
        usage=receipt.usage,
        cost=receipt.cost,
        review=receipt.review,
        recalled=[each for each in rulings if each.reason.word == gate.PASSED],
        recalled_earlier=cite(id_ for id_ in dict.fromkeys(proof.injected) if id_ not in admitted),
        refused=[each for each in rulings if each.reason.word != gate.PASSED],
        removed=[
            Covered(
                explained(cover.grade, words.GRADES),
                cover.covered_by,
                receipt.tokens.by_grade.get(cover.grade),
                cite(cover.sources),
            )
            for cover in sorted(proof.removed, key=lambda cover: rank.get(cover.grade, len(rank)))
        ],
        elided=cite(proof.elided),
    )


def decoded(stored: StoredReceipt) -> Receipt:
    try:
        receipt = msgspec.json.decode(stored.signed, type=Receipt)
        amounts = (receipt.cost.spent, receipt.cost.baseline, receipt.cost.shadow or "0") if receipt.cost else ()
        if all(Decimal(amount).is_finite() for amount in amounts):
            return receipt
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        pass
    raise DamagedReceiptError(stored.id)


def explained(word: str, meanings: Mapping[str, str]) -> Word:
    return Word(word, meanings.get(word))


def cited(id_: str, source: Source | None) -> Cited:
    if source is None:
        return Cited(id_, "gone")
    if not source.has_text:
        return Cited(id_, "borrowed" if loans.is_mark(source) else source.status)
    text = " ".join(source.text.split(maxsplit=_SNIPPET))
    snippet = text if len(text) <= _SNIPPET else f"{text[: _SNIPPET - 3]}..."
    return Cited(id_, source.status, source.authority, source.kind, iso_time(source.observed_at), snippet)
