"""Draws context size over the requests, without and with memvouch. matplotlib is an optional extra."""

import warnings
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from memvouch.cli.errors import CommandError
from memvouch.cli.replay.report import Replayed, short
from memvouch.cli.replay.results import Result, totals
from memvouch.cli.verbs.printing import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FORMATS = (".png", ".svg")
_MOST_PANELS = 6
_GREY, _BLUE = "#777777", "#0b6bcb"
# A file's name is no formula, whatever the user's matplotlibrc says.
_STYLE = {"text.parse_math": False, "text.usetex": False, "axes.spines.top": False, "axes.spines.right": False}


def check(path: Path) -> None:
    """Fails now, rather than after a long replay."""
    if path.suffix.lower() not in _FORMATS:
        raise CommandError(f"--plot takes a file that ends in .png or .svg, not {printable(str(path))}")
    try:
        import_module("matplotlib.figure")
        if path.is_dir() or not path.parent.is_dir():
            raise CommandError(f"cannot write {printable(str(path))}: it must be a file in a directory that exists")
    except ImportError:
        raise CommandError('--plot needs matplotlib. In the source folder: pip install ".[plot]"') from None
    except OSError as error:
        raise CommandError(f"cannot write {printable(str(path))}: {error.strerror}") from None


def draw(files: Sequence[Replayed], path: Path) -> None:
    """A panel for each conversation, or for the costliest few."""
    from matplotlib import style
    from matplotlib.figure import Figure

    panels = [
        (short(file.path) + (f" #{number}" if len(file.results) > 1 else ""), result)
        for file in files
        for number, result in enumerate(file.results, 1)
        if result.steps
    ]
    shown = sorted(panels, key=lambda panel: -totals([panel[1]]).direct.input_cost)[:_MOST_PANELS]
    columns = 1 if len(shown) <= 3 else 2
    rows = -(-len(shown) // columns)
    with style.context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(4 + 5 * columns, 1.5 + 2.8 * rows), layout="constrained")
        for at, (title, result) in enumerate(shown, 1):
            _panel(figure.add_subplot(rows, columns, at), title, result)
        which = f": the {len(shown)} costliest of {len(panels):,} conversations" if len(shown) < len(panels) else ""
        figure.suptitle(f"Context size of each request, estimated{which}")
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
        try:
            figure.savefig(path, format=path.suffix.lower()[1:], dpi=130)
        except OSError as error:
            raise CommandError(f"cannot write {printable(str(path))}: {error.strerror}") from None


def _panel(axes: "Axes", title: str, result: Result) -> None:
    from matplotlib.ticker import MaxNLocator

    steps, numbers = result.steps, range(1, len(result.steps) + 1)
    folds = [(number, step.proxied.tokens) for number, step in enumerate(steps, 1) if step.folded]
    # A line through one point would not show.
    marker = "." if len(steps) == 1 else ""
    direct, proxied = [step.direct.tokens for step in steps], [step.proxied.tokens for step in steps]
    axes.plot(numbers, direct, color=_GREY, linewidth=3, alpha=0.6, marker=marker, label="without memvouch")
    axes.plot(numbers, proxied, color=_BLUE, linewidth=1.5, marker=marker, label="with memvouch")
    axes.plot([x for x, _ in folds], [y for _, y in folds], "o", color=_BLUE, markersize=4, label="fold")
    axes.set_title(f"{title}  (input cost {totals([result]).input_ratio or 1:.2f}x)", loc="left", fontsize=10)
    axes.set(xlabel="request", ylabel="input tokens", ylim=(0, 1.05 * max(*direct, *proxied)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(axis="y", alpha=0.25)
