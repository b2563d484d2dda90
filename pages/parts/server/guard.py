"""Keep other web pages out of the lab.

Listening on 127.0.0.1 is not enough. Any page that the user has open can connect there, under its own
Origin, or under its own Host name once that resolves to this computer.
"""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# Any port, because a forwarded one need not be the one that the lab listens on.
LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1)(:[0-9]{1,5})?")


def is_from_the_lab(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    hosts, origins = headers.getlist("host"), headers.getlist("origin")
    if len(hosts) != 1 or not LOCAL_HOST.fullmatch(hosts[0]):
        return False
    if not origins:
        return scope["type"] == "http"  # browsers name none when they simply open a page
    scheme = "https" if scope.get("scheme") in ("https", "wss") else "http"
    return origins == [f"{scheme}://{hosts[0]}"]


class LocalOnly:
    """ASGI middleware that refuses a foreign request or WebSocket before any route sees it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_from_the_lab(scope):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            await PlainTextResponse("Logreg Lab answers only its own pages.", 400)(scope, receive, send)
