"""The leg from here to the provider: where a request goes, and with which headers."""

import aiohttp
from aiohttp import web
from yarl import URL

from memvouch.gateway import bodies, upstreams
from memvouch.gateway.incoming import Answered
from memvouch.gateway.routes import Route
from memvouch.gateway.upstreams import Upstreams


class Leg:
    def __init__(self, request: web.BaseRequest, route: Route, providers: Upstreams, *, anthropic: bool) -> None:
        self.request, self.route, self.anthropic, self._providers = request, route, anthropic, providers
        self.upstream = providers.choose(route, anthropic=anthropic)
        self.headers = upstreams.request_headers(request.headers)

    def _url(self) -> URL:
        return self.upstream.url(self.route.path, self.request.raw_path.partition("?")[2], anthropic=self.anthropic)

    async def post(self, body: bytes) -> Answered:
        """For a model request."""
        if self.upstream.proxy or len(body) > bodies.LARGEST_COPY:
            return await self.send(body)
        return await self._providers.post(self.upstream, self._url(), self.headers, body)

    async def send(self, body: object) -> aiohttp.ClientResponse:
        headers = self.headers
        if isinstance(body, bytes) and len(body) > bodies.LARGEST_COPY:
            # aiohttp would copy it all at once, on the event loop.
            headers = headers.copy()
            headers["Content-Length"], body = str(len(body)), bodies.in_pieces(body)
        return await self._providers.send(self.upstream, self.request.method, self._url(), headers, body)
