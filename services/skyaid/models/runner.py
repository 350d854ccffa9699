"""The interface through which every stage runs its model, and the runners for this machine."""

import threading
from typing import Any, Protocol

import numpy as np

from skyaid.errors import ModelError
from skyaid.models.compiled import compiled
from skyaid.models.folders import Model


class Runner(Protocol):
    def __call__(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        """The contract's outputs by name, for its one input. May be called from several threads."""


def cpu_runner(model: Model[Any], callers: int = 1) -> Runner:
    try:
        return CpuRunner(model.weights(), callers)
    except RuntimeError as error:
        raise ModelError(f"{model.folder}: OpenVINO cannot load these weights. Export them again.") from error


def cuda_runner(model: Model[Any]) -> Runner:
    """It never falls back to the CPU."""
    try:
        from skyaid.models.cuda import PROGRAM_FILE, CudaRunner  # the CPU install has no torch

        if (model.folder / PROGRAM_FILE).is_file() and (
            runner := CudaRunner(model.folder)
        ).sha256 == model.manifest.sha256:
            return runner
    except (ImportError, AssertionError, RuntimeError) as error:
        raise ModelError(f"{model.folder}: torch cannot run it on a GPU here ({error}).") from error
    raise ModelError(
        f"{model.folder}: it has no {PROGRAM_FILE} for these weights, which a GPU needs. See docs/serving.md."
    )


class CpuRunner:
    """OpenVINO, one core for each call and up to `callers` calls at once.

    Whole frames on separate cores are faster than one frame over all of them, and a frame's result then does not
    depend on how many cores there are.
    """

    def __init__(self, onnx: bytes, callers: int = 1) -> None:
        config = {
            "NUM_STREAMS": callers,
            "INFERENCE_NUM_THREADS": callers,
            "ENABLE_CPU_PINNING": False,  # the decoder's threads share these cores
            "ENABLE_HYPER_THREADING": True,
            "INFERENCE_PRECISION_HINT": "f32",  # else bfloat16 on some processors, which moves boxes by whole pixels
            "CPU_RUNTIME_CACHE_CAPACITY": 2000,
        }
        self._compiled = compiled(onnx, config)
        self._local, self._first_call, self._warm = threading.local(), threading.Lock(), False

    def __call__(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        # OpenVINO's bindings set up statics on the first call and let go of the GIL meanwhile. A second thread that
        # arrives then waits for them while holding it, and both hang.
        with self._first_call:
            if not self._warm:
                outputs, self._warm = self._infer(batch), True
                return outputs
        return self._infer(batch)

    def _infer(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        if not hasattr(self._local, "request"):
            self._local.request = self._compiled.create_infer_request()
        outputs = self._local.request.infer([batch], share_inputs=True)
        return {name: array for port, array in outputs.items() for name in port.names}
