"""A Triton backend that runs a batch of requests through ONNX Runtime. Triton's own Python loads it."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import triton_python_backend_utils as triton


class TritonPythonModel:
    def initialize(self, about: dict[str, str]) -> None:
        config, options = json.loads(about["model_config"]), onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        path = Path(about["model_repository"]) / about["model_version"] / "model.onnx"
        self.session = onnxruntime.InferenceSession(path, options)
        self.input, self.outputs = config["input"][0]["name"], [output["name"] for output in config["output"]]

    def execute(self, requests: list[Any]) -> list[Any]:
        parts = [triton.get_input_tensor_by_name(request, self.input).as_numpy() for request in requests]
        outputs = self.session.run(self.outputs, {self.input: np.concatenate(parts)})
        edges = np.cumsum([len(part) for part in parts])[:-1]
        return [
            triton.InferenceResponse([triton.Tensor(*pair) for pair in zip(self.outputs, arrays, strict=True)])
            for arrays in zip(*(np.split(output, edges) for output in outputs), strict=True)
        ]
