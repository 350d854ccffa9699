"""What the exports of the image models share: calibrated INT8, float weights, and credits."""

import logging
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import onnx
from nncf.quantization.advanced_parameters import AdvancedQuantizationParameters, OverflowFix
from torch import nn

from skyaid.models.folders import read_models
from skyaid.models.importing.writing import write_weights
from skyaid.models.manifest import Credit
from skyaid_training.recipe import TrainedOnImages
from skyaid_training.weights import save_weights

CALIBRATION_IMAGES = 200


def to_int8(graph: onnx.ModelProto, calibration: list[np.ndarray]) -> onnx.ModelProto:
    """Quantises up to the last convolutions. Decoding their output stays in float, where pixel positions are exact."""
    convolved = set[str]()
    for node in reversed(graph.graph.node):
        if node.op_type == "Conv" or convolved.intersection(node.output):
            convolved.update(node.input)
    after = [
        node.name for node in graph.graph.node if node.op_type != "Conv" and not convolved.intersection(node.output)
    ]
    return _quantised(graph, calibration, ignored_scope=nncf.IgnoredScope(names=after, validate=False))


def transformer_to_int8(graph: onnx.ModelProto, calibration: list[np.ndarray]) -> onnx.ModelProto:
    """Quantises the matrix products, but for the heads'."""
    heads = [node.name for node in graph.graph.node if node.op_type in ("Gemm", "MatMul")][-2:]
    scope = nncf.IgnoredScope(names=heads)
    return _quantised(graph, calibration, ignored_scope=scope, model_type=nncf.ModelType.TRANSFORMER)


def _quantised(graph: onnx.ModelProto, calibration: list[np.ndarray], **options: Any) -> onnx.ModelProto:
    nncf.set_log_level(logging.WARNING)
    return nncf.quantize(
        graph,
        nncf.Dataset([{graph.graph.input[0].name: pixels[None]} for pixels in calibration]),
        preset=nncf.QuantizationPreset.MIXED,
        subset_size=len(calibration),
        # Seven-bit weights: on a processor without VNNI, eight overflow, and the answers would differ by laptop.
        advanced_parameters=AdvancedQuantizationParameters(overflow_fix=OverflowFix.ENABLE),
        **options,
    )


def image_model(
    recipe: TrainedOnImages, network: nn.Module, graph: onnx.ModelProto, int8: bool, folder: Path
) -> dict[str, Any]:
    """Writes the weights, and returns what every image model's manifest says."""
    sha256 = write_weights(graph, folder)
    save_weights(network, folder)
    credits = [Credit(name=source.name, credit=source.credit, terms=source.terms) for source in recipe.sources]
    if recipe.start_from:
        inherited = getattr(read_models(recipe.start_from), recipe.role).manifest.trained_on
        credits += [credit for credit in inherited if credit not in credits]
    elif recipe.pretrained:
        authors = "Its authors, by way of timm"
        credits.append(Credit(name=f"timm/{recipe.backbone}", credit=authors, terms="as its model card says"))
    precision = "int8" if int8 else "fp32"
    return {"name": recipe.name, "sha256": sha256, "precision": precision, "trained_on": credits, "terms": recipe.terms}
