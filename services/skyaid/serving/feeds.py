"""What a sequencer needs of any kind of job, and the feed of a job's stored footage."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

from skyaid.errors import SkyaidError
from skyaid.geo.geolocator import Geolocator
from skyaid.observation import Observation
from skyaid.pipeline.chain import End, Step
from skyaid.results.records import SourceRecord
from skyaid.serving.plan import Plan, Probed, Span
from skyaid.serving.remote import Check, Services
from skyaid.state.heartbeats import Heartbeats
from skyaid.state.job_index import JobIndex
from skyaid.state.jobs import WORK, Input, Job, job_key, source_of
from skyaid.state.journal import Cursor
from skyaid.state.storage import Storage
from skyaid.state.tasks import Done, Outputs, Task, TaskQueue
from skyaid.types import Gap

IDLE_S = 0.2
PROBES_AT_ONCE = 8


@dataclass(frozen=True)
class Advance:
    """Items that are committed together or not at all, and the place after them. With none, nothing has come."""

    items: list[Observation | Gap | End]
    cursor: Cursor


class Feed(Protocol):
    def advances(self, cursor: Cursor) -> Iterator[Advance]:
        """From that place to the job's end."""

    def stepped(self, steps: list[Step]) -> None:
        """The last advance has been through the chain."""

    def committed(self, cursor: Cursor) -> None: ...

    def standing(self, cursor: Cursor) -> tuple[float, str | None]:
        """The job's progress, and any trouble that it is in."""


def probe_footage(job: Job, storage: Storage, services: Services, check: Check) -> list[Probed]:
    found: list[Probed] = []
    for first in range(0, len(job.footage), PROBES_AT_ONCE):
        group = job.footage[first : first + PROBES_AT_ONCE]
        calls = [services.start("detection", "probe", job.id, job.options, one) for one in group]
        for one, call in zip(group, calls, strict=True):
            try:
                probed, timeline = call.result(check)
            except SkyaidError as error:
                is_photo = source_of(storage, job.id, one).is_photo
                record = SourceRecord(name=one.name, kind="photo" if is_photo else "video", duration_s=0)
                probed, timeline = Probed(record=record, fault=getattr(error, "reason", str(error))), None
            if timeline is not None:  # here, since only the holder of its lease writes to a job
                probed.timeline = job_key(job.id, f"{WORK}/timelines/{len(found)}.npz")
                storage.write(probed.timeline, timeline)
            found.append(probed)
    return found


class StoredFeed:
    def __init__(self, job: Job, plan: Plan, client: Any, geolocator: Geolocator) -> None:
        self._person_shares = lru_cache(1)(geolocator.person_shares)
        self._job, self._plan, self._job_index, self._heartbeats = job, plan, JobIndex(client), Heartbeats(client)
        self._queue, self._outputs = TaskQueue(client, plan.release), Outputs(client, job.id, plan.run)
        # A file that would not open has one place in the order too, with no span.
        self._parts: list[tuple[Input, Probed, Span | None]] = [
            (one, probed, span)
            for one, probed in zip(job.footage, plan.sources, strict=True)
            for span in probed.spans or [None]  # type: ignore[list-item]
        ]
        self._frames = sum(probed.frames for probed in plan.sources)
        self._queued = self._freed = 0

    def advances(self, cursor: Cursor) -> Iterator[Advance]:
        self._queued = self._freed = cursor.task
        while cursor.task < len(self._parts):
            self._queue_ahead(cursor)
            one, probed, span = self._parts[cursor.task]
            outputs = self._outputs.read(cursor.task, cursor.number, IDLE_S) if span else [Done(probed.fault)]
            if not outputs:
                yield Advance([], cursor)
            for output in outputs:
                if isinstance(output, Done):
                    end_s, is_last = span.end_s if span else 0.0, not span or span is probed.spans[-1]
                    lost = [Gap(one.name, cursor.t_s, end_s, output.failure)] if output.failure else []
                    cursor = Cursor(task=cursor.task + 1, t_s=0 if is_last else end_s, frames=cursor.frames)
                    yield Advance([*lost, *([End(one.name)] if is_last else [])], cursor)
                else:
                    t_s, frames = (output.end_s, 0) if isinstance(output, Gap) else (output.frame.t_s, 1)
                    cursor = Cursor(task=cursor.task, number=cursor.number + 1, t_s=t_s, frames=cursor.frames + frames)
                    yield Advance([output], cursor)

    def stepped(self, steps: list[Step]) -> None:
        """Nobody waits for a single frame of a file."""

    def committed(self, cursor: Cursor) -> None:
        self._outputs.trim(self._freed, cursor.task, cursor.number)
        self._freed = cursor.task
        self._job_index.note(self._job.id, backlog=len(self._parts) - cursor.task)

    def standing(self, cursor: Cursor) -> tuple[float, str | None]:
        return min(cursor.frames / max(self._frames, 1), 0.99), None

    def _queue_ahead(self, cursor: Cursor) -> None:
        """Only a little more than the replicas can take, so that the queue deals fairly between jobs."""
        window = self._heartbeats.replicas().count((self._plan.release, "detection")) + 1
        while self._queued < len(self._parts):
            one, probed, span = self._parts[self._queued]
            if self._queued >= cursor.task + max(window, 2) * (1 if probed.timeline else 4):  # a photo is one frame
                return
            if span is not None:
                task = Task(
                    job=self._job.id,
                    run=self._plan.run,
                    number=self._queued,
                    source=one,
                    timeline=probed.timeline,
                    chunks=span.chunks,
                    options=self._job.options,
                    person_shares=self._person_shares(one.name, probed.record.duration_s),
                )
                self._queue.add(task, cursor.number if self._queued == cursor.task else 0)
            self._queued += 1
