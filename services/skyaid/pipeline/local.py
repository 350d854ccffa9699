"""Runs the chain in one process: one thread decodes, a pool detects, and the caller's thread does the rest in order."""

import os
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from queue import Queue
from threading import Event

from skyaid.detection.stage import DetectionStage, Observation
from skyaid.errors import UnreadableError
from skyaid.pipeline.chain import Finished, FrameResult, StreamState, advance
from skyaid.pipeline.footage import Footage, Unread
from skyaid.pipeline.stages import Stages
from skyaid.types import Gap

MAX_DEFAULT_THREADS = 8  # each holds a frame and the network's working memory


@dataclass(frozen=True)
class End:
    """Follows the last frame of each source."""

    source: str


@dataclass(frozen=True)
class Step:
    """One thing that happened, and what would be finished too if the job stopped right after it."""

    item: FrameResult | Gap | End
    still_open: Finished


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_DEFAULT_THREADS)


def run(stages: Stages, footage: Iterable[Footage], threads: int) -> Generator[Step]:
    """Every source in turn. The steps are the same for any number of threads."""
    state = StreamState()
    with closing(_observed(stages.detection, footage, threads)) as observed:
        for item in observed:
            if isinstance(item, Observation):
                state, result = advance(stages, state, item)
                yield Step(result, state.finish())
            else:
                yield Step(item, state.finish())
                state = state.for_next_source() if isinstance(item, End) else state


def _observed(
    detection: DetectionStage, footage: Iterable[Footage], threads: int
) -> Generator[Observation | Gap | End]:
    ahead: Queue[Future[Observation | Gap] | Gap | End | None] = Queue(threads + 1)  # its size bounds the memory
    abandoned = Event()

    def observe(frame: Unread) -> Observation | Gap:
        try:
            return detection(frame.source, frame.index, frame.t_s, frame.rgb())
        except UnreadableError as error:
            return Gap(frame.source, frame.t_s, frame.t_s, error.reason)

    def decode() -> None:
        try:
            for item in _items(footage):
                if abandoned.is_set():
                    break
                ahead.put(detectors.submit(observe, item) if isinstance(item, Unread) else item)
        finally:
            ahead.put(None)

    with ThreadPoolExecutor(threads, "detect") as detectors, ThreadPoolExecutor(1, "decode") as decoder:
        decoding, queued = decoder.submit(decode), iter(ahead.get, None)
        try:
            for item in queued:
                yield item.result() if isinstance(item, Future) else item
            decoding.result()
        finally:
            abandoned.set()
            for item in queued:  # lets the decoder out of a full queue
                if isinstance(item, Future):
                    item.cancel()


def _items(footage: Iterable[Footage]) -> Iterator[Unread | Gap | End]:
    for one in footage:
        yield from one.frames()
        yield End(one.source.name)
