"""Takes people's decisions into a job's folder, and keeps its exports true to them."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO
from weakref import WeakValueDictionary

from skyaid.errors import ConflictError, NotFoundError, OutputError, SkyaidError
from skyaid.gateway.job_repository import JobRepository
from skyaid.gateway.snapshot import Snapshot
from skyaid.models.folders import read_models
from skyaid.results.folder import CROPS, RATINGS, RESULT, REVIEW, JobFolder
from skyaid.results.publish import EXPORTS, publish
from skyaid.results.records import Decision, Result, SightingRecord
from skyaid.results.replay import check_replayable, with_roles
from skyaid.results.review import Rating, Review, read_review, reviewed, write_review
from skyaid.results.table import write_ratings
from skyaid.settings import Options, options_over
from skyaid.state.jobs import OPEN

log = logging.getLogger(__name__)

QUIET_S = 3.0  # the exports are written again once decisions pause for this long, or when one is asked for
QUIET_S_PER_SIGHTING = 0.005  # a large job's take seconds to write, and decisions would wait
LOCKED_RETRY_S = 15.0
KEPT_JOBS = 8


@dataclass
class _Read:
    """A job as it was last parsed, so that a decision costs the same in a large job as in a small one."""

    version: object
    result: Result
    sightings: dict[int, SightingRecord]
    review: tuple[bytes, Review] | None = None  # as last written here


class Reviewing:
    def __init__(self, repository: JobRepository, models: str | None) -> None:
        self._repository, self._models = repository, models
        self._due: dict[str, threading.Timer] = {}
        self._publishing = WeakValueDictionary[str, threading.Lock]()  # by job
        self._reading, self._closed = threading.Lock(), False
        self._read: dict[str, _Read] = {}  # the jobs that were last asked for

    def review(self, job_id: str) -> Review:
        self._repository.summary(job_id)
        return read_review(self._repository.folder(job_id))

    def result(self, job_id: str) -> Result:
        return reviewed(self.unreviewed(job_id), self.review(job_id))

    def unreviewed(self, job_id: str) -> Result:
        """Quick, and not to be changed. Its decisions may be out of date."""
        return self._current(job_id).result

    def file(self, job_id: str, name: str) -> BinaryIO:
        if name == RESULT:
            return BytesIO(self.result(job_id).model_dump_json(indent=1).encode())
        locked = [] if name.startswith(CROPS) else self.refresh(job_id)
        if name in locked or (name in EXPORTS and self._repository.summary(job_id).status in OPEN):
            EXPORTS[name](JobFolder(snapshot := Snapshot(self._repository, job_id)), self.result(job_id))
            return BytesIO(snapshot.written[name])
        return self._repository.file(job_id, name)

    def decide(self, job_id: str, sighting_id: int, decision: Decision) -> None:
        read = self._read.get(job_id)
        # A running job's result changes all the time, and only gains sightings.
        if not (read and sighting_id in read.sightings and self._repository.summary(job_id).status in OPEN):
            read = self._current(job_id)
        if not (sighting := read.sightings.get(sighting_id)):
            raise NotFoundError(
                "the job has no such sighting. It may have been joined to another: read the result again."
            )
        with self._changing(job_id) as review:
            for view in (sighting, *sighting.also):
                review.sightings.pop(view.id, None)
            if decision != Decision():
                review.sightings[sighting_id] = decision

    def rate(self, job_id: str, ratings: list[Rating], revision: int) -> None:
        sources = {source.name for source in self.unreviewed(job_id).sources}
        if unknown := next((rating.video for rating in ratings if rating.video not in sources), None):
            raise NotFoundError(f"{unknown}: the job has no such video.")
        with self._changing(job_id) as review:
            if review.revision != revision:
                raise ConflictError("someone else has changed the review meanwhile. Try again.")
            folder = self._repository.folder(job_id)
            if not review.ratings and folder.holds(RATINGS) and len(folder.read(RATINGS).splitlines()) > 1:
                raise ConflictError(f"the job's folder holds a {RATINGS} that was not made here. Move it first.")
            write_ratings(folder, ratings)
            review.ratings = ratings

    def set_learning(self, job_id: str, learning: bool) -> None:
        with self._changing(job_id) as review:
            review.learning = learning

    def name_roles(self, job_id: str, roles: str) -> None:
        roles, summary = options_over(Options(), {"roles": roles}).roles, self._repository.summary(job_id)
        if summary.status in OPEN and summary.kind == "files":
            raise ConflictError("the job is still running. Name its roles once it has ended.")
        check_replayable(self.unreviewed(job_id), read_models(self._models))
        with self._changing(job_id) as review:
            review.roles = roles
        self.refresh(job_id)

    def refresh(self, job_id: str) -> list[str]:
        """Brings an ended job's exports up to date. Returns those that another program keeps from being written."""
        if self._repository.summary(job_id).status in OPEN:
            return []
        folder, locked = self._repository.folder(job_id), []
        with self._reading:
            publishing = self._publishing.setdefault(job_id, threading.Lock())
        with publishing, _writing():
            review = read_review(folder) if folder.holds(RESULT) else Review()
            if review.revision and (result := self.unreviewed(job_id)).review_revision != review.revision:
                if review.roles not in (None, result.roles):
                    result = with_roles(folder, result, read_models(self._models), str(review.roles))
                locked = publish(folder, result)
                self._current(job_id)  # now, and not at the next decision
        return locked

    def close(self) -> None:
        self._closed = True
        for job_id, timer in list(self._due.items()):
            timer.cancel()
            self._refresh_quietly(job_id)

    @contextmanager
    def _changing(self, job_id: str) -> Iterator[Review]:
        with self._repository.editing(job_id), _writing():
            read, folder = self._read.get(job_id) or self._current(job_id), self._repository.folder(job_id)
            last, read.review = read.review, None
            is_known = last and folder.holds(REVIEW) and folder.read(REVIEW) == last[0]
            self._repository.summary(job_id)  # it may have been deleted
            yield (review := last[1] if last and is_known else read_review(folder))
            review.revision += 1
            read.review = write_review(folder, review), review
            self._refresh_later(job_id, QUIET_S + QUIET_S_PER_SIGHTING * len(read.sightings))

    def _refresh_later(self, job_id: str, wait_s: float) -> None:
        if earlier := self._due.get(job_id):
            earlier.cancel()
        self._due[job_id] = timer = threading.Timer(wait_s, self._refresh_quietly, [job_id])
        timer.start()

    def _current(self, job_id: str) -> _Read:
        self._repository.summary(job_id)
        folder, read = self._repository.folder(job_id), self._read.get(job_id)
        version = folder.version(RESULT) if folder.holds(RESULT) else None
        if read is None or read.version != version:
            with self._repository.file(job_id, RESULT) as file:
                result = Result.model_validate_json(file.read())
            read = _Read(version, result, {one.id: one for one in result.sightings}, read.review if read else None)
        with self._reading:
            self._read.pop(job_id, None)
            self._read[job_id] = read
            if len(self._read) > KEPT_JOBS:
                del self._read[next(iter(self._read))]
        return read

    def _refresh_quietly(self, job_id: str) -> None:
        self._due.pop(job_id, None)
        try:
            with suppress(NotFoundError):
                if locked := self.refresh(job_id):
                    log.warning(f"close {' and '.join(locked)}, so that it can show the review", extra={"job": job_id})
                    if not self._closed:
                        self._refresh_later(job_id, LOCKED_RETRY_S)
        except SkyaidError as error:
            log.warning(f"the exports do not show the review yet: {error}", extra={"job": job_id})


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"the job's folder cannot be written ({error.strerror}).") from error
