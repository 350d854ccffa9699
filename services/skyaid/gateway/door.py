"""What REST and gRPC share: the token, the parts behind them, and how a fault is answered."""

import hmac
import logging

from redis import RedisError

from skyaid.errors import BusyError, OutageError, SettingsError, SkyaidError, TokenError
from skyaid.gateway.desk import Desk
from skyaid.gateway.services import ServiceLine
from skyaid.gateway.uploads import Uploads
from skyaid.settings import ServerSettings

log = logging.getLogger(__name__)

RETRY_AFTER_S = 2


class Door:
    def __init__(self, settings: ServerSettings) -> None:
        if settings.token is None or settings.storage is None:
            raise SettingsError("token and storage must be set, as they are for the services.")
        self.token, self.desk = settings.token.get_secret_value(), Desk(settings)
        self.uploads = Uploads(self.desk.storage, settings.max_job_bytes)
        self.services = ServiceLine(self.desk, self.token)

    def check(self, authorization: str) -> None:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), self.token.encode()):
            raise TokenError("the token is missing or wrong. Send `Authorization: Bearer TOKEN`.")

    def refusal(self, error: Exception, interface: str) -> SkyaidError:
        """What the client is told."""
        if isinstance(error, BusyError):
            self.desk.meter.add("requests_refused", interface)
        if isinstance(error, SkyaidError):
            return error
        if isinstance(error, RedisError):
            return OutageError("Redis does not answer.")
        log.error("a request failed", exc_info=error)
        return SkyaidError("a fault in skyaid. See the server's log.")
