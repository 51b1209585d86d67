"""Folders that may hold stored text or keys, and so must not outlast their command."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memvouch.cli import signals


@contextmanager
def folder(prefix: str, within: Path | None = None) -> Iterator[Path]:
    """Only its owner can enter it."""
    with removed(Path(tempfile.mkdtemp(prefix=prefix, dir=within))) as made:
        yield made


@contextmanager
def removed(made: Path) -> Iterator[Path]:
    with signals.cleaning_up(lambda: shutil.rmtree(made, ignore_errors=True)):
        yield made
