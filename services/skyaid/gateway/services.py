"""The gateway's line to the Ray Serve application: calls to one stage, and whether all of it is ready."""

import threading

import httpx

from skyaid.errors import BusyError, OutageError, error_with_status
from skyaid.gateway.desk import Desk
from skyaid.state.board import OUTAGES

MAX_IMAGE_BYTES = 64 * 2**20
MAX_CALLS = 16


class ServiceLine:
    def __init__(self, desk: Desk, token: str) -> None:
        self._desk, self._calls = desk, threading.BoundedSemaphore(MAX_CALLS)
        headers = {"authorization": f"Bearer {token}"}
        self._http = httpx.Client(base_url=desk.settings.serve_url, headers=headers, timeout=90, trust_env=False)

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
            self._desk.storage.exists("jobs")
            absent = self._desk.board.missing_services()
        except OUTAGES as error:
            if self._desk.is_disk_full():
                return ["disk space"]
            return ["storage" if isinstance(error, OutageError) else "redis"]
        if absent:
            return absent
        try:
            self._http.get("/ready", timeout=5).raise_for_status()
        except httpx.HTTPError:
            return ["proxy"]
        return []
