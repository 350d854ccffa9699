"""What the exports of both image models share: calibrated INT8, float weights, and credits."""

import logging
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import onnx
from nncf.quantization.advanced_parameters import AdvancedQuantizationParameters, OverflowFix
from safetensors.torch import save
from torch import nn

from skyaid.models.folders import read_models
from skyaid.models.importing.writing import write_weights
from skyaid.models.manifest import Credit
from skyaid_training.fit import FLOAT_WEIGHTS
from skyaid_training.recipe import DetectorRecipe, PoseRecipe

CALIBRATION_IMAGES = 200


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
    (folder / FLOAT_WEIGHTS).write_bytes(save(weights))
    credits = [Credit(name=source.name, credit=source.credit, terms=source.terms) for source in recipe.sources]
    if recipe.start_from:
        inherited = getattr(read_models(recipe.start_from), recipe.role).manifest.trained_on
        credits += [credit for credit in inherited if credit not in credits]
    elif recipe.pretrained:
        credits.append(
            Credit(name=f"timm/{recipe.backbone}", credit="timm, on ImageNet", terms="as its model card says")
        )
    precision = "fp32" if calibration is None else "int8"
    return {"name": recipe.name, "sha256": sha256, "precision": precision, "trained_on": credits, "terms": recipe.terms}
