"""The gateway's client for the Ray Serve application: calls to one stage, and whether all of it is ready."""

import threading

import httpx

from skyaid.errors import BusyError, OutageError, error_with_status
from skyaid.gateway.job_service import JobService
from skyaid.state.connection import OUTAGES

MAX_IMAGE_BYTES = 64 * 2**20
MAX_CALLS = 16


class ServeClient:
    def __init__(self, job_service: JobService, token: str) -> None:
        self._job_service, self._calls = job_service, threading.BoundedSemaphore(MAX_CALLS)
        headers = {"authorization": f"Bearer {token}"}
        self._http = httpx.Client(base_url=job_service.settings.serve_url, headers=headers, timeout=90, trust_env=False)

    def call(self, method: str, request: bytes) -> bytes:
        """A message of stages.proto, and its answer."""
        if not self._calls.acquire(timeout=0.2):
            raise BusyError(f"{MAX_CALLS} calls to the stages are in hand, which is the limit.")
        try:
            answer = self._http.post(f"/{method}", content=request)
        except httpx.HTTPError as error:
            raise OutageError("the services do not answer.") from error
        finally:
            self._calls.release()
        if answer.is_success:
            return answer.content
        if "x-skyaid" not in answer.headers:  # the proxy's own
            raise OutageError("the services are not ready.")
        raise error_with_status(answer.status_code, answer.text)

    def missing(self) -> list[str]:
        """What keeps the platform from being ready."""
        try:
            self._job_service.storage.exists("jobs")
            absent = self._job_service.heartbeats.missing_services()
        except OUTAGES as error:
            if self._job_service.is_disk_full():
                return ["disk space"]
            return ["storage" if isinstance(error, OutageError) else "redis"]
        if absent:
            return absent
        try:
            self._http.get("/ready", timeout=5).raise_for_status()
        except httpx.HTTPError:
            return ["proxy"]
        return []
