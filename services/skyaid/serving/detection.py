"""Detection's replica. It is the only one that opens footage, so a file that crashes a decoder crashes nothing else."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from typing import Any, cast

from skyaid.detection.stage import DetectionStage
from skyaid.media.chunks import plan_chunks
from skyaid.media.photo import decode_photo
from skyaid.media.sources import Source
from skyaid.observation import Observation
from skyaid.pipeline.footage import Footage, probe
from skyaid.pipeline.local import observed
from skyaid.serving.autoscaling import autoscaling_stats
from skyaid.serving.plan import Probed, probed, restored_timeline, saved_timeline
from skyaid.serving.replica import StageReplica
from skyaid.settings import Options, ServerSettings, StageName
from skyaid.state.connection import OUTAGES
from skyaid.state.job_index import JobIndex
from skyaid.state.jobs import Input, source_of
from skyaid.state.storage import open_storage
from skyaid.state.tasks import MAX_TRIES, Done, Output, Outputs, Task

log = logging.getLogger(__name__)


class DetectionReplica(StageReplica):
    def __init__(self, name: StageName, settings: ServerSettings) -> None:
        super().__init__(name, settings)
        self._storage, self._footage = open_storage(str(settings.storage)), lru_cache(8)(self._read_footage)
        # Frames take turns in these, so a short task overtakes a long one, and a live frame waits for neither.
        self._at_once = max(self._threads, self._runners.max_batch)
        self._stored, self._live = (ThreadPoolExecutor(self._at_once, kind) for kind in ("stored", "live"))

    async def probe(self, job_id: str, options: Options, one: Input, repeats: str | None = None) -> Any:
        return await self._called(job_id, repeats, self._probe, job_id, options, one)

    async def image(
        self,
        job_id: str | None,
        options: Options,
        source: str,
        index: int,
        t_s: float,
        image: bytes,
        repeats: str | None = None,
    ) -> Any:
        def observe() -> Observation:
            detect = self._stage(options)
            return cast(
                Observation, self._live.submit(lambda: detect(source, index, t_s, decode_photo(source, image))).result()
            )

        return await self._called(job_id, repeats, observe)

    async def task(self, task: Task, repeats: str | None = None) -> Any:
        return await self._called(task.job, None, self._task, task)

    async def record_autoscaling_stats(self) -> dict[str, float]:
        return await autoscaling_stats(self._heartbeats, JobIndex(self._redis).backlog)

    def _probe(self, job_id: str, options: Options, one: Input) -> tuple[Probed, bytes | None]:
        footage = probe(source_of(self._storage, job_id, one), options.interval_s)
        return probed(footage), saved_timeline(footage.timeline) if footage.timeline else None

    def _task(self, task: Task) -> None:
        """Tries are counted here and not by the caller, who cannot tell a crash from a cluster that is away."""
        outputs = Outputs(self._redis, task.job, task.run)
        if (stored := outputs.stored(task.number)) is None:
            return
        if outputs.count_try(task.number) > MAX_TRIES:
            log.error(f"gave up task {task.number}", extra={"job": task.job})
            return outputs.give_up(task.number)
        try:
            self._detect(task, outputs, stored)
        except OUTAGES:
            outputs.count_try(task.number, -1)
            raise

    def _detect(self, task: Task, outputs: Outputs, stored: int) -> None:
        source = source_of(self._storage, task.job, task.source)
        footage = self._footage(source, task.timeline, task.options.interval_s) if task.timeline else Footage(source)
        footage = replace(footage, chunks=footage.chunks[slice(*task.chunks)], person_shares=task.person_shares)
        frames = islice(footage.frames(), stored, None)
        detect = cast(DetectionStage, self._stage(task.options))
        with closing(observed(detect, frames, self._stored, self._at_once + 1)) as found:
            for number, output in enumerate(chain(found, [Done(None)]), stored + 1):
                if not _store(outputs, task, number, cast(Output, output)):
                    return

    def _read_footage(self, source: Source, timeline_key: str, interval_s: float) -> Footage:
        timeline = restored_timeline(source, self._storage.read(timeline_key))
        return Footage(source, timeline, tuple(plan_chunks(timeline, interval_s)))


def _store(outputs: Outputs, task: Task, number: int, output: Output) -> bool:
    """False if the job no longer wants it."""
    while (answer := outputs.store(task.number, number, output)) == "full":
        time.sleep(0.1)
    return answer == "stored"
