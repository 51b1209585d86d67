"""The text of a PDF, page by page."""

import io
from collections.abc import Iterator

from memvouch.memory.documents.formats import UnreadableError


def pages(content: bytes) -> Iterator[str]:
    import pypdf

    try:
        reader = pypdf.PdfReader(io.BytesIO(content))
        # One that only restricts printing or copying opens with the empty password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise UnreadableError("the PDF is encrypted; upload a copy without a password")
        has_text = False
        for page in reader.pages:
            text = page.extract_text().encode(errors="replace").decode().replace("\0", "").strip()
            has_text |= bool(text)
            yield text and f"{text}\n\n"
    except pypdf.errors.LimitReachedError:
        raise UnreadableError("the PDF unpacks to more than is safe to read") from None
    if not has_text:
        raise UnreadableError("the PDF has no text, so it is probably scanned; put it through OCR first")
