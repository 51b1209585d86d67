"""Keeps the writes that still wait when Hermes exits, for its next session with the same memory."""

import json
import logging
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import groupby
from pathlib import Path

from .api import Api, Write

FOLDER = "memvouch-unsent"
log = logging.getLogger(__name__)


def keep(home: Path, writes: Sequence[Write]) -> None:
    for api, own in groupby(writes, lambda each: each.api):
        kept = [(each.route, each.body) for each in own]
        try:
            (home / FOLDER).mkdir(0o700, exist_ok=True)
            # Only its owner can read it, and it is not found before it is whole.
            handle, draft = tempfile.mkstemp(".new", f"{_name(api)}-{time.time_ns():020}-", home / FOLDER)
            with os.fdopen(handle, "w", encoding="utf-8") as file:
                json.dump(kept, file)
            Path(draft).replace(Path(draft).with_suffix(".json"))
        except OSError as error:
            log.warning("%d writes did not reach memvouch, and are lost: %s", len(kept), error.strerror)
        else:
            log.warning("%d writes did not reach memvouch, and wait in %s", len(kept), home / FOLDER)


def take(home: Path, api: Api) -> Iterator[Write]:
    """Oldest first. Of two sessions, the one that deletes a file has its writes."""
    for path in sorted((home / FOLDER).glob(f"{_name(api)}-*.json")):
        try:
            writes = [Write(api, route, body) for route, body in json.loads(path.read_bytes())]
            path.unlink()
        except FileNotFoundError:
            continue
        except (OSError, ValueError, TypeError, RecursionError) as error:
            log.warning("%s cannot be read, and is left: %s", path, type(error).__name__)
        else:
            yield from writes


def _name(api: Api) -> str:
    return sha256(json.dumps(api.target).encode()).hexdigest()[:32]
