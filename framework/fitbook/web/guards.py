"""Keeps other web sites, open in the same browser, away from the page and its files."""

from __future__ import annotations

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# Vue compiles NiceGUI's templates in the browser, which takes eval.
PAGE_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"
# A results folder holds users' files and strangers' exports, so no script in it may act as the page.
FILE_POLICY = "sandbox allow-same-origin allow-downloads; default-src 'self' 'unsafe-inline' data:"


class SameOriginOnly:
    """Starlette's CORS middleware only withholds answers, and lets websockets through."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] in ("http", "websocket"):
            headers = Headers(scope=scope)
            if headers.get("origin") not in (None, f"http://{headers.get('host')}"):
                app = PlainTextResponse("Invalid origin header", 403) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send)


class WithPolicy:
    """Tells the browser what a response may load, and that no other site may embed it."""

    def __init__(self, app: ASGIApp, policy: str) -> None:
        self._app, self._policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # A browser enforces every policy that it is sent.
                headers.append("Content-Security-Policy", self._policy)
                headers["Cross-Origin-Resource-Policy"] = "same-origin"
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        await self._app(scope, receive, send_with_policy)
