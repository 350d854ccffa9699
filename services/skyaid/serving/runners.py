"""Chooses the runner for a deployment, and loads only the models that it calls."""

import threading
from collections.abc import Callable
from typing import Any

from skyaid.models.batching import BatchingRunner
from skyaid.models.folders import Model
from skyaid.models.runner import Runner, cpu_runner, cuda_runner
from skyaid.settings import Service

ACCELERATED_BATCH = 8


class Runners:
    def __init__(self, service: Service, triton_url: str | None, on_batch: Callable[[int], None]) -> None:
        self._service, self._triton_url, self._on_batch = service, triton_url, on_batch
        self._loaded: dict[str, Runner] = {}
        self._lock = threading.Lock()
        self.max_batch = service.max_batch or (ACCELERATED_BATCH if service.gpus or triton_url else 1)

    def __call__(self, model: Model[Any], callers: int) -> Runner:
        return lambda batch: self._runner(model, callers)(batch)

    def _runner(self, model: Model[Any], callers: int) -> Runner:
        with self._lock:
            if (key := model.manifest.sha256) not in self._loaded:
                self._loaded[key] = BatchingRunner(self._load(model, callers), self.max_batch, self._on_batch)
            return self._loaded[key]

    def _load(self, model: Model[Any], callers: int) -> Runner:
        if self._service.gpus:
            return cuda_runner(model)
        if self._triton_url:
            from skyaid.models.triton import TritonRunner

            return TritonRunner(model, self._triton_url)
        return cpu_runner(model, callers)
