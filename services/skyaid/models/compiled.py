"""Compiles a model for this processor, and keeps the result, since compiling is most of a short job's start."""

import hashlib
import io
from contextlib import suppress
from pathlib import Path
from typing import Any

import openvino

from skyaid.atomic import replacing
from skyaid.user_folders import cache_home

MAX_KEPT_BYTES = 32 * 2**20  # a larger model's job is long anyway
DIGEST_BYTES = 32


def compiled(onnx: bytes, config: dict[str, Any]) -> openvino.CompiledModel:
    """Not by OpenVINO's own cache, which writes in place, so that a power loss can leave half a model in it."""
    core = openvino.Core()
    processor = [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    key = hashlib.sha256(repr((openvino.__version__, processor, config)).encode() + onnx).hexdigest()
    path = cache_home() / "compiled" / key
    with suppress(OSError, RuntimeError):
        kept = path.read_bytes()
        if hashlib.sha256(kept[DIGEST_BYTES:]).digest() == kept[:DIGEST_BYTES]:
            return core.import_model(io.BytesIO(kept[DIGEST_BYTES:]), "CPU", config)
    model = core.compile_model(core.read_model(onnx), "CPU", config)
    if len(onnx) <= MAX_KEPT_BYTES:
        model.export_model(exported := io.BytesIO())
        _keep(path, hashlib.sha256(exported.getbuffer()).digest() + exported.getvalue())
    return model


def _keep(path: Path, content: bytes) -> None:
    """A home that is full or read-only costs only the time."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
