"""Knows our own evidence when it comes back, in a fence or as the JSON that an MCP tool gave."""

import json
import re

from memvouch.evidence import fence

_SIGN = "Recalled by memvouch."
# The value of `about` in each result that quotes sources. That key is written first, and sorts first.
ABOUT = f"{_SIGN} {fence.DISCLAIMER}"
# A client may indent the JSON, put it inside a string, or print it as a Python value.
_QUOTE, _SPACE = r"""\\{0,7}["']""", r"(?:\s|\\{1,4}[rn]){0,80}"
_OPENING = re.compile(rf"\{{{_SPACE}{_QUOTE}about{_QUOTE}:{_SPACE}{_QUOTE}{re.escape(_SIGN)}")


def strip(text: str) -> str:
    """A result that cannot be read to its end, since it was cut or spelt another way, takes the rest with it."""
    if "memvouch" not in text or _SIGN not in (text := fence.strip(text)):
        return text
    pieces, at = [], 0
    while opening := _OPENING.search(text, at):
        pieces.append(text[at : opening.start()])
        try:
            _, at = json.JSONDecoder().raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            at = len(text)
    return "".join([*pieces, text[at:]]).strip() if at else text
