"""Writes a model folder: the wrapped module as ONNX, quantised or not, and its manifest."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import onnx
import torch
from nncf.quantization.advanced_parameters import AdvancedQuantizationParameters, OverflowFix
from safetensors.torch import save
from torch import Tensor, nn

from skyaid.models.folders import MANIFEST_FILE, WEIGHTS_FILE, Model
from skyaid.models.manifest import Common, Credit
from skyaid_training.recipe import DetectorRecipe, PoseRecipe

CALIBRATION_IMAGES = 200
FLOAT_WEIGHTS_FILE = "weights.safetensors"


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
    for part in (graph.graph, *graph.graph.node, *graph.graph.value_info, *graph.graph.input, *graph.graph.output):
        del part.metadata_props[:]
    for tensor in graph.graph.initializer:
        del tensor.metadata_props[:]
    return graph


def to_int8(graph: onnx.ModelProto, calibration: list[np.ndarray]) -> onnx.ModelProto:
    """Quantises up to the last convolutions. Decoding their output stays in float, where pixel positions are exact."""
    name, convolved = graph.graph.input[0].name, set[str]()
    for node in reversed(graph.graph.node):
        if node.op_type == "Conv" or convolved.intersection(node.output):
            convolved.update(node.input)
    after = [
        node.name for node in graph.graph.node if node.op_type != "Conv" and not convolved.intersection(node.output)
    ]
    nncf.set_log_level(logging.WARNING)
    return nncf.quantize(
        graph,
        nncf.Dataset([{name: pixels[None]} for pixels in calibration]),
        preset=nncf.QuantizationPreset.MIXED,
        subset_size=len(calibration),
        ignored_scope=nncf.IgnoredScope(names=after, validate=False),
        # Seven-bit weights: on a processor without VNNI, eight overflow, and the answers would differ by laptop.
        advanced_parameters=AdvancedQuantizationParameters(overflow_fix=OverflowFix.ENABLE),
    )


def write_weights(graph: onnx.ModelProto, folder: Path) -> str:
    """Returns the checksum for the manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = graph.SerializeToString()
    (folder / WEIGHTS_FILE).write_bytes(weights)
    return hashlib.sha256(weights).hexdigest()


def image_model(
    recipe: DetectorRecipe | PoseRecipe,
    network: nn.Module,
    graph: onnx.ModelProto,
    calibration: list[np.ndarray] | None,
    folder: Path,
) -> dict[str, Any]:
    """Writes the weights, as INT8 if there are images to calibrate on, and returns what both manifests say."""
    sha256 = write_weights(graph if calibration is None else to_int8(graph, calibration), folder)
    # INT8 cannot be turned back, so fine-tuning and other exports start from these.
    kernels = {name: value.detach().half() for name, value in network.named_parameters() if value.ndim > 1}
    weights = {name: value.contiguous() for name, value in (network.state_dict() | kernels).items()}
    (folder / FLOAT_WEIGHTS_FILE).write_bytes(save(weights))
    credits = [Credit(name=source.name, credit=source.credit, terms=source.terms) for source in recipe.sources]
    if recipe.pretrained:
        credits.append(
            Credit(name=f"timm/{recipe.backbone}", credit="timm, on ImageNet", terms="as its model card says")
        )
    precision = "fp32" if calibration is None else "int8"
    return {"name": recipe.name, "sha256": sha256, "precision": precision, "trained_on": credits, "terms": recipe.terms}


def write_manifest(model: Model[Any], **changes: Any) -> Model[Any]:
    manifest: Common = model.manifest.model_copy(update=changes)
    (model.folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return Model(manifest, model.folder)
