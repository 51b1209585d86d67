"""Upstreams that are added while the proxy runs, each as a file in the data directory.

A request only ever names one. To give an address takes the right to write where the memory is kept.
"""

import hashlib
import os
import re
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from memvouch.settings import UpstreamSettings

_NAME = re.compile(r"[a-z0-9.-]{0,50}-[0-9a-f]{12}")
_LARGEST_FILE = 65_536


def register(data: str, upstream: UpstreamSettings) -> str:
    """Gives its name, which always stands for this same upstream. Raises OSError."""
    name = _name(upstream)
    if look_up(data, name) is None:
        handle, draft = tempfile.mkstemp(dir=data, prefix=".upstream-")
        with os.fdopen(handle, "wb") as file:
            file.write(msgspec.json.encode(upstream))
        Path(draft).replace(_path(data, name))
    return name


def look_up(data: str, name: str) -> UpstreamSettings | None:
    if not _NAME.fullmatch(name):
        return None
    try:
        with _path(data, name).open("rb") as file:
            upstream = msgspec.json.decode(file.read(_LARGEST_FILE), type=UpstreamSettings)
        return upstream if _name(upstream) == name else None
    except (OSError, ValueError):
        return None


def _name(upstream: UpstreamSettings) -> str:
    host = re.sub(r"[^a-z0-9.]", "-", urlsplit(upstream.base_url).hostname or "")[:50]
    identity = msgspec.json.encode([upstream.base_url, upstream.api, upstream.private])
    return f"{host}-{hashlib.sha256(identity).hexdigest()[:12]}"


def _path(data: str, name: str) -> Path:
    return Path(data) / f"upstream-{name}.json"
