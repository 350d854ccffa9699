"""A job whose frames a client sends, and whose results go back on the same call."""

import math
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from skyaid.errors import BusyError, ConflictError, InputError, SkyaidError
from skyaid.gateway.job_service import JobService
from skyaid.state.connection import OUTAGES, connect
from skyaid.state.frames import DROPPED, KEPT_ANSWERS, Answer, Frame, LiveQueues, frames_that_fit
from skyaid.state.jobs import OPEN, Job

PATIENCE = 40  # tries, half a second apart, while Redis is away
MAX_T_S = 1e10


class FrameStream:
    def __init__(self, job_service: JobService, job: Job) -> None:
        job_service.admit(live=True)
        job_service.open(job)
        self._job_service, self._job, self._queues = (
            job_service,
            job,
            LiveQueues(connect(job_service.settings, PATIENCE), job.id),
        )
        self._sent = self._answered = 0
        self._all_sent, self._closed = threading.Event(), threading.Event()
        self._fault: Exception | None = None

    def answers(self, images: Iterable[tuple[bytes, float | None]]) -> Iterator[Answer]:
        """One for each image and its time, in order. A fault in the sending is raised after the answers before it."""
        threading.Thread(target=self._send, args=(images,), daemon=True).start()
        while not self._closed.is_set() and not (self._all_sent.is_set() and self._answered >= self._sent):
            is_open = self._job_service.summary(self._job.id).status in OPEN
            if not (answers := self._queues.answers(self._answered, 0.2)) and not is_open:
                raise ConflictError("the job has ended: it was stopped, or the server changed its models.")
            for number, answer in answers:
                for index in range(self._answered, number - 1):
                    yield Answer(index=index, t_s=0, delay_s=0, error=DROPPED, code=BusyError.grpc)
                self._answered = number
                yield answer
        if self._fault:
            raise self._fault

    def close(self) -> None:
        self._closed.set()

    def _send(self, images: Iterable[tuple[bytes, float | None]]) -> None:
        first_s, last_s = None, -math.inf
        try:
            for image, given_s in images:
                t_s = time.monotonic() if given_s is None else given_s
                if not (last_s < t_s and abs(t_s) < MAX_T_S):
                    raise InputError(f"frame {self._sent}: t_s must rise from frame to frame.")
                first_s, last_s, arrived = t_s if first_s is None else first_s, t_s, time.time()
                while not self._job.drops and self._is_full(image):
                    if self._closed.wait(0.02):
                        return
                self._queues.add(Frame(self._sent + 1, self._sent, t_s - first_s, arrived, image))
                self._sent += 1
        except Exception as error:
            self._fault = error
        finally:
            with suppress(SkyaidError, *OUTAGES):  # then silence ends it
                self._job_service.stop(self._job.id)
            self._all_sent.set()

    def _is_full(self, image: bytes) -> bool:
        return self._sent - self._answered >= KEPT_ANSWERS // 2 or self._queues.waiting() >= frames_that_fit(image)
