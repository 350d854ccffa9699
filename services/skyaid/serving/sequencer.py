"""Takes one job's observations through the rest of the chain, in order, and commits the results."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import Any, cast

from skyaid.errors import ConflictError, InputError, SkyaidError
from skyaid.geo.geolocator import Geolocator
from skyaid.media.addresses import check_stream_url
from skyaid.observation import Observation
from skyaid.pipeline.chain import End, Finished, Step, StreamState, step
from skyaid.pipeline.stages import Stages
from skyaid.results.builder import ResultBuilder
from skyaid.results.folder import JobFolder
from skyaid.results.recorder import Recorder
from skyaid.results.review import read_review
from skyaid.serving.feeds import Feed, StoredFeed
from skyaid.serving.job_setup import geolocator_of, plan_of
from skyaid.serving.live import LiveFeed
from skyaid.serving.plan import Plan
from skyaid.serving.remote import Services
from skyaid.settings import ServerSettings
from skyaid.state.frames import LiveQueues
from skyaid.state.job_files import StoredFiles
from skyaid.state.job_index import JobIndex
from skyaid.state.jobs import STOP, Ending, Job, derived_id, job_key, now, summary_of
from skyaid.state.journal import PACK_SIZES, Cursor, Journal, Segment
from skyaid.state.lifecycle import close_job, open_job
from skyaid.state.metrics import Meter
from skyaid.state.storage import Storage
from skyaid.types import Gap

COMMIT_S = 2.0
ASK_S = 0.2  # how often to look for a request to stop
CANCELLED = "the job was cancelled before it got here."
UPGRADED = "the server changed its models, so this job ended."
NOTHING_OPEN = Finished([], [])


class LetGoError(Exception):
    """The job is no longer this sequencer's: its lease is lost, the worker is draining, or it is being deleted."""


class CancelledError(Exception):
    """A client has asked for the job to stop."""


class Sequencer:
    def __init__(
        self,
        job: Job,
        settings: ServerSettings,
        release: str,
        storage: Storage,
        client: Any,
        services: Services,
        meter: Meter,
        let_go: threading.Event,
    ) -> None:
        self._job, self._settings, self._release, self._storage = job, settings, release, storage
        self._redis, self._job_index = client, JobIndex(client)
        self._services, self._meter, self._let_go = services, meter, let_go
        self._journal, self._folder = Journal(storage, job.id), JobFolder(StoredFiles(storage, job.id))
        self._stop, self._asked = "cancel" if storage.exists(job_key(job.id, STOP)) else None, 0.0
        self._state, self._cursor, self._segments = StreamState(), Cursor(), 0
        self._pending: list[Step] = []
        self._due, self._packer = 0.0, ThreadPoolExecutor(1, "journal")

    def run(self) -> None:
        """Raises LetGoError, or an outage, if the job is still to be finished."""
        self._job_index.note(self._job.id, release=self._release)
        self._post(0.0, None)
        try:
            with self._packer, ExitStack() as stack:
                ending = self._analyse(stack)
        except CancelledError:
            ending = Ending(status="cancelled")
        except ConflictError as error:  # another sequencer has committed
            raise LetGoError from error
        except InputError as error:
            ending = Ending(status="failed", error=str(error))
        close_job(self._storage, self._redis, self._job, ending)

    def _analyse(self, stack: ExitStack) -> Ending:
        job, stages = self._job, self._services.stages(self._job.id, self._job.options, self._check)
        plan = plan_of(job, self._release, self._storage, self._services, stages, self._check)
        records = [probed.record for probed in plan.sources]
        geolocator = geolocator_of(job, plan, self._settings, self._storage, stack)
        builder = ResultBuilder(records, plan.analysts, job.options, geolocator)
        self._segments = len(self._journal)
        for segment in self._journal.segments():
            for taken in self._entered(segment, builder):
                builder.enter(taken)
            self._state, self._cursor = segment.state, segment.cursor
        recorder, feed, cancelled = Recorder(self._folder, builder, COMMIT_S / 2), self._feed(plan, geolocator), False
        try:
            if plan.release != self._release:
                self._hand_on()
            elif job.kind == "files" or not self._cursor.task:
                self._consume(feed, stages, builder, recorder)
        except CancelledError:
            cancelled = True
        self._commit(feed, builder, recorder)
        self._folder.write_frames(self._journal.frames())
        result, fault = recorder.finish(CANCELLED)
        if fault:
            raise fault
        error = next((f"{gap.source}: {gap.reason}" for gap in result.coverage.gaps if result.status == "failed"), None)
        return Ending(status="cancelled" if cancelled else result.status, error=error)

    def _hand_on(self) -> None:
        """A live job cannot start again, so under a new release it ends, and a new job follows its source."""
        job, cursor = self._job, self._cursor
        if cursor.task:
            return
        if job.url and not self._stop:
            sequel = job.model_copy(update={"id": derived_id(job.id), "created": now(), "follows": job.id})
            with suppress(ConflictError):
                open_job(self._storage, self._redis, sequel)
        lost = Gap(job.name, cursor.t_s, max(time.time() - (cursor.epoch or time.time()), cursor.t_s), UPGRADED)
        self._pending = [Step(lost, NOTHING_OPEN), Step(End(job.name), self._state.finish())]
        self._state, self._cursor = self._state.for_next_source(), cursor.model_copy(update={"task": 1})

    def _consume(self, feed: Feed, stages: Stages, builder: ResultBuilder, recorder: Recorder) -> None:
        feed.committed(self._cursor)
        with closing(cast(Any, feed.advances(self._cursor))) as advances:
            for advance in advances:
                self._check()
                state, steps = self._state, []
                for item in advance.items:
                    state, taken = _stepped(stages, state, item)
                    steps.append(taken if isinstance(item, End) else replace(taken, still_open=NOTHING_OPEN))
                self._state, self._cursor = state, advance.cursor
                self._pending += steps
                feed.stepped(steps)
                # A sender that is being held back waits for the commit, so an idle feed brings it forward.
                if time.monotonic() >= self._due or (self._pending and not steps and not self._job.drops):
                    self._commit(feed, builder, recorder)
                    if stages.assist and (roles := read_review(self._folder).roles) is not None:
                        options = self._job.options.model_copy(update={"roles": roles})
                        stages = self._services.stages(self._job.id, options, self._check)

    def _commit(self, feed: Feed, builder: ResultBuilder, recorder: Recorder) -> None:
        if self._pending:
            segment = Segment(steps=self._pending, state=self._state, cursor=self._cursor)
            self._journal.commit(self._segments, segment)
            self._segments, self._pending = self._segments + 1, []
            if self._segments % PACK_SIZES[0] == 0:  # if it fails, the next one does its work too
                self._packer.submit(self._journal.compact)
            feed.committed(self._cursor)
            for taken in self._entered(segment, builder):
                recorder.record(taken)
                if not isinstance(taken.item, End):
                    self._meter.add("gaps" if isinstance(taken.item, Gap) else "frames_analysed", self._job.kind)
        recorder.catch_up()
        self._post(*feed.standing(self._cursor))
        self._due = time.monotonic() + COMMIT_S

    def _entered(self, segment: Segment, builder: ResultBuilder) -> list[Step]:
        """Its steps, as the result builder takes them. What is still open is stored once, in the state."""
        if self._job.kind != "files":
            builder.lengthen(
                self._job.name, max(segment.cursor.t_s, *(getattr(one.item, "end_s", 0) for one in segment.steps))
            )
        *earlier, last = segment.steps
        return [*earlier, last if isinstance(last.item, End) else replace(last, still_open=segment.state.finish())]

    def _feed(self, plan: Plan, geolocator: Geolocator) -> Feed:
        if self._job.kind == "files":
            return StoredFeed(self._job, plan, self._redis, geolocator)
        if self._job.url:
            try:
                check_stream_url(self._job.url, self._settings.stream_hosts)
            except SkyaidError:  # the operator has withdrawn its host since
                self._stop = "cancel"
        queues = LiveQueues(self._redis, self._job.id)
        return LiveFeed(self._job, queues, self._services, self._meter, self._check, lambda: bool(self._stop))

    def _check(self) -> None:
        if time.monotonic() - self._asked > ASK_S:
            self._stop, self._asked = self._job_index.noted(self._job.id, "stop") or self._stop, time.monotonic()
        if self._let_go.is_set() or self._stop == "delete":
            raise LetGoError
        if self._stop and self._job.kind == "files":  # a live job first finishes the frames that it has
            raise CancelledError

    def _post(self, progress: float, trouble: str | None) -> None:
        standing = {"status": "running", "progress": round(progress, 4), "error": trouble}
        self._job_index.post(summary_of(self._job).model_copy(update=standing), self._job.lane)


def _stepped(stages: Stages, state: StreamState, item: Observation | Gap | End) -> tuple[StreamState, Step]:
    """A frame on which a stage fails is a gap. Outages do not get this far."""
    try:
        return step(stages, state, item)
    except SkyaidError as error:
        assert isinstance(item, Observation)
        return step(stages, state, Gap(item.frame.source, item.frame.t_s, item.frame.t_s, str(error)))
