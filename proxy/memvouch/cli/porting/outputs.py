"""Files that hold memory outside the store: private, whole or not there at all, and never in the data directory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from memvouch.cli import stores, temporary
from memvouch.cli.bars import progress as progress
from memvouch.cli.errors import CommandError
from memvouch.receipts.key_files import private as private
from memvouch.settings import Settings


def checked(settings: Settings, name: str) -> Path:
    """With links followed, so that what is checked is what is written."""
    file = settings.data if stores.is_postgres(settings) else stores.database_path(settings)
    path, data, database = (Path(os.path.realpath(each)) for each in (name, settings.data, file))
    with failing(name):
        # On some file systems, two spellings are one folder.
        inside = path.is_relative_to(data) or any(
            each.exists() and data.exists() and each.samefile(data) for each in (path, *path.parents)
        )
    if inside or str(path) in (f"{database}{suffix}" for suffix in ("", "-wal", "-shm")):
        raise CommandError(f"{name} is in the data directory, where erasure could not reach it; write it elsewhere")
    return path


@contextmanager
def failing(name: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CommandError(f"cannot write {name}: {error.strerror}") from None


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """Only its owner can enter it, and what is made there can be renamed into `folder`."""
    with temporary.folder(".memvouch-", folder) as made:
        yield made


@contextmanager
def new_file(path: Path, *, replace: bool) -> Iterator[IO[bytes]]:
    with failing(path):
        if path.exists() and not path.is_file():
            raise CommandError(f"{path} is a directory or a device, not a file")
        if path.exists() and not replace:
            raise CommandError(f"{path} exists; --replace writes over it")
        with scratch(path.parent) as folder:
            with private(folder / "part") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            (folder / "part").replace(path)
