"""The token, and the keys made from it with which a browser signs in."""

import hashlib
import hmac
import socket
import time

from itsdangerous import Signer

from skyaid.errors import TokenError
from skyaid.settings import ServerSettings

LINK_S, SESSION_S = 12 * 3600, 30 * 86400


class Access:
    def __init__(self, token: str) -> None:
        self._token, self._signer = token.encode(), Signer(token, digest_method=hashlib.sha256)

    def check(self, authorization: str) -> None:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not self.is_token(token):
            raise TokenError("the token is missing or wrong. In a browser, open the link that skyaid printed.")

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.strip().encode(errors="replace"), self._token)

    def key(self, lasts_s: int) -> str:
        """It expires, so a link in a log is not the token."""
        return self._signer.sign(str(int(time.time()) + lasts_s)).decode()

    def is_key(self, given: str) -> bool:
        return given.isascii() and self._signer.validate(given) and int(given.partition(".")[0]) > time.time()


def sign_in_link(settings: ServerSettings, token: str) -> str:
    """A server that listens everywhere is named as other machines would know it."""
    host = socket.gethostname() if settings.host in ("0.0.0.0", "::") else settings.host
    return f"{settings.url_at(host)}/?key={Access(token).key(LINK_S)}"
