"""Changes that leave JSON valid, or markup plausible. Flipping bytes alone seldom gets past the first decoder."""

import json
import re
from contextlib import suppress

_VALUES = [
    *rb'null true 0 -1 1.5 1e999 1e300 9007199254740993 "" "x" [] {} [null] [[]] [{}] {"type":[]} {"id":{}}'.split(),
    *rb'"\ud83e" "\udd8a\\" "\u0000" "}" "\"" "},{\"role\"" "0001-01-01T00:00+23:59" "9999-12-31T23:59:59Z"'.split(),
    *(b'" "', b"9" * 400, b"9" * 4400, b'"\xff"', b'{"messages":[{"role":1},{"role":2}]}'),
    *(b"[" * depth + b"]" * depth for depth in (300, 600, 900, 970, 1100)),
]
_PIECES = [
    *b"<![ <![CDATA[ <![if ]> <!-- --> <! <? </ < > &# &#x &amp; <pre> <script> </p> ``` ~~~".split(),
    *(b"\r", b"\n", b"\r\n", b"\n\n", b" ", b"\n# ", b"data:", b"\xef\xbb\xbf", b"9" * 4400, b"word " * 500),
]
# Among them the flags for encryption and UTF-8, and the numbers of bzip2 and LZMA.
_FIELDS = [*(bytes([each]) for each in (0, 1, 8, 12, 14, 32, 64, 128, 255)), bytes(4), b"\xff" * 4]
_BEFORE_VALUE = re.compile(r"[:,\[\n]\s*")
_scan = json.JSONDecoder().raw_decode


def _some_value(data, random):
    text = data.decode("latin-1")
    for _ in range(5):
        if found := _BEFORE_VALUE.search(text, random.randint(0, len(text))):
            with suppress(ValueError, RecursionError):
                return found.end(), _scan(text, found.end())[1]
    return None


def _patched(data, random):
    """A zip holds offsets, so it is changed in place: in a field of one of its records."""
    record = random.choice([found.start() for found in re.finditer(b"PK", data)])
    at, field = record + random.randrange(4, 60), random.choice([*_FIELDS, random.randbytes(1)])
    return data[:at] + field + data[at + len(field) :]


def mutated(data, random):
    if data.startswith(b"PK"):
        return _patched(data, random)
    span, other = _some_value(data, random), _some_value(data, random)
    if not span or not other or random.random() < 0.1:
        at = random.randint(0, len(data))
        return data[:at] + random.choice(_PIECES) + data[at:]
    start, end = span
    own, new = data[start:end], random.choice([random.choice(_VALUES), data[slice(*other)]])
    return data[:start] + random.choice([new, new, new, b"%s,%s" % (own, new), b" %s\t" % own]) + data[end:]
