"""Writes a torch module that fills one of the contracts as a model folder."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from skyaid.errors import ModelError, OutputError
from skyaid.models.card import CARD_FILE, card
from skyaid.models.cuda import ABOUT, PROGRAM_FILE
from skyaid.models.folders import MANIFEST_FILE, WEIGHTS_FILE, Model
from skyaid.models.manifest import Common
from skyaid.models.runner import CpuRunner

PARITY = 2e-3  # of an output's range


def any_size() -> dict[int, Any]:
    """The dynamic axes of a picture whose sides are multiples of 32."""
    return {axis: 32 * torch.export.Dim(name, min=2) for axis, name in ((1, "rows"), (2, "columns"))}


def to_onnx(
    module: nn.Module, example: Tensor, names: Sequence[str], axes: dict[int, Any] | None = None
) -> onnx.ModelProto:
    """`names` are the one input, then the outputs. The batch axis is always dynamic."""
    program = torch.onnx.export(
        module.eval(),
        (example,),
        input_names=names[:1],
        output_names=names[1:],
        dynamic_shapes=({0: torch.export.Dim("batch"), **(axes or {})},),
        opset_version=18,
        verbose=False,
    )
    assert program is not None
    graph = program.model_proto
    # The exporter notes each node's stack trace, with the paths of the machine that ran it.
    body = graph.graph
    for part in (body, *body.node, *body.value_info, *body.input, *body.output, *body.initializer):
        part.ClearField("metadata_props")
    return graph


def check_parity(module: nn.Module, graph: onnx.ModelProto, batch: np.ndarray) -> None:
    """Runs the graph as serving will, against the module that it came from."""
    with torch.no_grad():
        expected = module(torch.from_numpy(batch))
    served = CpuRunner(graph.SerializeToString())(batch)
    for output, truth in zip(graph.graph.output, expected if isinstance(expected, tuple) else [expected], strict=True):
        # Not the very worst value: where a model picks among near-equal candidates, rounding can pick another.
        error = np.quantile(np.abs(served[output.name] - truth.numpy()), 0.9) / max(float(truth.abs().max()), 1e-3)
        if not error <= PARITY:
            raise ModelError(f"the exported {output.name} differ from the original's by {error:.1%} of their range.")


def write_weights(graph: onnx.ModelProto, folder: Path) -> str:
    """Returns the checksum for the manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = graph.SerializeToString()
    (folder / WEIGHTS_FILE).write_bytes(weights)
    return hashlib.sha256(weights).hexdigest()


def write_program(
    module: nn.Module, example: Tensor, names: Sequence[str], axes: dict[int, Any] | None, folder: Path, sha256: str
) -> None:
    """The same module, for the CUDA runner. `sha256` ties it to the folder's weights."""
    dynamic = {0: torch.export.Dim.AUTO, **(axes or {})}
    program = torch.export.export(module.eval(), (example,), dynamic_shapes=(dynamic,))
    about = json.dumps({"sha256": sha256, "outputs": names[1:]})
    torch.export.save(program, folder / PROGRAM_FILE, extra_files={ABOUT: about})


def write_manifest(model: Model[Any], **changes: Any) -> Model[Any]:
    manifest: Common = model.manifest.model_copy(update=changes)
    (model.folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    (model.folder / CARD_FILE).write_text(card(manifest), encoding="utf-8")
    return Model(manifest, model.folder)


@contextmanager
def whole_or_nothing(folder: Path, overwrite: bool) -> Iterator[Path]:
    """An empty folder to fill, which takes the place of `folder` only if all goes well."""
    if folder.exists() and any(folder.iterdir()):
        if not overwrite:
            raise OutputError(f"{folder}: something is already there. Give another place, or --overwrite.")
        if not all(MANIFEST_FILE in (path.name, *(p.name for p in path.glob("*"))) for path in _parts(folder)):
            raise OutputError(f"{folder}: holds more than models, so it is kept. Give another place.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft", dir=folder.parent) as scratch:
            (draft := Path(scratch) / "new").mkdir()
            yield draft
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    except OSError as error:
        raise OutputError(f"{error.filename or folder}: {error.strerror}.") from error


def _parts(folder: Path) -> list[Path]:
    """One model's manifest, or else everything in a set's folder."""
    return [*folder.glob(MANIFEST_FILE)] or [*folder.iterdir()]
