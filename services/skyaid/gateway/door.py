"""What REST and gRPC share: the parts behind them, and how a fault is answered."""

import logging

from redis import RedisError

from skyaid.errors import BusyError, OutageError, SettingsError, SkyaidError
from skyaid.gateway.access import Access
from skyaid.gateway.desk import Desk
from skyaid.gateway.reviewing import Reviewing
from skyaid.gateway.services import ServiceLine
from skyaid.gateway.shelf import Shelf
from skyaid.gateway.tiles import Tiles
from skyaid.gateway.uploads import Uploads
from skyaid.gateway.viewing import Viewing
from skyaid.settings import ServerSettings
from skyaid.state.storage import DISK_FULL

log = logging.getLogger(__name__)

RETRY_AFTER_S = 2


class ReviewDoor:
    """For jobs that exist."""

    def __init__(self, settings: ServerSettings, token: str, shelf: Shelf) -> None:
        self.settings, self.access, self.shelf = settings, Access(token), shelf
        self.reviewing = Reviewing(shelf, settings.models)
        self.viewing = Viewing(shelf, self.reviewing)
        self.tiles = Tiles(settings.tiles) if settings.tiles else None

    def refusal(self, error: Exception, interface: str) -> SkyaidError:
        """What the client is told."""
        if isinstance(error, SkyaidError):
            return error
        log.error(f"a request failed, over {interface}", exc_info=error)
        return SkyaidError("a fault in skyaid. See the server's log.")


class Door(ReviewDoor):
    """For the whole platform."""

    def __init__(self, settings: ServerSettings) -> None:
        if settings.token is None or settings.storage is None:
            raise SettingsError("token and storage must be set, as they are for the services.")
        token, self.desk = settings.token.get_secret_value(), Desk(settings)
        super().__init__(settings, token, self.desk)
        self.uploads = Uploads(self.desk.storage, settings.max_job_bytes)
        self.services = ServiceLine(self.desk, token)

    def refusal(self, error: Exception, interface: str) -> SkyaidError:
        if isinstance(error, BusyError):
            self.desk.meter.add("requests_refused", interface)
        if isinstance(error, (RedisError, OutageError)) and self.desk.is_disk_full():
            error = OutageError(DISK_FULL)
        elif isinstance(error, RedisError):
            error = OutageError("Redis does not answer.")
        return super().refusal(error, interface)
