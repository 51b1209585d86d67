"""The partition of a project: the same from every folder and git worktree of it."""

# ruff: noqa: PTH110, PTH111, PTH112, PTH113 - pathlib raises for a folder that cannot be entered, or with no home.

import hashlib
import os
import re
import unicodedata
from pathlib import Path

from memvouch.cli.errors import CommandError

_CHECKOUTS = (".jj", ".hg", ".svn")
_MANIFESTS = ("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml", "CLAUDE.md", "AGENTS.md")
_LONGEST_NAME = 60
_LONGEST_POINTER = 8192


def current_folder() -> Path:
    """A worktree may be removed while a shell is still in it."""
    try:
        return Path.cwd()
    except OSError:
        raise CommandError("the current folder no longer exists") from None


def partition_of(directory: Path) -> str:
    """The project's folder name and a hash of its place, such as `shop-3f9a1c07`."""
    root = root_of(directory)
    name = unicodedata.normalize("NFC", root.name.removesuffix(".git"))
    name = re.sub(r"[^\w.]+", "-", name)[:_LONGEST_NAME].strip("-.") or "project"
    return f"{name}-{hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:8]}"


def root_of(directory: Path) -> Path:
    """The main checkout that a folder belongs to, else the nearest folder with a manifest, else the folder."""
    directory = Path(os.path.realpath(directory))
    # A repository of dotfiles, or a stray manifest, must not make one project of everything under the home folder.
    home = Path(os.path.realpath(os.path.expanduser("~")))
    folders = [folder for folder in (directory, *directory.parents) if not home.is_relative_to(folder)]
    for folder in folders:
        if root := _repository(folder):
            return root
    return next((folder for folder in folders if _holds(folder, _MANIFESTS)), directory)


def _repository(folder: Path) -> Path | None:
    """Reads git's own files, so that git need not be installed and no configuration of the repository is run."""
    if os.path.isdir(folder / ".git") or _holds(folder, _CHECKOUTS):
        return folder
    private = _pointed_at(folder / ".git", "gitdir:")
    if private is None:
        return None
    common = _pointed_at(private / "commondir") or private
    for above in common.parents:
        if above.name == ".git":  # A submodule is part of the project that holds it.
            return above.parent
    return common.parent if common.name in (".git", ".bare") else common


def _pointed_at(file: Path, prefix: str = "") -> Path | None:
    if not os.path.isfile(file):
        return None
    try:
        with file.open("rb") as opened:
            text = os.fsdecode(opened.readline(_LONGEST_POINTER)).lstrip("\ufeff").strip()
        if not text.startswith(prefix) or not (path := text.removeprefix(prefix).strip()):
            return None
        return Path(os.path.realpath(file.parent / path))
    except (OSError, ValueError):
        return None


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(folder / name) for name in names)
