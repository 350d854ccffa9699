"""One replica of a stage: a thin wrapper round the object that `analyze` calls."""

import asyncio
import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import cv2
from redis import RedisError

from skyaid.errors import ModelError, OutageError, SkyaidError
from skyaid.logs import log_as_json
from skyaid.models.folders import read_models
from skyaid.models.signature import signature
from skyaid.pipeline.local import default_threads
from skyaid.pipeline.stages import Stages, build_stages
from skyaid.serving.loopback import keep_to_loopback
from skyaid.serving.release import release_of
from skyaid.serving.runners import Runners
from skyaid.settings import Options, ServerSettings, StageName
from skyaid.state.connection import OUTAGES, connect
from skyaid.state.heartbeats import BEAT_S, Heartbeats
from skyaid.state.metrics import Meter
from skyaid.state.tasks import KEEPS_FAILING, MAX_TRIES
from skyaid.types import Mode

log = logging.getLogger(__name__)

CALL_THREADS = 64
ROLES = {"detection": "detector", "verification": "verifier"}  # the rest have their stage's name, and one thread


@dataclass(frozen=True)
class Failure:
    """A call's own error is returned, so that whatever its caller catches is the cluster's."""

    error: SkyaidError


class StageReplica:
    def __init__(self, name: StageName, settings: ServerSettings) -> None:
        log_as_json()
        keep_to_loopback()
        cv2.setNumThreads(0)
        self._name, self._settings, self._redis = name, settings, connect(settings, retries=6)
        self._meter, self._heartbeats = Meter(self._redis), Heartbeats(self._redis)
        self._models, self._threads = read_models(settings.models), settings.threads or default_threads()
        self._runners = Runners(
            settings.service(name), settings.triton_url, partial(self._meter.add, "batch_size", name)
        )
        self._stages = lru_cache(64)(self._build)
        self._calls = ThreadPoolExecutor(CALL_THREADS, "call")

        used = [model for mode in Mode for model in self._stages(Options(mode=mode)).models.values()]
        own = {one.manifest.sha256: one for one in used if one.manifest.role == ROLES.get(name, name)}
        if settings.service(name).gpus and not own:
            raise ModelError(f"{name} was given a GPU, but has no model to run on it. Set its gpus to 0.")
        callers = self._threads if name in ROLES else 1
        self._trials = [partial(self._runners(one, callers), signature(one)[0].example()) for one in own.values()]
        self._answering: bool | None = None
        while not self._try_models():
            time.sleep(1)
        threading.Thread(target=self._beat, daemon=True).start()

    async def run(self, job_id: str | None, options: Options, *arguments: Any, repeats: str | None = None) -> Any:
        return await self._called(job_id, repeats, self._stage(options), *arguments)

    async def check_health(self) -> None:
        """A model that fails ends the replica. Triton's absence only makes it unready."""
        await asyncio.to_thread(self._try_models)

    def _stage(self, options: Options) -> Callable[..., Any]:
        stages = self._stages(options)
        stage = getattr(stages if hasattr(stages, self._name) else stages.assist, self._name)

        def timed(*arguments: Any) -> Any:
            started = time.perf_counter()
            result = stage(*arguments)
            self._meter.add("stage_seconds", self._name, time.perf_counter() - started)
            return result

        return timed

    async def _called(
        self, job_id: str | None, repeats: str | None, function: Callable[..., Any], *arguments: Any
    ) -> Any:
        """`repeats` names a call that is being sent again."""
        try:
            work = partial(function, *arguments)
            return await asyncio.wrap_future(
                self._calls.submit(partial(self._counted, repeats, work) if repeats else work)
            )
        except RedisError as error:
            return Failure(OutageError(f"Redis failed ({error})."))
        except SkyaidError as error:
            return Failure(error.with_traceback(None))
        except Exception as error:
            log.exception(f"{self._name} failed", extra={"job": job_id})
            return Failure(SkyaidError(f"the {self._name} stage failed ({type(error).__name__}: {error})."))

    def _counted(self, call: str, work: Callable[[], Any]) -> Any:
        """Refuses a call that has taken several replicas with it. Its caller cannot tell that from an outage."""
        key = f"skyaid:tries:{call}"
        if self._redis.pipeline().incr(key).expire(key, 3600).execute()[0] >= MAX_TRIES:
            raise SkyaidError(KEEPS_FAILING)
        try:
            return work()
        finally:
            self._redis.delete(key)

    def _build(self, options: Options) -> Stages:
        return build_stages(self._models, options, self._threads, self._runners)

    def _try_models(self) -> bool:
        try:
            for trial in self._trials:
                trial()
        except OutageError as error:
            if self._answering is not False:
                log.warning(str(error))
            self._answering = False
        else:
            self._answering = True
        return self._answering

    def _beat(self) -> None:
        release, replica = release_of(self._models), secrets.token_hex(6)
        while True:
            with suppress(*OUTAGES):
                if self._answering:
                    self._heartbeats.beat(release, self._name, replica)
                self._meter.flush()
            time.sleep(BEAT_S)
