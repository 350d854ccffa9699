"""Runs the chain in one process: one thread decodes, a pool detects, and the caller's thread does the rest in order."""

import os
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from queue import Queue
from threading import Event

from skyaid.detection.stage import DetectionStage
from skyaid.errors import UnreadableError
from skyaid.observation import Observation
from skyaid.pipeline.chain import End, Step, StreamState, step
from skyaid.pipeline.footage import Footage, Unread
from skyaid.pipeline.stages import Stages
from skyaid.types import Gap

MAX_DEFAULT_THREADS = 8  # each holds a frame and the network's working memory


def default_threads() -> int:
    return min(os.process_cpu_count() or 1, MAX_DEFAULT_THREADS)


def run(stages: Stages, footage: Iterable[Footage], threads: int) -> Generator[Step]:
    """Every source in turn. The steps are the same for any number of threads."""
    state = StreamState()
    with (
        ThreadPoolExecutor(threads, "detect") as detectors,
        closing(observed(stages.detection, _items(footage), detectors, threads + 1)) as items,
    ):
        for item in items:
            state, taken = step(stages, state, item)
            yield taken


def observed(
    detection: DetectionStage, items: Iterable[Unread | Gap | End], detectors: Executor, look_ahead: int
) -> Generator[Observation | Gap | End]:
    """In their order. `look_ahead` frames are decoded ahead at most, which bounds the memory."""
    ahead: Queue[Future[Observation | Gap] | Gap | End | None] = Queue(look_ahead)
    abandoned = Event()

    def observe(frame: Unread) -> Observation | Gap:
        try:
            rgb, damage = frame.read()
            return replace(detection(frame.source, frame.index, frame.t_s, rgb, frame.person_share), damage=damage)
        except UnreadableError as error:
            return Gap(frame.source, frame.t_s, frame.t_s, error.reason)

    def decode() -> None:
        try:
            for item in items:
                if abandoned.is_set():
                    break
                ahead.put(detectors.submit(observe, item) if isinstance(item, Unread) else item)
        finally:
            ahead.put(None)

    with ThreadPoolExecutor(1, "decode") as decoder:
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
