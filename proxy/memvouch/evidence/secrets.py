"""Finds credentials, so that they are masked before anything is stored.

A masked source cannot cover its exchange, so a false alarm costs savings. The patterns therefore
look for literal values, and leave code that merely mentions a password alone.
"""

import re
from collections.abc import Collection
from typing import Any

from memvouch.settings.patterns import compiled

MASK = "[secret]"
_NAME = (
    r"(?:passw(?:or)?d|passphrase|(?:db|smtp|user|admin)_pass|secret(?:[_-]?(?:access[_-]?)?key)?"
    r"|(?:api[_ -]?|account_?)key|(?:access|auth|api|refresh|session|bot)[_ -]?token)"
)
_FIELD = re.compile(rf"(?:{_NAME}|\Atoken|authorization)\Z", re.IGNORECASE)
_TOKEN_PREFIXES = ("sk-", "k_live_", "k_test_", "gsk_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox")
_KEY_PREFIX = r"(?:sk-|[sr]k_(?:live|test)_|gsk_|gh[posu]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|mvk_)"
_NAME_HINTS = ("pass", "secret", "key", "token")
# What each pattern with those hints needs, in lower case. It is found many times faster than they are.
_NAME_GIVEN_A_VALUE = re.compile(
    r"""(?:passw(?:or)?d|passphrase|_pass|secret|key|token)(?:\\?["']?[ \t]{0,20}[:=]| is)|--password"""
)
# Hints are looked for in blocks of whole lines, so that one word does not have a large file searched.
_BLOCK = re.compile(r"(?s:.){1,400}+.*+")
# A key may follow a letter of an unspaced script, or an escaped line break in a tool call's JSON.
_START = r"(?a:(?<![\w-])|(?<=\\[nrt]))"
_LITERAL = r"(?![$<{*%\[])"
_ASSIGNED = r"""\\?["']?[ \t]{0,20}(?:=>|:=|[:=])[ \t]{0,20}\\?["']"""
# Stands where a key would, but is made of words: a name in code, or a placeholder.
_WORDS = re.compile(r"(?:(?:[a-z]{1,14}|[A-Z]{1,14})\d{0,2}(?:[_-]|\Z))++")
# Each known secret costs a pass over the text. Past this many, one is masked only where a pattern finds it.
_MOST_KNOWN = 200

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    # Code and prose mention the heading too, but no key follows it there.
    r"(?=(?:\\[nr]|[^A-Za-z]){0,40}?(?:MI|[A-Za-z0-9+/]{16}|Proc-Type:|Version:|Comment:))"
    r"((?s:.)+?)(?:-----END|\Z)"
)
# Each pattern runs only on text that holds one of its hints, in lower case. Group 1 is the secret,
# and no pattern spans lines.
_PATTERNS = [
    (hints, re.compile(pattern))
    for hints, pattern in (
        (("://",), rf"""://[^\s:/@"]{{0,200}}+:{_LITERAL}(?!\d{{1,5}}[?#,'])([^\s/"]{{1,200}})@[\w\[]"""),
        (
            (*_TOKEN_PREFIXES, "hf_", "npm_", "mvk_"),
            rf"{_START}(?P<key>{_KEY_PREFIX}(?a:[\w-]{{20,}}))",
        ),
        (("akia", "asia", "aiza"), rf"{_START}((?a:(?:AKIA|ASIA)[A-Z0-9]{{16}}\b|AIza[\w-]{{35}}))"),
        (("eyj",), rf"{_START}((?a:eyJ[\w-]{{8,}}+\.eyJ[\w-]{{8,}}+\.[\w-]{{8,}}))"),
        (("bearer ",), r"(?i:bearer) ++((?a:(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*))"),
        (("authorization",), r"(?i:authorization)[^\w\n]{1,7}Basic +([A-Za-z0-9+/]{8,}=*)"),
        (
            _NAME_HINTS,
            rf"(?i:{_NAME}){_ASSIGNED}{_LITERAL}"
            # A value that is itself such a name is a label, or an environment variable.
            rf"""(?![A-Z_]{{0,40}}?(?i:{_NAME})\\?["'])([^\s"'\\]{{6,200}}+)\\?["']""",
        ),
        (
            ("token",),
            # A token may be a tokenizer's or a listing's next page, so this one must look random and be neither.
            rf"(?i:token(?<!page_token)(?<!pagetoken)(?<!next_token)(?<!nexttoken)){_ASSIGNED}"
            r"""(?P<key>(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{16,500}+)\\?["']""",
        ),
        (
            _NAME_HINTS,
            rf"(?:PASSW(?:OR)?D|SECRET|SECRET_(?:ACCESS_)?KEY|API_KEY|_TOKEN)={_LITERAL}"
            r"(?!(?:[a-z]+_[a-z_]+|None|True|False|null|true|false)(?![^\s,)])|[A-Za-z_.]{1,60}+[(\[])"
            r"([^\s\"'\\]{4,200})",
        ),
        (
            _NAME_HINTS,
            rf"(?:(?i:{_NAME})(?: is:? |:[ \t]{{0,20}}|=| {{1,20}}= )|--password ){_LITERAL}"
            # Dots and no more than names between them are an attribute in code.
            r"(?![A-Za-z_]{1,60}+\.[A-Za-z_])"
            r"((?=[\w$%^&*+/=~.-]{0,200}?[\d!#@])(?:[\w!#@$%^&*+/=~-]|\.(?=\w)){6,200}+)(?![(\[])",
        ),
    )
]
_HINTS = {hint for hints, _ in _PATTERNS for hint in hints}
# Code is full of hints, so a long text must also hold a clue, and RE2 looks for all of these in one quick pass.
# Every match of a pattern above holds one. Python's `re`, unlike RE2, takes the Turkish letters for an i.
_CLUE_NAME = _NAME.replace("i", "[i\u0130\u0131]")
_CLUES = (
    "PRIVATE KEY",
    r"""://[^\s:/@"]*:[^\s/"]+@""",
    rf"(?:^|[^\w-]|\\[nrt]){_KEY_PREFIX}[\w-]{{20}}",
    r"A[KS]IA[A-Z0-9]{16}|AIza|\.eyJ",
    r"(?i:bearer) +[\w.~+/-]{16}",
    r"(?i:author.zat.on)[^\w\n]+Basic ",
    rf"""(?i:{_CLUE_NAME}|token){_ASSIGNED}[^\s"'\\]{{6}}""",
    r"(?:PASSW(?:OR)?D|SECRET|_KEY|_TOKEN)=",
    rf"(?:(?i:{_CLUE_NAME})(?: is:? |:[ \t]*|=| += )|--password )[^\s\\]*[\pN!#@]",
)
_CLUE = "|".join(_CLUES)
# RE2 lets go of the GIL, and getting it back can take longer than a short text does.
_LONG = 1000


def mask(text: str, known: Collection[str] = ()) -> tuple[str, set[str]]:
    """`text` with secrets masked, and those worth looking for in what follows.

    A reply may repeat a password with none of the words that gave it away; `known` catches that.
    """
    found = set[str]()

    def hide(match: re.Match[str]) -> str:
        if match[1] == MASK or (match.lastgroup == "key" and _WORDS.fullmatch(match[1])):
            return match[0]
        # A plain word, such as a default password, would mask half of any conversation.
        if len(match[1]) >= 7 and not match[1].isalpha() and match[1] not in MASK and len(found) < _MOST_KNOWN:
            found.add(match[1])
        return match.string[match.start() : match.start(1)] + MASK + match.string[match.end(1) : match.end()]

    def hide_all(match: re.Match[str]) -> str:
        block, lowered = match[0], match[0].lower()
        is_given = _NAME_GIVEN_A_VALUE.search(lowered)
        for hints, pattern in patterns:
            if (is_given or hints.isdisjoint(_NAME_HINTS)) and any(hint in lowered for hint in hints):
                block = pattern.sub(hide, block)
        return block

    present = _hints_in(text)
    if not (present or known):
        return text, found
    if patterns := [(held, pattern) for hints, pattern in _PATTERNS if (held := present.intersection(hints))]:
        text = _BLOCK.sub(hide_all, _PRIVATE_KEY.sub(hide, text) if "key" in present else text)
    for secret in sorted({*sorted(known)[:_MOST_KNOWN], *found}, key=lambda value: (-len(value), value)):
        text = text.replace(secret, MASK)
    return text, found


def _hints_in(text: str) -> set[str]:
    if len(text) >= _LONG and not compiled(_CLUE)(text.encode(errors="replace")):
        return set()
    return set(filter(text.lower().__contains__, _HINTS))


def mask_values(value: Any, name: str = "") -> Any:
    """A JSON value with secrets masked. A field's name can give its value away."""
    if isinstance(value, dict):
        return {mask(key)[0]: mask_values(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [mask_values(each, name) for each in value]
    if type(value) in (str, int) and _FIELD.search(name):
        return MASK
    return mask(value)[0] if isinstance(value, str) else value
