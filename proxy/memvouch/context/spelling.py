"""Knows names and prose by their spelling. A pattern would stop at every word, so this works on arrays."""

import re

import numpy as np

from memvouch.context.columns import Flags, Ints, lengths

_SHORTEST_NAME = 5
_WORD = re.compile(r"[\w./@][\w./@#-]{3,}\w")
# As in a_b, aB, a1 or 1234. A pattern that opens with a set of characters skips the others quickly.
_NAME_LIKE = re.compile(r"[_./A-Z\d](?:(?<=\w[_./])\w|(?<=[a-z][A-Z])|(?<=[A-Za-z]\d)|(?<=\d)\d{3})")


def names_in(text: str) -> tuple[str, ...]:
    """Paths, symbols and ids. For a short text this is quicker than `Spelling.names`, which finds the same."""
    return tuple(dict.fromkeys(filter(_NAME_LIKE.search, _WORD.findall(text))))


class Spelling:
    def __init__(self, text: str) -> None:
        self._text = text
        # With a line break at the end, every word has a character after it.
        codes = np.frombuffer(f"{text}\n".encode("utf-32-le", "surrogatepass"), "<u4")
        self._ascii = np.minimum(codes, 128).astype(np.uint8)
        self._lower, self._upper, self._digit = (
            self._between("a", "z"),
            self._between("A", "Z"),
            self._between("0", "9"),
        )
        self._alphanumeric = self._lower | self._upper | self._digit
        others = np.flatnonzero(self._ascii == 128)
        self._alphanumeric[others] = np.strings.isalnum(codes[others].view("<U1"))
        self._digit[others] = np.strings.isdecimal(codes[others].view("<U1"))

    def names(self) -> tuple[Ints, list[str]]:
        """Where each word that holds a name starts, and those names."""
        lower, upper, digit = self._lower, self._upper, self._digit
        word, joint = self._alphanumeric | self._among("_"), self._among("_./")
        name_like = np.zeros_like(word)
        name_like[:-1] |= (lower[:-1] & upper[1:]) | ((lower | upper)[:-1] & digit[1:])
        name_like[:-2] |= word[:-2] & joint[1:-1] & word[2:]
        name_like[:-3] |= _four_in_a_row(digit)
        spans = np.flatnonzero(np.diff(word | self._among("./@#-"), prepend=False)).reshape(-1, 2)
        starts, ends = spans[np.logical_or.reduceat(name_like, spans[:, 0])].T
        names = [
            self._text[a:b].lstrip("#-").rstrip("./@#-") for a, b in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        return starts[lengths(names) >= _SHORTEST_NAME], [name for name in names if len(name) >= _SHORTEST_NAME]

    def prose(self) -> Ints:
        """The offset of each space that four plain words follow: letters, perhaps a comma, and a space."""
        plain, space = self._alphanumeric & ~self._digit, self._among(" ")
        plain[1:-1] |= plain[:-2] & self._among(",")[1:-1] & space[2:]
        stops = np.flatnonzero(~plain)
        opens_word = space[stops[:-1]] & plain[stops[:-1] + 1] & space[stops[1:]]
        return stops[np.flatnonzero(_four_in_a_row(opens_word))]

    def _between(self, first: str, last: str) -> Flags:
        found: Flags = (ord(first) <= self._ascii) & (self._ascii <= ord(last))
        return found

    def _among(self, characters: str) -> Flags:
        found: Flags = np.logical_or.reduce([self._ascii == ord(each) for each in characters])
        return found


def _four_in_a_row(flags: Flags) -> Flags:
    return flags[:-3] & flags[1:-2] & flags[2:-1] & flags[3:]
