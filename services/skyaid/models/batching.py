"""Joins the calls of several threads into batches, for runners on which a batch is cheaper than its parts."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from skyaid.models.runner import Runner

WAIT_S = 0.005


@dataclass
class _Batch:
    parts: list[np.ndarray] = field(default_factory=list)
    full: threading.Event = field(default_factory=threading.Event)
    outputs: Future[dict[str, np.ndarray]] = field(default_factory=Future)


class BatchingRunner:
    """Each shape has a batch of its own, so cameras of different sizes do not break each other's."""

    def __init__(self, runner: Runner, max_batch: int, on_batch: Callable[[int], None] = lambda _: None) -> None:
        self._runner, self._max_batch, self._on_batch = runner, max_batch, on_batch
        self._lock = threading.Lock()
        self._open: dict[tuple[int, ...], _Batch] = {}

    def __call__(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        with self._lock:
            joined = self._open.setdefault(batch.shape, _Batch())
            place = len(joined.parts)
            joined.parts.append(batch)
            if (place + 2) * len(batch) > self._max_batch:
                self._open.pop(batch.shape).full.set()
        if place == 0:
            self._lead(joined)
        if len(joined.parts) > 1 and joined.outputs.exception():
            return self._runner(batch)  # alone, so that only the part at fault fails
        rows = slice(place * len(batch), (place + 1) * len(batch))
        return {name: array[rows] for name, array in joined.outputs.result().items()}

    def _lead(self, joined: _Batch) -> None:
        joined.full.wait(WAIT_S)
        with self._lock:
            if not joined.full.is_set():
                del self._open[joined.parts[0].shape]
        try:
            batch = np.concatenate(joined.parts) if len(joined.parts) > 1 else joined.parts[0]
            self._on_batch(len(batch))
            joined.outputs.set_result(self._runner(batch))
        except Exception as error:
            joined.outputs.set_exception(error)
