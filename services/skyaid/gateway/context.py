"""The parts behind the routes that read and review jobs, and how a fault is answered."""

import logging

from skyaid.errors import SkyaidError
from skyaid.gateway.access import Access
from skyaid.gateway.job_repository import JobRepository
from skyaid.gateway.reviewing import Reviewing
from skyaid.gateway.tiles import Tiles
from skyaid.gateway.viewing import Viewing
from skyaid.settings import ServerSettings

log = logging.getLogger(__name__)

RETRY_AFTER_S = 2


class ReviewGateway:
    """For jobs that exist. It needs neither Redis nor gRPC, so `skyaid review` runs in the plain install."""

    takes_jobs = False

    def __init__(self, settings: ServerSettings, token: str, repository: JobRepository) -> None:
        self.settings, self.access, self.repository = settings, Access(token), repository
        self.reviewing = Reviewing(repository, settings.models)
        self.viewing = Viewing(repository, self.reviewing)
        self.tiles = Tiles(settings.tiles) if settings.tiles else None

    def refusal(self, error: Exception, interface: str) -> SkyaidError:
        """What the client is told."""
        if isinstance(error, SkyaidError):
            return error
        log.error(f"a request failed, over {interface}", exc_info=error)
        return SkyaidError("a fault in skyaid. See the server's log.")
