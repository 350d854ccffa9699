"""What REST and gRPC share when they stand in front of the whole platform."""

from redis import RedisError

from skyaid.errors import BusyError, OutageError, SettingsError, SkyaidError
from skyaid.gateway.context import ReviewGateway
from skyaid.gateway.job_service import JobService
from skyaid.gateway.serve_client import ServeClient
from skyaid.gateway.uploads import Uploads
from skyaid.settings import ServerSettings
from skyaid.state.storage import DISK_FULL


class Gateway(ReviewGateway):
    takes_jobs = True

    def __init__(self, settings: ServerSettings) -> None:
        if settings.token is None or settings.storage is None:
            raise SettingsError("token and storage must be set, as they are for the services.")
        token, self.job_service = settings.token.get_secret_value(), JobService(settings)
        super().__init__(settings, token, self.job_service)
        self.uploads = Uploads(self.job_service.storage, settings.max_job_bytes)
        self.services = ServeClient(self.job_service, token)

    def refusal(self, error: Exception, interface: str) -> SkyaidError:
        if isinstance(error, BusyError):
            self.job_service.meter.add("requests_refused", interface)
        if isinstance(error, (RedisError, OutageError)) and self.job_service.is_disk_full():
            error = OutageError(DISK_FULL)
        elif isinstance(error, RedisError):
            error = OutageError("Redis does not answer.")
        return super().refusal(error, interface)
