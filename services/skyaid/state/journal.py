"""A running job's results, as numbered segments that are each written once.

Writing a segment is the commit: it holds the steps since the last one, the stream's state and the place reached.
Of two sequencers that both think they hold a job, the storage lets one write it.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel

from skyaid.media.sources import Source
from skyaid.pipeline.chain import FrameResult, Step, StreamState
from skyaid.results.folder import FRAMES, JobFolder, frame_line
from skyaid.results.records import frame_record
from skyaid.state.jobs import WORK, job_key, read_job, source_of
from skyaid.state.storage import Storage
from skyaid.types import EXACT_JSON

STATE_VERSION = 1  # raise it when a segment's or an observation's meaning changes: unfinished jobs then start again


class Cursor(BaseModel, frozen=True):
    """What has been consumed."""

    task: int = 0
    number: int = 0  # outputs of that task, or frames of a live job
    t_s: float = 0.0  # how far into its source
    index: int = -1  # of a live job's last frame
    epoch: float | None = None  # when a live job's first frame arrived, in Unix seconds
    frames: int = 0  # analysed in the whole job


class Segment(BaseModel):
    model_config = EXACT_JSON

    steps: list[Step]
    state: StreamState
    cursor: Cursor


class Journal:
    def __init__(self, storage: Storage, job_id: str) -> None:
        self._storage, self._folder = storage, job_key(job_id, f"{WORK}/segments")

    def segments(self) -> Iterator[Segment]:
        for name in self._storage.names(self._folder):
            yield Segment.model_validate_json(self._storage.read(f"{self._folder}/{name}"))

    def commit(self, number: int, segment: Segment) -> None:
        self._storage.write(f"{self._folder}/{number:08d}.json", segment.model_dump_json().encode(), once=True)

    def frames(self) -> Iterator[dict[str, Any]]:
        for segment in self.segments():
            yield from (frame_record(step.item) for step in segment.steps if isinstance(step.item, FrameResult))


class StoredFolder(JobFolder):
    """The files that `analyze` writes, in the storage. Frames stay in the journal until the job ends."""

    def __init__(self, storage: Storage, job_id: str) -> None:
        self._storage, self._id = storage, job_id

    def reserve(self, entries: int) -> None:
        """A full store is an outage: the job waits, and needs no room held back."""

    def release(self) -> None:
        """Nothing was held back."""

    def append_frame(self, record: dict[str, Any]) -> None:
        """It is in the journal already."""

    def open(self, name: str) -> BinaryIO:
        return self._storage.open(job_key(self._id, name))

    def read(self, name: str) -> bytes:
        return self._storage.read(job_key(self._id, name))

    def holds(self, name: str) -> bool:
        return self._storage.exists(job_key(self._id, name))

    def footage(self) -> dict[str, Source]:
        return {one.name: source_of(self._storage, self._id, one) for one in read_job(self._storage, self._id).footage}

    def write_frames(self, records: Iterator[dict[str, Any]]) -> None:
        with self.replacing(FRAMES) as path, path.open("w", encoding="utf-8") as file:
            file.writelines(map(frame_line, records))

    @contextmanager
    def replacing(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as scratch:
            yield (draft := Path(scratch) / "draft")
            self._storage.put(job_key(self._id, name), draft)
