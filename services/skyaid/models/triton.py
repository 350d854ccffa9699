"""Triton's model repository, and the runner that infers through it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from tritonclient.grpc import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from skyaid.atomic import replacing
from skyaid.errors import ModelError, OutageError, OutputError
from skyaid.models.folders import WEIGHTS_FILE, Model
from skyaid.models.signature import Tensor, signature

MAX_BATCH = 32
QUEUE_DELAY_US = 2000
TIMEOUT_S = 120.0
CHANNEL = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.enable_http_proxy", 0),
    ("grpc.lb_policy_name", "round_robin"),  # over every address of its name
]


def name_and_version(model: Model[Any]) -> tuple[str, str]:
    """The version is the weights' checksum, so a job asks for the very weights that its result names."""
    manifest = model.manifest
    return f"{manifest.role}_{re.sub('[^A-Za-z0-9-]', '-', manifest.name)}", str(int(manifest.sha256[:12], 16))


def write_repository(models: Iterable[Model[Any]], folder: Path) -> list[Path]:
    """Adds to what is there: during an upgrade, two releases use one Triton."""
    written = []
    for model in models:
        name, version = name_and_version(model)
        config, path = folder / name / "config.pbtxt", folder / name / version / WEIGHTS_FILE
        first, outputs = signature(model)
        tensors = _tensors("input", [first]) + _tensors("output", outputs)
        try:
            if config.exists() and tensors not in config.read_text(encoding="utf-8"):
                raise ModelError(f"{config}: a model of this name has other shapes. Rename one, or use a new folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(model.weights())
            if not config.exists():  # the operator may have tuned it
                config.write_text(
                    f'name: "{name}"\nbackend: "onnxruntime"\nmax_batch_size: {MAX_BATCH}\n{tensors}'
                    f"dynamic_batching {{ max_queue_delay_microseconds: {QUEUE_DELAY_US} }}\n"
                    "version_policy { all {} }\n",
                    encoding="utf-8",
                )
        except OSError as error:
            raise OutputError(f"{folder}: cannot be written ({error.strerror}).") from error
        written.append(path)
    return written


def _tensors(kind: str, tensors: list[Tensor]) -> str:
    return "".join(
        f'{kind} {{ name: "{one.name}" data_type: TYPE_{np_to_triton_dtype(one.dtype)} dims: {list(one.dims)} }}\n'
        for one in tensors
    )


class TritonRunner:
    def __init__(self, model: Model[Any], url: str) -> None:
        self._name, self._version = name_and_version(model)
        self._input, self._outputs = signature(model)
        self._url, self._client = url, InferenceServerClient(url.removeprefix("grpc://"), channel_args=CHANNEL)

    def __call__(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        tensor = InferInput(self._input.name, list(batch.shape), np_to_triton_dtype(self._input.dtype))
        tensor.set_data_from_numpy(batch.astype(self._input.dtype, copy=False))
        try:
            result = self._client.infer(self._name, [tensor], self._version, client_timeout=TIMEOUT_S)
        except InferenceServerException as error:
            refused = error.status() in ("StatusCode.INVALID_ARGUMENT", "StatusCode.INTERNAL") and self._is_ready()
            cause = f"Triton at {self._url} did not run {self._name}/{self._version}: {error.message()}"
            raise (ModelError if refused else OutageError)(cause) from error
        return {output.name: result.as_numpy(output.name) for output in self._outputs}

    def _is_ready(self) -> bool:
        try:
            return bool(self._client.is_model_ready(self._name, self._version, client_timeout=5))
        except InferenceServerException:
            return False
