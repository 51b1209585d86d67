"""The text that a browser would show of a page, with its headings marked as in Markdown. Nothing is fetched."""

import re
from html.parser import HTMLParser

from memvouch.memory.documents.formats import UnreadableError

_CHARSET = re.compile(rb"""<meta[^>]{0,200}charset\s*=\s*["']?([\w-]{1,40})""", re.IGNORECASE)
_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "iframe"})
_EMPTY = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"})
# Their end tags may be left out, so that one which is hidden could seem to hide the rest of the page.
_OPEN_ENDED = frozenset({"p", "li", "dt", "dd", "tr", "td", "th", "option"})
_LINES = frozenset({"br", "li", "tr", "dt", "dd", "div", "option", "caption", "figcaption", "summary"})
_BLOCKS = frozenset(
    {
        "p",
        "pre",
        "blockquote",
        "ul",
        "ol",
        "dl",
        "table",
        "hr",
        "section",
        "article",
        "header",
        "footer",
        "nav",
        "aside",
    }
)
_HEADINGS = {"title": 1, **{f"h{level}": level for level in range(1, 7)}}
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# The parser's int() refuses thousands of digits. Eight are already past the last character.
_LONG_REFERENCE = re.compile(r"&#([0-9]{9,})")


def declared_encoding(content: bytes) -> str:
    return found[1].decode() if (found := _CHARSET.search(content, 0, 4096)) else ""


def text(page: str) -> str:
    reader = _Reader()
    reader.feed(_LONG_REFERENCE.sub(lambda found: f"&#0{found[1].lstrip('0')[:8]}", page))
    reader.close()
    if not (found := "".join(reader.written).strip()):
        raise UnreadableError("the page has no text; what a script would put there is not seen")
    return f"{found}\n"


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.written = list[str]()
        # What is owed before the next word: line breaks, a heading's mark, a space.
        self._breaks, self._mark, self._gap = 0, "", ""
        self._hidden, self._depth, self._preformatted = "", 0, 0

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Some versions of Python raise at a `<![` that they do not know. To a browser it is a comment."""
        try:
            return super().parse_marked_section(i, bool(report))
        except AssertionError:
            return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden == tag and tag in _OPEN_ENDED:
            self._hidden = ""
        if self._hidden:
            self._depth += tag == self._hidden
            return
        own = dict(attrs)
        if tag not in _EMPTY and (tag in _UNSEEN or "hidden" in own or _NOT_DISPLAYED.search(own.get("style") or "")):
            self._hidden, self._depth = tag, 1
            return
        self._separate(tag)
        self._preformatted += tag == "pre"
        if tag in _HEADINGS:
            self._mark = f"{'#' * _HEADINGS[tag]} "
        elif tag in ("td", "th"):
            self._gap = " | "

    def handle_endtag(self, tag: str) -> None:
        if self._hidden:
            self._depth -= tag == self._hidden or (self._hidden in _OPEN_ENDED and tag in _BLOCKS | _LINES)
            self._hidden = self._hidden if self._depth else ""
            return
        self._separate(tag)
        self._preformatted -= tag == "pre" and self._preformatted > 0
        self._mark = "" if tag in _HEADINGS else self._mark

    def _separate(self, tag: str) -> None:
        self._breaks = max(self._breaks, 2 if tag in _BLOCKS or tag in _HEADINGS else int(tag in _LINES))

    def handle_data(self, data: str) -> None:
        if self._hidden:
            return
        self._gap = self._gap or " " * (data[:1].isspace() and not self._preformatted)
        if words := data if self._preformatted else " ".join(data.split()):
            self.written.append(("\n" * self._breaks or self._gap) + self._mark + words)
            self._breaks, self._mark, self._gap = 0, "", " " * (data[-1].isspace() and not self._preformatted)
