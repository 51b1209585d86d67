"""Reads the settings. Flags outrank `MEMVOUCH_*` variables, which outrank the TOML file."""

import codecs
import difflib
import os
import tomllib
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Any, get_args, get_origin

import msgspec
import platformdirs

from memvouch.settings import Section, Settings, SettingsError

SQLITE = "sqlite:///"
PATHS = ("data", "ca_bundle", "tokenizer_dir", "master_key_file")
_BOOLEANS = ("offline", "require_keys", "require_receipts")
_PLAIN = ("host", "port", "database", "memory", "workers", "openai", "anthropic", "tenant", "public_url")
_VARIABLES = (*PATHS, *_BOOLEANS, *_PLAIN, "allowed_hosts")
_SWITCHES = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_LARGEST_FILE = 1 << 20


def default_config() -> Path:
    return platformdirs.user_config_path("memvouch") / "config.toml"


def load(flags: Mapping[str, Any], environment: Mapping[str, str]) -> Settings:
    """`flags` may hold `config`, the file to read. A flag that is None was not given."""
    named = flags.get("config") or environment.get("MEMVOUCH_CONFIG")
    path = expanded(named, "config") if named else default_config()
    # Unlike `Path.exists`, this is content with a home folder that may not be entered, as under sudo.
    values = _from_file(path) if named or os.path.exists(path) else {}  # noqa: PTH110
    for name in _VARIABLES:
        if text := environment.get(variable := f"MEMVOUCH_{name.upper()}", "").strip():
            values[name] = _from_variable(name, text, variable)
    for name, value in flags.items():
        if value is not None and name != "config":
            values[name] = getattr(_convert({name: value}, f"--{name}"), name)
    values["data"] = values.get("data") or str(platformdirs.user_data_path("memvouch"))
    values |= {name: str(expanded(values[name], name)) for name in PATHS if values.get(name)}
    return _convert(values, "settings")


def expanded(path: str, setting: str) -> Path:
    if "\0" in path:
        raise SettingsError(f"`{setting}`: a path cannot hold a NUL character")
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise SettingsError(f"`{setting}`: no home folder is known for {path}") from None


def sqlite_path(url: str) -> Path | None:
    """The file that a `database` setting names, if it names one."""
    name = url[len(SQLITE) :] if url.lower().startswith(SQLITE) else ""
    # Each connection would get a database of its own in memory.
    return expanded(name, "database") if name not in ("", ":memory:") else None


def _from_variable(name: str, text: str, variable: str) -> Any:
    value: Any = text
    if name == "allowed_hosts":
        value = text.replace(",", " ").split()
    elif name in _BOOLEANS:
        value = _SWITCHES.get(text.lower(), text.lower())
    return getattr(_convert({name: value}, variable, strict=False), name)


def _from_file(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            raw = file.read(_LARGEST_FILE + 1)
        if len(raw) > _LARGEST_FILE:
            raise SettingsError(f"{path}: a settings file may be 1 MiB at most")
        table = tomllib.loads(decoded(raw).replace("\r\n", "\n").replace("\r", "\n"))
        values: dict[str, Any] = _normalised(table, Settings, "")
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: {error}") from None
    # A relative path in a file means the same wherever the command is run.
    if database := sqlite_path(values.get("database", "")):
        values["database"] = f"{SQLITE}{path.parent / database}"
    # A model on the Hub is named like a relative path, so a folder is spelt with a leading dot, slash or tilde.
    if (model := values.get("embeddings", {}).get("model", "")).startswith((".", "~")):
        values["embeddings"]["model"] = str((path.parent / expanded(model, "embeddings.model")).absolute())
    for name in ("certificate", "key"):
        if file_name := values.get("tls", {}).get(name):
            values["tls"][name] = str(path.parent / expanded(file_name, f"tls.{name}"))
    return values | {name: str(path.parent / expanded(values[name], name)) for name in PATHS if values.get(name)}


def decoded(raw: bytes) -> str:
    """Text as an editor or a shell may have saved it. Raises UnicodeDecodeError."""
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return raw.decode("utf-32")
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16")
    if 0 in raw[:2]:
        return raw.decode("utf-16-le" if raw[0] else "utf-16-be")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252")


def _normalised(value: Any, kind: Any, where: str) -> Any:
    """`value` with keys and choices in lower case. Raises ValueError, naming the key in full, if one is wrong."""
    choices = next(
        (each for each in (kind, *get_args(kind)) if isinstance(each, type) and issubclass(each, Enum)), None
    )
    if choices:
        allowed = [choice.value for choice in choices]
        if not isinstance(value, str) or value.lower() not in allowed:
            raise ValueError(f"`{where}` must be one of: {', '.join(allowed)}")
        return value.lower()
    if not isinstance(value, dict):
        return value
    if get_origin(kind) is dict:  # The keys here are the user's own names.
        return {name: _checked(each, get_args(kind)[1], f"{where}.{name}") for name, each in value.items()}
    if not (isinstance(kind, type) and issubclass(kind, Section)):
        return value
    fields, table = {field.name: field.type for field in msgspec.structs.fields(kind)}, {}
    for written, each in value.items():
        key, full = written.lower(), f"{where}.{written}".lstrip(".")
        if key not in fields:
            close = difflib.get_close_matches(key, fields, n=1)
            hint = f"; did you mean `{close[0]}`?" if close else ""
            # TOML reads [models.gpt-5.6] as a table `6` inside the model `gpt-5`.
            if isinstance(each, dict) and "." in where:
                hint = "; a name with a dot in it needs quotes"
            raise ValueError(f"unknown key `{full}`{hint}")
        if key in table:
            raise ValueError(f"`{full}` is set twice")
        table[key] = _checked(each, fields[key], full)
    return table


def _checked(value: Any, kind: Any, where: str) -> Any:
    value = _normalised(value, kind, where)
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"`{where}`: {error}") from None
    return value


def _convert(values: Mapping[str, Any], origin: str, *, strict: bool = True) -> Settings:
    try:
        return msgspec.convert(values, Settings, strict=strict)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{origin}: {str(error).partition(' - at ')[0]}") from None
