"""The deployment that takes jobs and tasks from Redis. It also answers the gateway's calls to one stage."""

import asyncio
import hmac
import logging
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import cv2
from ray.serve.handle import DeploymentHandle
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from skyaid.errors import NotFoundError, SettingsError, SkyaidError, TokenError
from skyaid.logs import log_as_json
from skyaid.models.folders import read_models
from skyaid.serving.autoscaling import autoscaling_stats
from skyaid.serving.dispatcher import Dispatcher
from skyaid.serving.loopback import keep_to_loopback
from skyaid.serving.release import release_of
from skyaid.serving.remote import Services
from skyaid.serving.sequencer import LetGoError, Sequencer
from skyaid.serving.stage_api import StageApi
from skyaid.settings import ServerSettings, StageName
from skyaid.state.connection import OUTAGES, connect
from skyaid.state.heartbeats import BEAT_S, Heartbeats
from skyaid.state.job_index import LANES, JobIndex
from skyaid.state.jobs import Ending, Lane, read_ending, read_job
from skyaid.state.leases import Lease, unheld
from skyaid.state.lifecycle import close_job, erase_job, forget_job
from skyaid.state.metrics import Meter
from skyaid.state.storage import open_storage

log = logging.getLogger(__name__)

JOBS_AT_ONCE: dict[Lane, int] = {"live": 64, "short": 8, "long": 4}  # so that none waits behind another lane's
RELEASE_GONE_S = 20.0
MAX_FAULTS = 3


class Worker:
    def __init__(self, settings: ServerSettings, handles: dict[StageName, DeploymentHandle]) -> None:
        log_as_json()
        keep_to_loopback()
        cv2.setNumThreads(0)
        if settings.token is None or settings.storage is None:
            raise SettingsError("token and storage must be set, as they are for the gateway.")
        self._settings, self._token, models = settings, settings.token.get_secret_value(), read_models(settings.models)
        self._release, self._name, self._services = release_of(models), secrets.token_hex(6), Services(handles, models)
        self._redis, self._storage = connect(settings, retries=6), open_storage(settings.storage)
        self._job_index, self._meter = JobIndex(self._redis), Meter(self._redis)
        self._stage_api, self._callers = StageApi(self._services, settings, models), ThreadPoolExecutor(16, "call")
        self._heartbeats, self._draining = Heartbeats(self._redis), threading.Event()
        self._held: dict[str, tuple[Lane, Lease, threading.Event]] = {}
        self._dispatcher = Dispatcher(self._redis, self._services, self._release, self._name, self._draining)
        loops = (self._take_jobs, self._dispatcher.pull, self._keep)
        self._loops = [threading.Thread(target=self._repeat, args=(loop,), daemon=True) for loop in loops]
        for loop in self._loops:
            loop.start()

    async def __call__(self, request: Request) -> Response:
        try:
            if not hmac.compare_digest(
                request.headers.get("authorization", "").encode(), f"Bearer {self._token}".encode()
            ):
                raise TokenError("the token is missing or wrong.")
            if (method := request.url.path.rpartition("/")[2]) == "ready":
                return Response()
            return Response(
                await asyncio.wrap_future(self._callers.submit(self._stage_api, method, await request.body()))
            )
        except SkyaidError as error:
            return PlainTextResponse(str(error), error.http, {"x-skyaid": "refused"})

    async def check_health(self) -> None:
        if not (self._draining.is_set() or all(loop.is_alive() for loop in self._loops)):
            raise RuntimeError("one of the worker's loops has ended")

    async def record_autoscaling_stats(self) -> dict[str, float]:
        """A worker's load is its jobs."""
        return await autoscaling_stats(self._heartbeats, lambda: sum(map(self._job_index.count, LANES)))

    async def __del__(self) -> None:
        """Serve calls this before it stops the replica. Each job's lease is given up, so another takes it at once."""
        if hasattr(self, "_held"):
            self._draining.set()
            for *_, let_go in list(self._held.values()):
                let_go.set()
            while self._held:
                await asyncio.sleep(0.05)

    def _repeat(self, loop: Callable[[], None]) -> None:
        while not self._draining.is_set():
            try:
                loop()
            except OUTAGES as error:
                log.warning(f"waiting for Redis: {error}")
                time.sleep(1)

    def _take_jobs(self) -> None:
        held = Counter(lane for lane, *_ in list(self._held.values()))
        others = {release for release, _ in self._heartbeats.replicas(RELEASE_GONE_S)} - {self._release}
        for lane in LANES:
            for job_id in unheld(self._redis, self._job_index.ids(lane)) if held[lane] < JOBS_AT_ONCE[lane] else []:
                if held[lane] >= JOBS_AT_ONCE[lane] or self._draining.is_set():
                    break
                elsewhere = job_id in self._held or (others and self._job_index.noted(job_id, "release") in others)
                if not elsewhere and (lease := Lease(self._redis, job_id)).take():
                    self._held[job_id], held[lane] = (lane, lease, threading.Event()), held[lane] + 1
                    threading.Thread(target=self._see_through, args=(job_id,), daemon=True).start()
        self._job_index.wait_for_jobs(1)

    def _keep(self) -> None:
        self._heartbeats.beat(self._release, "worker", self._name)
        for _, lease, let_go in list(self._held.values()):
            if not lease.renew():
                let_go.set()
        self._dispatcher.keep()
        self._meter.flush()
        time.sleep(BEAT_S)

    def _see_through(self, job_id: str) -> None:
        _, lease, let_go = self._held[job_id]
        try:
            self._run(lease, let_go)
        except LetGoError:
            log.info("let go", extra={"job": job_id})
            with suppress(*OUTAGES):
                if self._job_index.noted(job_id, "stop") == "delete" and lease.renew():
                    erase_job(self._storage, self._redis, job_id)
        except OUTAGES as error:
            log.warning(f"paused: {error}", extra={"job": job_id})
            time.sleep(1)
        finally:
            with suppress(*OUTAGES):
                lease.release()
            del self._held[job_id]
            with suppress(*OUTAGES):
                self._job_index.wake()

    def _run(self, lease: Lease, let_go: threading.Event) -> None:
        job_id, storage = lease.job_id, lease.fence(self._storage)
        try:
            job = read_job(storage, job_id)
        except NotFoundError:
            return forget_job(lease.redis, job_id)
        for _ in range(MAX_FAULTS):
            if ending := read_ending(storage, job_id):
                return close_job(storage, lease.redis, job, ending)
            try:
                shared = (storage, lease.redis, self._services, self._meter)
                return Sequencer(job, self._settings, self._release, *shared, let_go).run()
            except (LetGoError, *OUTAGES):
                raise
            except Exception as error:
                log.exception("the sequencer failed", extra={"job": job_id})
                failed = Ending(
                    status="failed", error=f"a fault in skyaid ({type(error).__name__}). See the server's log."
                )
        close_job(storage, lease.redis, job, failed)
