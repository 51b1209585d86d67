"""Lists the files of a folder that are to be kept in memory."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from pathspec import GitIgnoreSpec

from memvouch.memory.documents import formats
from memvouch.settings import loading

_IGNORE_FILES = (".gitignore", ".memvouchignore")
# Hidden files, and the one that Word keeps beside a document that is open.
_HIDDEN = (".", "~$")
_NEVER = "node_modules"
# The patterns of a folder, and its path below the root.
_Rules = Sequence[tuple[str, GitIgnoreSpec]]


class Scan(Struct):
    """Paths are relative, with slashes."""

    # For each file, what changes when it does.
    files: dict[str, tuple[int, ...]] = {}
    # What is there but cannot be looked into, with the reason.
    unreadable: dict[str, str] = {}
    links: set[str] = set()

    def hides(self, path: str) -> bool:
        """Whether a file may be there although it was not seen."""
        return any(path == each or path.startswith(f"{each}/") for each in self.unreadable)


def scan(root: Path) -> Scan:
    """Raises OSError if the folder itself cannot be read. A link is not followed, since it could lead anywhere."""
    found, waiting = Scan(), list[tuple[str, _Rules]]([("", ())])
    while waiting:
        folder, rules = waiting.pop()
        try:
            waiting += _enter(root, folder, rules, found)
        except OSError as error:
            if not folder:
                raise
            found.unreadable[folder.rstrip("/")] = error.strerror or "it cannot be read"
    return found


def _enter(root: Path, folder: str, inherited: _Rules, found: Scan) -> list[tuple[str, _Rules]]:
    with os.scandir(root / folder) as listing:
        entries = {entry.name: entry for entry in listing}
    own = [_patterns(root / folder / name) for name in _IGNORE_FILES if name in entries and entries[name].is_file()]
    rules, inner = [*inherited, *((folder, each) for each in own)], list[tuple[str, _Rules]]()
    for name, entry in sorted(entries.items()):
        path = folder + name + "/" * entry.is_dir(follow_symlinks=False)
        if name.startswith(_HIDDEN) or name == _NEVER or _is_ignored(path, rules):
            continue
        if entry.is_symlink():
            found.links.add(path)
        elif path.endswith("/"):
            inner.append((path, rules))
        elif entry.is_file() and formats.by_suffix(name):
            try:
                status = entry.stat()
                found.files[path] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            except OSError as error:
                found.unreadable[path] = error.strerror or "it cannot be read"
    return inner


def _patterns(path: Path) -> GitIgnoreSpec:
    """To go on without them would store what they are there to keep out."""
    try:
        return GitIgnoreSpec.from_lines(loading.decoded(path.read_bytes()).splitlines())
    except OSError as error:
        raise OSError(error.errno, f"{path.name}: {error.strerror}") from None
    except ValueError as error:
        raise OSError(0, f"{path.name}: {error}") from None


def _is_ignored(path: str, rules: _Rules) -> bool:
    """The nearest file that says anything decides."""
    verdicts = (patterns.check_file(path[len(folder) :]).include for folder, patterns in reversed(rules))
    return next((each for each in verdicts if each is not None), False)
