"""Words an account for the terminal."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from memvouch.cli.verbs.printing import counted, printable
from memvouch.memory.insights import words
from memvouch.memory.insights.account import Account, Cited, Ruled, Word
from memvouch.receipts.cost import Cost
from memvouch.receipts.receipt import Review

_FIRST_FEW = 3
_ABSENT = {
    "gone": "gone: it is no longer in the store",
    "withheld": "withheld: its text is not stored",
    "erased": "erased",
    "borrowed": "read from another partition, where `memvouch read` opens it",
}
_SPEAKERS = {"user": "the user", "assistant": "the assistant (unconfirmed)", "observed": "the harness"}
_KINDS = {"call": "a tool call", "output": "a tool's output", "note": "a saved note"}


def lines(account: Account, *, everything: bool) -> Iterator[str]:
    limit = None if everything else _FIRST_FEW
    sections = {
        "What was done": _done(account),
        "Recalled": _rulings(account.recalled),
        "Recalled earlier, and still in the request": _sources(account.recalled_earlier, limit, "  "),
        "Refused": _rulings(account.refused),
        "Left the request, in this fold or an earlier one": _removed(account, limit),
        "Elided": _elided(account, limit),
    }
    yield printable(f"{account.receipt}  {_when(account.time)}")
    route = f"{account.model or 'No model'} by {account.protocol} to {account.upstream}"
    yield printable(route + (f", in partition {account.partition}" if account.partition else ""))
    for title, section in sections.items():
        body = list(map(printable, section))
        yield from ("", title, *body) if body else ("", f"{title}: nothing")


def _done(account: Account) -> Iterator[str]:
    tokens, usage = account.tokens, account.usage
    yield f"  state    {_said(account.state)}"
    yield f"  gate     {_said(account.gate)}"
    if account.review:
        yield from _review(account.review)
    if account.fold:
        yield f"  fold     {'(in the shadow only) ' * (account.state.word == 'shadow')}{_said(account.fold)}"
    yield f"  outcome  {_said(account.outcome)}{f' (HTTP {account.status})' if account.status else ''}"
    yield from (f"  warning  {_said(warning)}" for warning in account.warnings)
    if tokens.original is not None and tokens.forwarded is not None:
        recalled = f", {tokens.recalled:,} of them newly recalled" if tokens.recalled else ""
        shadow = "" if tokens.shadow is None else f"; folding would have forwarded {tokens.shadow:,}"
        counts = f"{tokens.original:,} sent, {tokens.forwarded:,} forwarded{recalled}{shadow}"
        yield f"  tokens   {counts} (count: {tokens.counted_with})"
    if usage.input is not None:
        named = {"input": usage.input, "read from the cache": usage.cache_read, "written to it": usage.cache_write}
        counted = (
            f"{count:,} {name}" for name, count in (named | {"output": usage.output}).items() if count is not None
        )
        yield f"  usage    {', '.join(counted)}, by the provider's count"
    missing = "the provider reported no usage" if usage.input is None else "this model's prices are not known"
    yield f"  cost     {_cost(account.cost) if account.cost else f'unknown: {missing}'}"


def _review(review: Review) -> Iterator[str]:
    yield f"  review   {_said(Word(review.outcome, words.REVIEWS.get(review.outcome)))}"
    if review.rounds:
        rounds = f"{counted(review.rounds, 'round')} in {review.ms:,} ms"
        yield f"           {rounds}, {review.selected} of {review.shown} candidates selected"
    if review.input_tokens is not None and review.output_tokens is not None:
        tokens = f"{review.input_tokens:,} input and {review.output_tokens:,} output tokens"
        yield f"           {tokens}, which are not in the usage and cost below"


def _cost(cost: Cost) -> str:
    def money(amount: Decimal | str) -> str:
        return f"{round(Decimal(amount), 6):,} {cost.currency}"

    saved = Decimal(cost.baseline) - Decimal(cost.spent)
    result = f"saved {money(saved)}" if saved > 0 else f"a loss of {money(-saved)}" if saved else "no difference"
    shadow = f"; with folding, an estimated {money(cost.shadow)}" if cost.shadow else ""
    return f"{money(cost.spent)}, against an estimated {money(cost.baseline)} without memvouch: {result}{shadow}"


def _rulings(rulings: Sequence[Ruled]) -> Iterator[str]:
    for ruled in rulings:
        yield from _source(ruled.source, "  ")
        yield f"    relevance {ruled.relevance}%, {_said(ruled.reason)}"


def _removed(account: Account, limit: int | None) -> Iterator[str]:
    for cover in account.removed:
        yield f"  {_said(cover.grade)}"
        yield f"    {_amount(cover.sources, cover.tokens)}, covered by {cover.covered_by}"
        yield from _sources(cover.sources, limit, "    ")


def _elided(account: Account, limit: int | None) -> Iterator[str]:
    if account.elided:
        amount = _amount(account.elided, account.tokens.elided)
        yield f"  {amount}. Each keeps its call and its place, behind a stub, and is recoverable from memory."
        yield from _sources(account.elided, limit, "  ")


def _amount(sources: Sequence[Cited], tokens: int | None) -> str:
    size = "" if tokens is None else f", {tokens:,} tokens"
    absent = sum(source.status in _ABSENT for source in sources)
    return f"{counted(len(sources), 'source')}{size}{f' ({absent:,} no longer stored)' * bool(absent)}"


def _sources(sources: Sequence[Cited], limit: int | None, indent: str) -> Iterator[str]:
    for source in (shown := sources[:limit]):
        yield from _source(source, indent)
    if more := len(sources) - len(shown):
        yield f"{indent}and {more:,} more, which --all lists"


def _source(source: Cited, indent: str) -> Iterator[str]:
    if source.status in _ABSENT:
        yield f"{indent}{source.id}  {_ABSENT[source.status]}"
        return
    speaker = _KINDS.get(source.kind or "") or _SPEAKERS.get(source.authority or "", source.authority)
    masked = ", stored with parts masked" * (source.status == "masked")
    yield f"{indent}{source.id}  {speaker}, {_when(source.observed_at or '')}{masked}"
    yield f'{indent}  "{source.snippet}"'


def _said(word: Word) -> str:
    return f"{word.word}: {word.meaning}" if word.meaning else word.word


def _when(moment: str) -> str:
    return f"{moment[:19].replace('T', ' ')} UTC"
