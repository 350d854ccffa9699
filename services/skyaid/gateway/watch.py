"""Follows one job, and tells what has changed."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from skyaid.errors import NotFoundError
from skyaid.gateway.job_service import JobService
from skyaid.results.folder import RESULT
from skyaid.state.connection import OUTAGES
from skyaid.state.frames import LiveQueues
from skyaid.state.jobs import OPEN, job_key

RESULT_S = 1.0
Update = tuple[Literal["job", "sighting", "frame"], dict[str, Any]]


class Watch:
    """The last update is the job's, with its final status."""

    def __init__(self, job_service: JobService, job_id: str) -> None:
        self._job_service, self._id, self._queues = job_service, job_id, LiveQueues(job_service.redis, job_id)
        self._is_live = job_service.summary(job_id).kind != "files"
        self._told: dict[int | None, dict[str, Any]] = {}  # the sightings by id, and the job
        self._answered, self._result_due = 0, 0.0
        self.pause_s = 0.05 if self._is_live else 0.1
        self.over = False

    def news(self) -> list[Update]:
        """Does not wait. It has none during an outage."""
        updates: list[Update] = []
        with suppress(*OUTAGES):
            summary = self._job_service.summary(self._id)
            ended = summary.status not in OPEN
            updates += self._frames() if self._is_live else []
            if ended or time.monotonic() >= self._result_due:
                updates += self._sightings()
            if self._is_new(None, record := summary.model_dump(mode="json")):
                updates.append(("job", record))
            self.over = ended
        return updates

    def _frames(self) -> Iterator[Update]:
        for number, answer in self._queues.answers(self._answered, None):
            self._answered = number
            if answer.record:
                yield "frame", answer.record | {"delay_s": round(answer.delay_s, 4)}

    def _sightings(self) -> Iterator[Update]:
        self._result_due = time.monotonic() + RESULT_S
        with suppress(NotFoundError):
            sightings = json.loads(self._job_service.storage.read(job_key(self._id, RESULT)))["sightings"]
            yield from (("sighting", one) for one in sightings if self._is_new(one["id"], one))

    def _is_new(self, key: int | None, record: dict[str, Any]) -> bool:
        earlier, self._told[key] = self._told.get(key), record
        return earlier != record
