"""Installs third-party programs, pinned, each into a cached folder of its own, since their dependencies conflict."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("INTEROP_CACHE") or Path(__file__).parents[2] / ".interop_cache").absolute()
# Read before the tests hide it: an installer needs the developer's registries, proxy and certificates.
_INSTALLERS_ENVIRONMENT = dict(os.environ)


def from_pypi(name, *pins):
    """The `bin` folder of a virtual environment that holds `pins`, such as `aider-chat==0.86.1`."""

    def commands(folder):
        python = folder / "bin/python"
        if uv := shutil.which("uv"):
            return [[uv, "venv", "--python", sys.executable, folder], [uv, "pip", "install", "--python", python, *pins]]
        return [[sys.executable, "-m", "venv", folder], [python, "-m", "pip", "install", *pins]]

    return _installed(name, pins, commands) / "bin"


def from_npm(name, *pins):
    """The `node_modules` folder that holds `pins`, such as `ai@7.1.5`. Their programs are in its `.bin`."""
    if not shutil.which("npm"):
        pytest.skip(f"{name} needs Node.js and npm")

    def commands(folder):
        return [["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", *pins]]

    return _installed(name, pins, commands) / "node_modules"


def _installed(name, pins, commands):
    folder = CACHE / f"{name}-{hashlib.sha256(' '.join(sorted(pins)).encode()).hexdigest()[:8]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for command in commands(folder):
                done = subprocess.run(command, cwd=folder, env=_INSTALLERS_ENVIRONMENT, capture_output=True, text=True)
                assert done.returncode == 0, f"cannot install {name}:\n{done.stderr[-2000:]}"
            (folder / ".installed").touch()
    return folder
