"""Checks the token before any body is read, and turns every fault into an answer."""

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skyaid.errors import BusyError, OutageError, SkyaidError, TokenError
from skyaid.gateway.door import RETRY_AFTER_S, Door

UNGUARDED = ("/healthz", "/readyz")
SAFE_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]


def error_response(error: SkyaidError) -> JSONResponse:
    headers = {"Retry-After": str(RETRY_AFTER_S)} if isinstance(error, BusyError | OutageError) else {}
    headers |= {"WWW-Authenticate": "Bearer"} if isinstance(error, TokenError) else {}
    return JSONResponse({"detail": str(error).encode(errors="backslashreplace").decode()}, error.http, headers)


class Guard:
    def __init__(self, app: ASGIApp, door: Door) -> None:
        self._app, self._door = app, door

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        begun = False

        async def marked(message: Message) -> None:
            nonlocal begun
            if message["type"] == "http.response.start":
                begun, message["headers"] = True, [*message["headers"], *SAFE_HEADERS]
            await send(message)

        try:
            if scope["path"] not in UNGUARDED:
                self._door.check(Headers(scope=scope).get("authorization", ""))
            await self._app(scope, receive, marked)
        except ClientDisconnect:
            pass
        except Exception as error:
            if begun:  # breaking the connection is the only way left to say that the answer is not whole
                raise
            await error_response(self._door.refusal(error, "rest"))(scope, receive, marked)
