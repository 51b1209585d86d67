"""What the plugin takes from Hermes. Outside Hermes, as in the installer, each has a plain stand-in."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any


def _from_hermes(module: str, name: str, otherwise: Any) -> Any:
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError):
        return otherwise


if TYPE_CHECKING:
    MemoryProvider = object
else:
    MemoryProvider = _from_hermes("agent.memory_provider", "MemoryProvider", object)


def home() -> Path:
    return Path(_from_hermes("hermes_constants", "get_hermes_home", _active_home)())


def variable(name: str) -> str:
    """A gateway that serves several profiles keeps their variables apart. Raises RuntimeError outside a profile."""
    return str(_from_hermes("agent.secret_scope", "get_secret", os.environ.get)(name) or "").strip()


def without_skill(prompt: str) -> str:
    """Hermes puts a skill's whole text in the message that invokes it."""
    return _from_hermes("agent.skill_commands", "extract_user_instruction_from_skill_message", str)(prompt) or ""


def _active_home() -> Path:
    if named := os.environ.get("HERMES_HOME", "").strip():
        return Path(named).expanduser()
    root = Path.home() / ".hermes"
    if sys.platform == "win32":
        root = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "hermes"
    marker = root / "active_profile"
    profile = marker.read_text("utf-8-sig", "replace").strip() if marker.is_file() else ""
    return root if profile in ("", "default") else root / "profiles" / profile
