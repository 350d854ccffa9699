"""Checks the token before any body is read, and turns every fault into an answer."""

from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skyaid.errors import BusyError, ForbiddenError, OutageError, SkyaidError, TokenError
from skyaid.gateway.access import SESSION_S
from skyaid.gateway.context import RETRY_AFTER_S, ReviewGateway

UNGUARDED = ("/healthz", "/readyz")
POLICY = b"default-src 'self'; img-src 'self' blob: data:; media-src blob:; frame-ancestors 'none'; base-uri 'none'"
SAFE_HEADERS = {
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"no-referrer",
    b"content-security-policy": POLICY,
    b"cache-control": b"private, no-cache",
}
UPLOADS_PATH, TUS_VERSION = "/v1/uploads", "1.0.0"
# tus wants these on every answer, errors included.
TUS_HEADERS = {
    b"tus-resumable": TUS_VERSION.encode(),
    b"tus-version": TUS_VERSION.encode(),
    b"cache-control": b"no-store",
}
SIGN_IN = """<!doctype html><meta name="viewport" content="width=device-width"><title>skyaid</title>
<form><p>Open the link that skyaid printed, or give its token.</p>
<input name="key" type="password" aria-label="Token" autofocus> <button>Sign in</button></form>"""


def error_response(error: SkyaidError) -> JSONResponse:
    headers = {"Retry-After": str(RETRY_AFTER_S)} if isinstance(error, BusyError | OutageError) else {}
    headers |= {"WWW-Authenticate": "Bearer"} if isinstance(error, TokenError) else {}
    return JSONResponse({"detail": str(error).encode(errors="backslashreplace").decode()}, error.http, headers)


class AuthMiddleware:
    def __init__(self, app: ASGIApp, gateway: ReviewGateway) -> None:
        self._app, self._gateway = app, gateway
        self._cookie = f"skyaid{gateway.settings.port}"  # a host's cookies go to all its ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        begun, added = False, SAFE_HEADERS | (TUS_HEADERS if scope["path"].startswith(UPLOADS_PATH) else {})

        async def marked(message: Message) -> None:
            nonlocal begun
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                message["headers"] = [
                    *message["headers"],
                    *(pair for pair in added.items() if pair[0] not in own),
                ]
                begun = True
            await send(message)

        try:
            await (self._instead(HTTPConnection(scope)) or self._app)(scope, receive, marked)
        except ClientDisconnect:
            pass
        except Exception as error:
            if begun:  # breaking the connection is the only way left to say that the answer is not whole
                raise
            await error_response(self._gateway.refusal(error, "rest"))(scope, receive, marked)

    def _instead(self, request: HTTPConnection) -> Response | None:
        """None lets the request through."""
        access, path, key = self._gateway.access, request.scope["path"], request.query_params.get("key", "")
        if path in UNGUARDED:
            return None
        if path == "/" and (access.is_key(key) or access.is_token(key)):
            onward, secure = RedirectResponse("/", 303), request.scope["scheme"] == "https"
            onward.set_cookie(
                self._cookie, access.key(SESSION_S), SESSION_S, secure=secure, httponly=True, samesite="lax"
            )
            return onward
        if "authorization" not in request.headers and access.is_key(request.cookies.get(self._cookie, "")):
            # Another page's form can send the cookie, but not a header of its own.
            if request.scope["method"] not in ("GET", "HEAD") and "x-skyaid" not in request.headers:
                raise ForbiddenError("a change must come from the console, or carry the token.")
            return None
        if path == "/" and "authorization" not in request.headers:
            return HTMLResponse(SIGN_IN, 401, {"WWW-Authenticate": "Bearer"})
        access.check(request.headers.get("authorization", ""))
        return None
