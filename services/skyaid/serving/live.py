"""The feed of a live job. When it falls behind it drops its oldest frames, and records the gap."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from skyaid.errors import SkyaidError
from skyaid.observation import Observation
from skyaid.pipeline.chain import End, FrameResult, Step
from skyaid.results.records import frame_record
from skyaid.serving.capture import Capture
from skyaid.serving.feeds import IDLE_S, Advance
from skyaid.serving.remote import Call, Check, Services
from skyaid.state.frames import DROPPED, Answer, Frame, LiveQueues
from skyaid.state.jobs import Job
from skyaid.state.journal import Cursor
from skyaid.state.metrics import Meter
from skyaid.types import Gap

MAX_WAIT_S = 0.5  # before a frame gives way to the newest
DETECTING = 2  # frames at once
MAX_SILENCE_S = {"stream": 1800.0, "frames": 120.0}
MAX_DURATION_S = 24 * 3600
END_SLACK_S = 2.0


class LiveFeed:
    def __init__(
        self, job: Job, queues: LiveQueues, services: Services, meter: Meter, check: Check, stopping: Callable[[], bool]
    ) -> None:
        self._job, self._queues, self._services, self._meter = job, queues, services, meter
        self._check, self._stopping = check, stopping
        self._capture: Capture | None = None
        self._unread, self._read_to = deque[Frame](), 0
        self._answered: set[int] = set()
        self._current: tuple[Frame, SkyaidError | None] | None = None

    def advances(self, cursor: Cursor) -> Iterator[Advance]:
        self._read_to, self._answered = (
            cursor.number,
            {number for number, _ in self._queues.answers(cursor.number, None)},
        )
        detecting, heard = deque[tuple[Frame, Call]](), time.monotonic()
        with ExitStack() as capturing:
            if self._job.url and not self._stopping():
                self._capture = capturing.enter_context(Capture(self._job, self._queues, cursor))
            while True:
                over = self._stopping() or cursor.t_s > MAX_DURATION_S
                if over := over or time.monotonic() - heard > MAX_SILENCE_S[self._job.kind]:
                    capturing.close()
                while len(detecting) < DETECTING and (frame := self._next(wait=not (detecting or over))):
                    where = (self._job.name, frame.index, frame.t_s, frame.image)
                    detecting.append(
                        (frame, self._services.start("detection", "image", self._job.id, self._job.options, *where))
                    )
                if detecting:
                    advance, heard = self._advance(cursor, *detecting.popleft()), time.monotonic()
                    cursor = advance.cursor
                    yield advance
                elif over:
                    break
                else:
                    yield Advance([], cursor)
        yield Advance([*self._tail(cursor), End(self._job.name)], cursor.model_copy(update={"task": 1}))

    def stepped(self, steps: list[Step]) -> None:
        if self._current is None:
            return
        (frame, error), self._current, last = self._current, None, steps[-1].item
        answer = Answer(index=frame.index, t_s=frame.t_s, delay_s=time.time() - frame.arrived)
        if isinstance(last, FrameResult):
            answer.record = frame_record(last)
        elif isinstance(last, Gap):
            answer.error, answer.code = last.reason, (error or SkyaidError).grpc
        self._queues.answer(frame.number, answer)
        self._meter.add("live_delay_seconds", self._job.kind, answer.delay_s)

    def committed(self, cursor: Cursor) -> None:
        self._queues.trim(cursor.number)

    def standing(self, cursor: Cursor) -> tuple[float, str | None]:
        return 0.0, self._capture.trouble if self._capture else None

    def _next(self, wait: bool) -> Frame | None:
        while True:
            if not self._unread:
                self._unread += self._queues.frames(self._read_to, IDLE_S if wait else None)
            if not self._unread:
                return None
            frame = self._unread.popleft()
            # After a crash, the frames whose results were sent out are the ones to analyse again, and no others.
            again = frame.number <= max(self._answered, default=0)
            if not again and self._job.drops and time.time() - frame.arrived > MAX_WAIT_S:
                frame = self._queues.last_frame() or frame
                self._unread.clear()
            self._read_to = frame.number
            if not again or frame.number in self._answered:
                return frame

    def _advance(self, cursor: Cursor, frame: Frame, call: Call) -> Advance:
        name, items, error = self._job.name, list[Observation | Gap | End](), None
        if dropped := frame.number - cursor.number - 1:
            self._meter.add("frames_dropped", self._job.kind, dropped)
        if frame.after_break > cursor.number:
            items.append(Gap(name, cursor.t_s, frame.t_s, frame.break_reason))
        elif dropped and frame.t_s - cursor.t_s > self._job.options.interval_s + 1e-6:
            items.append(Gap(name, cursor.t_s, frame.t_s, DROPPED))
        try:
            items.append(call.result(self._check))
        except SkyaidError as raised:
            error = raised
            items.append(Gap(name, frame.t_s, frame.t_s, getattr(error, "reason", str(error))))
        self._current = frame, error
        epoch = cursor.epoch or frame.arrived - frame.t_s
        return Advance(items, Cursor(number=frame.number, t_s=frame.t_s, index=frame.index, epoch=epoch))

    def _tail(self, cursor: Cursor) -> list[Gap]:
        trouble = self._capture and self._capture.trouble
        if cursor.epoch is None:
            return [Gap(self._job.name, 0, 0, trouble or "no frame arrived.")]
        until_s = time.time() - cursor.epoch
        lost = self._job.url and until_s - cursor.t_s > END_SLACK_S
        return [Gap(self._job.name, cursor.t_s, until_s, trouble or "the stream was not received.")] if lost else []
