"""A running job's results, as numbered segments that are each written once.

Writing a segment is the commit: it holds the steps since the last one, the stream's state and the place reached.
Runs of segments are then packed into one, which keeps their steps and only the last state.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from skyaid.errors import NotFoundError
from skyaid.pipeline.chain import FrameResult, Step, StreamState
from skyaid.results.records import frame_record
from skyaid.state.jobs import WORK, job_key
from skyaid.state.storage import Storage
from skyaid.types import EXACT_JSON

STATE_VERSION = 2  # raise it when a segment's or an observation's meaning changes: unfinished jobs then start again
PACK_SIZES = (32, 1024)  # in segments: about a minute and half an hour of a live job
LISTING_TRIES = 5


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

    def __len__(self) -> int:
        """How many segments have been committed."""
        return sum(map(len, self._current()))

    def segments(self) -> Iterator[Segment]:
        """A pack is given as one segment."""
        while True:
            spans = self._current()
            with suppress(NotFoundError):  # they have been packed meanwhile; the largest packs alone stay
                recent = {span: self._read(span) for span in spans if len(span) < PACK_SIZES[-1]}
                break
        for span in spans:
            yield Segment.model_validate_json(recent.pop(span) if span in recent else self._read(span))

    def commit(self, number: int, segment: Segment) -> None:
        self._storage.write(self._key(range(number, number + 1)), segment.model_dump_json().encode(), once=True)

    def compact(self) -> None:
        """A pack is written before its parts are removed, so it may be interrupted anywhere."""
        for size in PACK_SIZES:
            for block, in_block in groupby(self._current(), key=lambda span: span.start // size):
                parts, whole = list(in_block), range(block * size, (block + 1) * size)
                if len(parts) > 1 and parts[-1].stop == whole.stop:
                    steps = []
                    for part in parts:  # not validated, which would keep the chain waiting
                        steps += (last := from_json(self._read(part)))["steps"]
                    self._storage.write(self._key(whole), to_json(last | {"steps": steps}))
        stored = self._stored()
        for span in set(stored) - set(_widest(stored)):
            self._storage.remove(self._key(span))

    def frames(self) -> Iterator[dict[str, Any]]:
        for segment in self.segments():
            yield from (frame_record(step.item) for step in segment.steps if isinstance(step.item, FrameResult))

    def _current(self) -> list[range]:
        """The numbers in each file that holds a part of the journal, in order and with none missing."""
        # A listing is not one moment's, so one that crosses a compaction can lack a part.
        for _ in range(LISTING_TRIES):
            spans = _widest(self._stored())
            if sum(map(len, spans)) == (spans[-1].stop if spans else 0):
                return spans
        raise NotFoundError("a part of the job's journal is missing.")

    def _stored(self) -> list[range]:
        ends = (name.removesuffix(".json").split("-") for name in self._storage.names(self._folder))
        return [range(int(numbers[0]), int(numbers[-1]) + 1) for numbers in ends]

    def _read(self, span: range) -> bytes:
        return self._storage.read(self._key(span))

    def _key(self, span: range) -> str:
        return f"{self._folder}/{span[0]:08d}{f'-{span[-1]:08d}' if len(span) > 1 else ''}.json"


def _widest(spans: list[range]) -> list[range]:
    """In order, without those that lie in a pack."""
    kept: list[range] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.stop)):
        if not kept or span.start >= kept[-1].stop:
            kept.append(span)
    return kept
