"""The plugin's settings: `memvouch.json` in Hermes' home, which the MEMVOUCH_* variables outrank."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import host

FILE = "memvouch.json"
_VARIABLES = {"url": "MEMVOUCH_URL", "partition": "MEMVOUCH_PARTITION", "api_key": "MEMVOUCH_API_KEY"}
_RANGES = {"profile_every": (0, 100_000), "timeout": (0.1, 60)}
_URL = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?(?:/[\w./%~-]*)?", re.ASCII | re.IGNORECASE)


class ConfigError(ValueError):
    pass


@dataclass(frozen=True)
class Config:
    url: str = "http://127.0.0.1:8484"
    # Without one, the server's default for the key. `{identity}` is the name of the Hermes profile.
    partition: str = ""
    # Each user of a messaging gateway has a partition of their own, under that one.
    per_user: bool = True
    auto_recall: bool = True
    auto_capture: bool = True
    profile_every: int = 20
    # For each call of a prefetch. One may make three, and Hermes gives it eight seconds.
    timeout: float = 2.5
    api_key: str = field(default="", repr=False)


def load(home: Path) -> Config:
    """A fault is never passed over: a default in place of a partition would pool one memory with another."""
    try:
        given = {name: value for name, variable in _VARIABLES.items() if (value := host.variable(variable))}
    except RuntimeError as error:
        raise ConfigError(f"Hermes does not give the variables here ({type(error).__name__})") from None
    return Config(**stored(home) | {name: _checked(name, value, _VARIABLES[name]) for name, value in given.items()})


def stored(home: Path) -> dict[str, Any]:
    path = home / FILE
    try:
        # Given bytes, this knows UTF-16 and a byte order mark.
        values = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise ConfigError(f"{path} cannot be read: {error}") from None
    if not isinstance(values, dict):
        raise ConfigError(f"{path} must hold a JSON object")
    return _all_checked(values, f"{path}: ")


def save(home: Path, values: Mapping[str, Any]) -> None:
    """Other settings stay. The key is not one of them: Hermes keeps it in its `.env`."""
    kept = stored(home) | _all_checked({name: value for name, value in values.items() if name != "api_key"}, "")
    home.mkdir(parents=True, exist_ok=True)
    draft = home / f"{FILE}.new"
    draft.write_text(json.dumps(kept, indent=2) + "\n", "utf-8")
    draft.replace(home / FILE)


def _all_checked(values: Mapping[str, Any], where: str) -> dict[str, Any]:
    return {name.lower(): _checked(name.lower(), value, f"{where}`{name}`") for name, value in values.items()}


def _checked(name: str, value: Any, label: str) -> Any:
    if name not in Config.__dataclass_fields__:
        raise ConfigError(f"{label} is no setting; there are {', '.join(Config.__dataclass_fields__)}")
    kind = type(getattr(Config, name))
    if kind is bool:
        # The set-up wizard gives every value as text.
        if (word := str(value).lower()) not in ("true", "false"):
            raise ConfigError(f"{label} must be true or false")
        return word == "true"
    if name in _RANGES:
        low, high = _RANGES[name]
        if not (re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", str(value)) and low <= float(value) <= high):
            raise ConfigError(f"{label} must be a number from {low} to {high}")
        return kind(float(value))
    if not isinstance(value, str) or re.search(r"[\x00-\x1f]", value := value.strip()):
        raise ConfigError(f"{label} must be a line of text")
    if name == "url" and not _URL.fullmatch(value):
        raise ConfigError(f"{label} must be an http or https URL without credentials, such as {Config.url}")
    if name == "api_key" and not value.isascii():
        raise ConfigError(f"{label} holds a character that no key has")
    return value
