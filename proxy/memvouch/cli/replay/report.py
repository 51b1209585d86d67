"""Prints what a replay found, as a table with notes or as JSON."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec import Struct
from rich.table import Column, Table
from rich.text import Text

from memvouch.cli.replay.kept import Share
from memvouch.cli.replay.results import Bill, Result, Step, Totals, totals
from memvouch.cli.replay.simulation import PAUSE_SECONDS
from memvouch.cli.verbs import printing
from memvouch.cli.verbs.printing import counted, printable
from memvouch.memory.tokens import VOCABULARY
from memvouch.wire.rawjson import Json

_HEADINGS = (
    "requests",
    "folds",
    "tokens\nwithout",
    "tokens\nwith",
    "input\ncost",
    "cost\nwithout",
    "cost\nwith",
    "result",
    "names\nkept",
    "lines\nkept",
)
_LONGEST_NAME, _MOST_NAMED = 44, 10
_TROUBLE = ("degraded", "edit_refused", "unparsed")


class Replayed(Struct, frozen=True, kw_only=True):
    path: str
    format: str
    results: list[Result]
    timed: bool
    cut_line: int | None


class Report(Struct, kw_only=True):
    counted_with: str
    files: list[Replayed] = []
    # Each file that could not be replayed, and why.
    errors: list[tuple[str, str]] = []
    # Files in a directory that were no logs, and requests that an earlier file had too.
    skipped: int = 0
    repeated: int = 0
    # Those files, and the faulty parts of files that were replayed: each path with its cause.
    skipped_files: list[tuple[str, str]] = []
    left_out: list[tuple[str, str]] = []

    @property
    def results(self) -> list[Result]:
        return [result for file in self.files for result in file.results]


def short(path: str) -> str:
    name = printable(path)
    return name if len(name) <= _LONGEST_NAME else f"...{name[3 - _LONGEST_NAME :]}"


def print_table(report: Report) -> None:
    table = Table("file", *(Column(heading, justify="right") for heading in _HEADINGS), box=None, pad_edge=False)
    for file in report.files:
        table.add_row(Text(short(file.path)), *_cells(totals(file.results)))
    table.add_row("total", *_cells(totals(report.results)), style="bold")
    printing.print_table(table)
    print()
    for note in _notes(report):
        print(textwrap.fill(note, 110, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False))


def as_json(report: Report) -> Json:
    files = [
        {
            "file": file.path.encode(errors="backslashreplace").decode(),
            "format": file.format,
            "conversations": len(file.results),
            "models": sorted({step.model for step in _steps(file.results)} - {""}),
            **_figures(file.results),
        }
        for file in report.files
    ]
    return {
        "files": files,
        "total": _figures(report.results),
        "errors": _listed(report.errors),
        "skipped": _listed([*report.skipped_files, *report.left_out]),
        "counted_with": report.counted_with,
        "notes": list(_notes(report)),
    }


def _listed(problems: Sequence[tuple[str, str]]) -> list[Json]:
    return [{"file": printable(path), "message": message} for path, message in problems]


def _figures(results: Sequence[Result]) -> Json:
    def side(bill: Bill) -> Json:
        cost = {"input_cost": round(bill.input_cost), "dollars": amount(bill.dollars)}
        return {"tokens": bill.tokens, "cache_read": bill.cache_read, **cost}

    def amount(dollars: Decimal | None) -> str | None:
        return None if dollars is None else f"{dollars:.6f}"

    def share(of: Share) -> Json:
        return {"kept": of.kept, "needed": of.needed, "ratio": of.ratio}

    total = totals(results)
    return {
        "requests": total.requests,
        "folds": total.folds,
        "without": side(total.direct),
        "with": side(total.proxied),
        "input_cost_ratio": total.input_ratio,
        "dollars_saved": amount(total.saved),
        "names": share(total.names),
        "lines": share(total.lines),
        "fold_reasons": dict(Counter(step.fold for step in _steps(results) if step.fold).most_common()),
    }


def _cells(total: Totals) -> list[str]:
    counts = total.requests, total.folds, total.direct.tokens, total.proxied.tokens
    return [
        *(f"{count:,}" for count in counts),
        "-" if total.input_ratio is None else f"{total.input_ratio:.2f}x",
        _money(total.direct.dollars),
        _money(total.proxied.dollars),
        _result(total),
        _percent(total.names),
        _percent(total.lines),
    ]


def _result(total: Totals) -> str:
    if total.saved is not None:
        gain, size = float(total.saved), _money(abs(total.saved))
    else:
        gain = 1 - (total.input_ratio or 1)
        size = f"{abs(gain):.1%}"
    return f"saved {size}" if gain > 0 else f"LOST {size}" if gain < 0 else "no change"


def _money(dollars: Decimal | None) -> str:
    return "-" if dollars is None else printing.dollars(dollars)


def _percent(share: Share) -> str:
    """Rounded down, so that 100% means all."""
    return f"{1000 * share.kept // share.needed / 10:.1f}%" if share.needed else "-"


def _steps(results: Sequence[Result]) -> list[Step]:
    return [step for result in results for step in result.steps]


def _notes(report: Report) -> Iterator[str]:
    steps = _steps(report.results)
    yield (
        "These are estimates from a model of the provider's prompt cache, at today's list prices, and they assume "
        'that every reply stays the same. Tokens are input tokens; "input cost" is what they cost with memvouch '
        "over what they cost without; money includes output."
    )
    yield from _notes_on_method(report, steps)
    if count := sum(step.over_window for step in steps):
        yield (
            f"Without memvouch, {counted(count, 'request')} would not fit the model's window. A real client would have "
            "compacted, so the saving is overstated."
        )
    if count := sum(step.fold == "bound_reasoning" for step in steps):
        yield f"A fold was due on {counted(count, 'request')} whose open turn carried bound reasoning, and had to wait."
    if count := sum(step.state in _TROUBLE for step in steps):
        yield f"memvouch could not edit {counted(count, 'request')}, which went out without a new edit."
    if report.repeated:
        yield f"Counted once: {counted(report.repeated, 'request')} that a resumed session copied from another file."
    if report.skipped:
        yield f"Skipped: {counted(report.skipped, 'file')} with nothing to replay."
        yield from _named(report.skipped_files)
    if report.left_out:
        yield f"Requests may be missing: {counted(len(report.left_out), 'part')} of the logs could not be used."
        yield from _named(report.left_out)
    for file in report.files:
        if file.cut_line:
            yield f"{printable(file.path)}: line {file.cut_line} is unfinished, and was left out."


def _named(problems: Sequence[tuple[str, str]]) -> Iterator[str]:
    yield from (f"{printable(path)}: {problem}." for path, problem in problems[:_MOST_NAMED])
    if len(problems) > _MOST_NAMED:
        yield f"--json names the other {len(problems) - _MOST_NAMED:,}, under `skipped`."


def _notes_on_method(report: Report, steps: Sequence[Step]) -> Iterator[str]:
    if sizes := sorted(result.fixed_tokens for result in report.results if result.fixed_tokens is not None):
        size = f"{sizes[0]:,}" if sizes[0] == sizes[-1] else f"{sizes[0]:,} to {sizes[-1]:,}"
        logged = [step for step in steps if step.logged_tokens]
        yield (
            f"Logs lack the system prompt and tools, so these were estimated from the logged usage: {size} tokens a "
            f"request. Where the provider counted {sum(step.logged_tokens or 0 for step in logged):,} input tokens, "
            f"this replay counts {sum(step.direct.tokens for step in logged):,}."
        )
    if any(result.fixed_tokens is None for result in report.results):
        yield "Where a log has no usage, a system prompt or tools that it lacks are not counted."
    if not all(file.timed for file in report.files):
        yield f"Requests without a time were taken to be {PAUSE_SECONDS} seconds apart, so their cache stays warm."
    if unpriced := sorted({step.model for step in steps if step.direct.dollars is None}):
        names = ", ".join(printable(model or "a log that names no model") for model in unpriced)
        yield (
            f"No prices are known for {names}, so the result is a share of input cost at typical cache prices. "
            "Use --model, or give prices under [models] in the settings."
        )
    if report.counted_with != VOCABULARY:
        yield "The tokenizer's vocabulary is not cached, so a token was taken to be four bytes."
