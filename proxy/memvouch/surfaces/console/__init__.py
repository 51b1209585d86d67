"""Serves the console's files. They hold no data, so they need no key: the page asks the memory API for the rest."""

import hashlib
from functools import cache
from pathlib import Path

from aiohttp import web

from memvouch.gateway.errors import RefusalError

PREFIX = "/console"
_FOLDER = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{kind} 'none'" for kind in ("base-uri", "form-action", "frame-ancestors", "trusted-types")),
    # With no policy allowed, any assignment of a string as HTML fails.
    "require-trusted-types-for 'script'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@cache
def _files() -> dict[str, Path]:
    """A request's path is only ever looked up here, and never joined to a folder."""
    found = {f"/{each.relative_to(_FOLDER).as_posix()}": each for each in _FOLDER.rglob("*") if each.suffix in _TYPES}
    return found | {"/": _FOLDER / "index.html"}


def serve(request: web.BaseRequest, path: str) -> web.Response:
    """`path` begins with PREFIX."""
    if request.method not in ("GET", "HEAD"):
        raise RefusalError(405, "method_not_allowed", "the console's files take GET")
    if path == PREFIX:
        # Relative, as the page's own links are, so that it works under a reverse proxy's prefix.
        return web.Response(status=302, headers={"Location": f"{PREFIX[1:]}/"})
    if not (file := _files().get(path.removeprefix(PREFIX))):
        raise RefusalError(404, "not_found", "the console has no such file")
    body = file.read_bytes()
    headers = _HEADERS | {"ETag": f'"{hashlib.sha256(body).hexdigest()[:20]}"'}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return web.Response(status=304, headers=headers)
    return web.Response(body=body, content_type=_TYPES[file.suffix], charset="utf-8", headers=headers)
