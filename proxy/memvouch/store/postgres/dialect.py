"""Respells the store's queries for PostgreSQL, so that each is written once.

Only spellings are changed here. A query that means something else on PostgreSQL is overridden where it is used.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

Name = int | str
_SPELLINGS = [
    (re.compile(pattern, re.DOTALL), replacement)
    for pattern, replacement in {
        # Hints to SQLite's planner.
        r" (INDEXED BY \w+|NOT INDEXED)": "",
        r"\bCROSS JOIN\b": "JOIN",
        r"(?<=[ (])\+(?=[a-z])": "",
        r"\bINSERT OR IGNORE (.*?)(\s+RETURNING\b.*)?\Z": r"INSERT \1 ON CONFLICT DO NOTHING\2",
        r"\bNOT IN \(SELECT value FROM json_each\((\?|:\w+)\)\)": r"<> ALL(@\1)",
        r"\bIN \(SELECT value FROM json_each\((\?|:\w+)\)\)": r"= ANY(@\1)",
        r"\blength\(CAST\(([\w.]+) AS BLOB\)\)": r"octet_length(\1)",
        r"\bAS BLOB\b": "AS bytea",
        r"\bx''": "CAST('' AS bytea)",
        r"\b1 << 62\b": str(1 << 62),
        # In SQLite, the reads of one transaction see one moment.
        r"\ABEGIN\Z": "BEGIN ISOLATION LEVEL REPEATABLE READ",
    }.items()
]
# A quoted string is passed over. `@` marks a list.
_PLACEHOLDER = re.compile(r"'[^']*'|(@?)(?:\?|(?<!:):([a-z_]\w*))")
# PostgreSQL's text holds neither NUL nor a lone surrogate. Each is stored as U+FFFF, a noncharacter, and its code.
_UNSTORABLE, _ESCAPED = re.compile("[\0\ud800-\udfff\uffff]"), re.compile("\uffff([0-9a-f]{4})")


class ArrayLiteral(Struct, frozen=True):
    """It is sent without a type, and takes that of the column that it is compared with."""

    text: str


def escaped(text: str) -> str:
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub(lambda found: f"\uffff{ord(found[0]):04x}", text)


def unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "\uffff" in text else text


def bound(query: str, values: Sequence[Any] | Mapping[str, Any]) -> tuple[str, list[Any]]:
    """The query with `$1`, `$2`, …, and the values for those."""
    given: Any = values
    named = values.items() if isinstance(values, Mapping) else enumerate(values)
    statement, places = _respelt(query, tuple([name for name, value in named if value is None]))
    return statement, [_array(given[name]) if is_list else given[name] for name, is_list in places]


@lru_cache(maxsize=1024)
def _respelt(query: str, nulls: tuple[Name, ...]) -> tuple[str, list[tuple[Name, bool]]]:
    for pattern, replacement in _SPELLINGS:
        query = pattern.sub(replacement, query)
    places, seen = dict[tuple[Name, bool], int](), 0

    def numbered(found: re.Match[str]) -> str:
        nonlocal seen
        if found[1] is None:
            return found[0]
        name, seen = found[2] or seen, seen + 1
        # A parameter that is None has no type, and PostgreSQL cannot infer one for `? IS NULL`.
        return "NULL" if name in nulls else f"${places.setdefault((name, bool(found[1])), len(places) + 1)}"

    return _PLACEHOLDER.sub(numbered, query), list(places)


def _array(listed: str) -> ArrayLiteral:
    """From a JSON array of numbers or strings. Without escapes, the two differ only in their brackets."""
    if "\\" not in listed and listed.isascii():
        return ArrayLiteral(f"{{{listed[1:-1]}}}")
    items = (escaped(each).replace("\\", "\\\\").replace('"', '\\"') for each in msgspec.json.decode(listed))
    return ArrayLiteral("{" + ",".join(f'"{each}"' for each in items) + "}")
