"""The queues of a live job: encoded frames in, and each frame's result out. Both are keyed by the frame's number."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from redis import ResponseError

MAX_QUEUE_BYTES = 16 * 2**20
MIN_QUEUE_FRAMES = 2
READ_FRAMES = 4
DROPPED = "the server could not keep up, so frames were dropped."
KEPT_ANSWERS = 512
KEPT_S = 3600  # after the last use, so that a producer that outlives its job leaves nothing behind


@dataclass(frozen=True)
class Frame:
    number: int  # counts the queued frames from 1
    index: int
    t_s: float
    arrived: float  # Unix seconds
    image: bytes
    # The latest break in the footage. Every later frame repeats it, since the first after it may be dropped.
    break_reason: str = ""
    after_break: int = 0  # the number of that first frame


class Answer(BaseModel):
    index: int
    t_s: float
    delay_s: float  # from the frame's arrival
    record: dict[str, Any] | None = None  # its line of frames.jsonl
    error: str | None = None
    code: str | None = None  # gRPC's name for the error


def frames_that_fit(image: bytes) -> int:
    return max(MAX_QUEUE_BYTES // max(len(image), 2**16), MIN_QUEUE_FRAMES)


class LiveQueues:
    def __init__(self, client: Any, job_id: str) -> None:
        self._redis, self._frames, self._answers = client, f"skyaid:frames:{job_id}", f"skyaid:answers:{job_id}"

    def add(self, frame: Frame) -> None:
        """A full queue drops its oldest."""
        self._add(self._frames, frame.number, vars(frame), frames_that_fit(frame.image))

    def waiting(self) -> int:
        """Frames that are not committed yet."""
        return int(self._redis.xlen(self._frames))

    def last_frame(self) -> Frame | None:
        return next((_frame(fields) for _, fields in self._redis.xrevrange(self._frames, count=1)), None)

    def frames(self, after: int, timeout_s: float | None) -> list[Frame]:
        return [_frame(fields) for _, fields in self._read(self._frames, after, READ_FRAMES, timeout_s)]

    def trim(self, committed: int) -> None:
        self._redis.xtrim(self._frames, minid=f"0-{committed + 1}", approximate=False)

    def answer(self, number: int, answer: Answer) -> None:
        self._add(self._answers, number, {"answer": answer.model_dump_json()}, KEPT_ANSWERS)

    def answers(self, after: int, timeout_s: float | None) -> list[tuple[int, Answer]]:
        entries = self._read(self._answers, after, KEPT_ANSWERS, timeout_s)
        return [(int(entry[2:]), Answer.model_validate_json(fields[b"answer"])) for entry, fields in entries]

    def drop(self, keep_answers_s: int = 0) -> None:
        self._redis.pipeline().delete(self._frames).expire(self._answers, keep_answers_s).execute()

    def _add(self, key: str, number: int, fields: dict[str, Any], limit: int) -> None:
        adding = self._redis.pipeline().xadd(key, fields, f"0-{number}", limit, approximate=False).expire(key, KEPT_S)
        try:
            adding.execute()
        except ResponseError as error:
            if "equal or smaller" not in str(error):  # else it is there already
                raise

    def _read(self, key: str, after: int, count: int, timeout_s: float | None) -> list[tuple[bytes, dict]]:
        found = self._redis.xread({key: f"0-{after}"}, count, timeout_s and int(1000 * timeout_s))
        return found[0][1] if found else []


def _frame(fields: dict[bytes, bytes]) -> Frame:
    number, index, t_s, arrived = (fields[name] for name in (b"number", b"index", b"t_s", b"arrived"))
    latest_break = fields.get(b"break_reason", b"").decode(), int(fields.get(b"after_break", 0))
    return Frame(int(number), int(index), float(t_s), float(arrived), fields[b"image"], *latest_break)
