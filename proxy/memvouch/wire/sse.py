"""Server-sent events, read from bytes that may be cut anywhere."""

import codecs


class EventSplitter:
    def __init__(self) -> None:
        self._partial: list[bytes] = []
        self._data: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each event that `chunk` completes."""
        if not chunk:
            return []
        if not (self._partial or self._data) and chunk.startswith(b"data: ") and chunk.endswith(b"\n\n"):
            # Most chunks are whole events of one line each.
            events = chunk[6:-2].split(b"\n\ndata: ")
            if chunk.count(b"\n") == 2 * len(events) and b"\r" not in chunk:
                self._after_cr = False
                return events
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        lines, events, data = chunk.splitlines(), [], self._data
        unended = [lines.pop()] if lines and not chunk.endswith((b"\n", b"\r")) else []
        if lines and self._partial:
            lines[0], self._partial = b"".join([*self._partial, lines[0]]), []
        self._partial += unended
        for line in lines:
            if line[:6] == b"data: ":
                data.append(line[6:])
            elif bare := line and line.removeprefix(codecs.BOM_UTF8):
                if bare.startswith(b"data:"):
                    data.append(bare[5:].removeprefix(b" "))
            elif data:
                events.append(b"\n".join(data))
                data.clear()
        return events

    def close(self) -> list[bytes]:
        """A last event that lacks its blank line, as some servers leave it."""
        self._after_cr = False
        return self.feed(b"\n\n")
