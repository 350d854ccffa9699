"""The token, and the keys made from it with which a browser signs in."""

import hmac
import socket
import time

from skyaid.errors import TokenError
from skyaid.settings import ServerSettings

LINK_S, SESSION_S = 12 * 3600, 30 * 86400


class Access:
    def __init__(self, token: str) -> None:
        self._token = token.encode()

    def check(self, authorization: str) -> None:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not self.is_token(token):
            raise TokenError("the token is missing or wrong. Send `Authorization: Bearer TOKEN`.")

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.strip().encode(errors="replace"), self._token)

    def key(self, lasts_s: int) -> str:
        """It expires, so a link in a log is not the token."""
        return self._signed(str(int(time.time()) + lasts_s))

    def is_key(self, given: str) -> bool:
        until = given.partition(".")[0]
        return given.isascii() and hmac.compare_digest(given, self._signed(until)) and int(until) > time.time()

    def _signed(self, until: str) -> str:
        return f"{until}.{hmac.new(self._token, until.encode(), 'sha256').hexdigest()[:32]}"


def sign_in_link(settings: ServerSettings, token: str) -> str:
    """A server that listens everywhere is named as other machines would know it."""
    host = socket.gethostname() if settings.host in ("0.0.0.0", "::") else settings.host
    return f"{settings.url_at(host)}/?key={Access(token).key(LINK_S)}"
