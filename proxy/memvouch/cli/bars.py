"""The progress bar of every command that has one."""

import sys

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


def progress(*, counting: bool = False, hidden: bool = False) -> Progress:
    """On standard error, if that is a terminal. Hide it where it would be drawn through a command's own lines."""
    done = MofNCompleteColumn() if counting else TaskProgressColumn()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), done, TimeRemainingColumn()
    # With FORCE_COLOR, as in many CI jobs, rich takes a log file for a terminal.
    quiet = hidden or not sys.stderr.isatty()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=quiet)
