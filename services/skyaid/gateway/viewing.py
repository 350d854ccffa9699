"""Pictures and clips of a job's footage. Only footage that detection has decoded before is opened here."""

import tempfile
import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import dropwhile, takewhile
from pathlib import Path

import cv2
import numpy as np

from skyaid.errors import NotFoundError
from skyaid.gateway.job_repository import JobRepository
from skyaid.gateway.reviewing import Reviewing
from skyaid.media.excerpts import Excerpts
from skyaid.media.sources import Source
from skyaid.results.labels import as_jpeg, write_labels
from skyaid.results.records import Result
from skyaid.results.video import write_video

AT_ONCE = 2
MARGIN_S = 1.0


class Viewing:
    def __init__(self, repository: JobRepository, reviewing: Reviewing) -> None:
        self._repository, self._reviewing = repository, reviewing
        self._excerpts, self._turn = Excerpts(), threading.Semaphore(AT_ONCE)

    def picture(self, job_id: str, name: str, index: int) -> bytes:
        with self._turn:
            return as_jpeg(self._picture(job_id, name, index), 90)

    def clip(self, job_id: str, name: str, start_s: float, end_s: float, blind: bool) -> bytes:
        """With the results drawn on; `blind`, for a rater, leaves awareness off."""
        result = self._reviewing.unreviewed(job_id)
        source, gaps = self._source(job_id, result, name), result.coverage.gaps
        frames = dropwhile(
            lambda one: one["source"] != name or one["t_s"] < start_s - MARGIN_S, self._repository.frames(job_id)
        )
        records = list(takewhile(lambda one: one["source"] == name and one["t_s"] <= end_s + MARGIN_S, frames))
        records = [one | {"awareness": None, "awareness_reason": None} for one in records] if blind else records
        if source.is_photo or not records:
            raise NotFoundError(f"{name}: no video was analysed at that time.")
        with self._turn, tempfile.TemporaryDirectory() as folder:
            path, timeline = Path(folder) / "clip.mp4", self._excerpts.timeline(source)
            deque(
                write_video(
                    path, timeline, iter(records), [gap for gap in gaps if gap.source == name], (start_s, end_s)
                ),
                0,
            )
            return path.read_bytes()

    def labels(self, job_id: str, write: Callable[[str, bytes], object]) -> int:
        result = self._reviewing.result(job_id)
        with self._turn:
            return write_labels(self._repository.frames(job_id), result, partial(self._picture, job_id), write)

    def _picture(self, job_id: str, name: str, index: int) -> np.ndarray:
        """In the pixels that the result's boxes are in."""
        source = self._source(job_id, self._reviewing.unreviewed(job_id), name)
        rgb = self._excerpts.picture(source, index)
        if source.is_photo or self._excerpts.timeline(source).pixel_aspect == 1:
            return rgb
        # A stored result of such a video may be in its coded pixels.
        frame = next(
            (one for one in self._repository.frames(job_id) if one["source"] == name and one["index"] >= index), None
        )
        return cv2.resize(rgb, (frame["width"], frame["height"])) if frame else rgb

    def _source(self, job_id: str, result: Result, name: str) -> Source:
        if not any(one.name == name and one.frames_analysed for one in result.sources):
            raise NotFoundError("the job has analysed no footage of this name.")
        if (source := self._repository.footage(job_id).get(name)) is None or not source.path.is_file():
            is_live = self._repository.summary(job_id).kind != "files"
            raise NotFoundError("a live job keeps no footage." if is_live else f"{name} has moved. Give --footage.")
        return source
