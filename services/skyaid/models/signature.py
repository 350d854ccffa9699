"""The names, types and shapes of a model's tensors, read from its weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import openvino

from skyaid.models.folders import Model

EXAMPLE_SIDE = 64


@dataclass(frozen=True)
class Tensor:
    name: str
    dtype: np.dtype
    dims: tuple[int, ...]  # without the batch axis; -1 where any size will do

    def example(self) -> np.ndarray:
        return np.zeros([1, *(EXAMPLE_SIDE if size < 0 else size for size in self.dims)], self.dtype)


def signature(model: Model[Any]) -> tuple[Tensor, list[Tensor]]:
    """Its one input, and its outputs."""
    graph = openvino.Core().read_model(model.weights())
    first, *outputs = (
        Tensor(
            port.any_name,
            port.element_type.to_dtype(),
            tuple(size.get_length() if size.is_static else -1 for size in port.partial_shape)[1:],
        )
        for port in (*graph.inputs, *graph.outputs)
    )
    return first, outputs
