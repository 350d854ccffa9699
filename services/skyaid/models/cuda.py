"""The runner for a GPU. It imports numpy and torch alone, so that it can be measured on a bare machine."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.export.passes import move_to_device_pass

PROGRAM_FILE, ABOUT = "model.pt2", "skyaid.json"
KEPT_GRAPHS = 24  # one for each shape of input, and each holds its own working memory

Forward = Callable[[Tensor], tuple[Tensor, ...]]


class _HalfConvolutions(torch.overrides.TorchFunctionMode):
    """Only convolutions and matrix products run in half precision, which cannot count pixels past 2,048."""

    HEAVY = frozenset({"conv2d", "conv_transpose2d", "convolution", "linear", "scaled_dot_product_attention"})

    def __torch_function__(self, func, types, args=(), kwargs=None):  # type: ignore[no-untyped-def]
        if func.__name__.partition(".")[0] not in self.HEAVY:
            return func(*args, **(kwargs or {}))
        halved = [one.half() if isinstance(one, Tensor) and one.is_floating_point() else one for one in args]
        return func(*halved, **(kwargs or {})).float()


class CudaRunner:
    """A `torch.export` program, replayed as a CUDA graph for each shape. On another device it runs plainly."""

    def __init__(self, folder: Path, device: str = "cuda", half: bool = True) -> None:
        self._device, self._half, self._lock = torch.device(device), half, threading.Lock()
        extra = {ABOUT: ""}
        program = torch.export.load(folder / PROGRAM_FILE, extra_files=extra)
        about = json.loads(extra[ABOUT])
        self.sha256: str = about["sha256"]
        self._outputs: list[str] = about["outputs"]
        self._module = move_to_device_pass(program, self._device).module()
        self._graphs: OrderedDict[tuple[int, ...], Forward] = OrderedDict()

    def __call__(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        with self._lock, torch.inference_mode():
            given = torch.tensor(batch)
            outputs = self._graph(given)(given) if self._device.type == "cuda" else self._forward(given)
            return {name: tensor.cpu().numpy() for name, tensor in zip(self._outputs, outputs, strict=True)}

    def _forward(self, given: Tensor) -> tuple[Tensor, ...]:
        if self._half:
            with _HalfConvolutions():
                outputs = self._module(given)
        else:
            outputs = self._module(given)
        return (outputs,) if isinstance(outputs, Tensor) else tuple(outputs)

    def _graph(self, given: Tensor) -> Forward:
        if given.shape not in self._graphs:
            self._graphs[given.shape] = self._captured(given)
        self._graphs.move_to_end(given.shape)
        while len(self._graphs) > KEPT_GRAPHS:
            self._graphs.popitem(last=False)
        return self._graphs[given.shape]

    def _captured(self, example: Tensor) -> Forward:
        pinned, placed, graph = example.pin_memory(), example.to(self._device), torch.cuda.CUDAGraph()
        warming = torch.cuda.Stream()  # cuDNN chooses its kernels on the first calls, which a graph cannot hold
        warming.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(warming):
            for _ in range(2):
                self._forward(placed)
        torch.cuda.current_stream().wait_stream(warming)
        try:
            with torch.cuda.graph(graph, capture_error_mode="thread_local"):
                outputs = self._forward(placed)
        except RuntimeError:  # it waits for the host somewhere, as one that picks among its candidates may
            return lambda given: self._forward(placed.copy_(pinned.copy_(given), non_blocking=True))

        def replay(given: Tensor) -> tuple[Tensor, ...]:
            placed.copy_(pinned.copy_(given), non_blocking=True)
            graph.replay()
            return outputs

        return replay
