"""Wraps a transformers object detector or DPT in skyaid's contracts."""

from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from skyaid.errors import ModelError
from skyaid.models.importing.wrapped import Wrapped, class_scores, corners, person_and_drone
from skyaid.models.manifest import DepthManifest, InputSizes

DEPTH_PX = 266  # a fraction of the usual cost, and enough to rank a few people


class Prepared(nn.Module):
    """The image processor's work, inside the graph."""

    def __init__(self, network: nn.Module, processor: Any, size_hw: tuple[int, int] | None) -> None:
        super().__init__()
        self.network, self.size_hw = network, size_hw
        mean, std = (processor.image_mean, processor.image_std) if processor.do_normalize else (0.0, 1.0)
        self.scale = processor.rescale_factor if processor.do_rescale else 1.0
        self.mean, self.std = (nn.Parameter(torch.tensor(value).reshape(1, -1, 1, 1), False) for value in (mean, std))

    def run(self, pixels: Tensor) -> Any:
        x = pixels.permute(0, 3, 1, 2).float()
        if self.size_hw is not None:
            x = functional.interpolate(x, self.size_hw, mode="bilinear")
        return self.network(pixel_values=(x * self.scale - self.mean) / self.std)


class Detector(Prepared):
    classes: tuple[list[int], list[int]]
    has_background: bool

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.run(pixels)
        x, y = outputs.pred_boxes[..., 0::2] * pixels.shape[2], outputs.pred_boxes[..., 1::2] * pixels.shape[1]
        scores = outputs.logits.softmax(dim=2) if self.has_background else outputs.logits.sigmoid()
        return corners(torch.stack([x, y], dim=3).flatten(2)), class_scores(scores, self.classes)


class Depth(Prepared):
    is_metric: bool

    def forward(self, pixels: Tensor) -> Tensor:
        predicted = self.run(pixels).predicted_depth
        return 1 / predicted.clamp(min=1e-3) if self.is_metric else predicted


def wrap(source: str) -> Wrapped:
    """A hub name or a folder. No code from it is run."""
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    processor = transformers.AutoImageProcessor.from_pretrained(source, trust_remote_code=False)
    size = {key: value for key, value in dict(processor.size).items() if value}
    fixed_hw = (size["height"], size["width"]) if "height" in size else None
    options: dict[str, Any] = {"trust_remote_code": False, "attn_implementation": "eager", "dtype": torch.float32}

    if type(config) in transformers.MODEL_FOR_DEPTH_ESTIMATION_MAPPING:
        network = transformers.AutoModelForDepthEstimation.from_pretrained(source, **options)
        multiple = getattr(processor, "ensure_multiple_of", 1)
        if getattr(processor, "keep_aspect_ratio", False) and multiple > 1:  # it takes any size
            fixed_hw = (DEPTH_PX // multiple * multiple,) * 2
        depth = Depth(network, processor, fixed_hw)
        depth.is_metric = getattr(config, "depth_estimation_type", "") == "metric"
        return Wrapped(
            depth, ("disparity",), DepthManifest, {}, {1: torch.export.Dim.DYNAMIC, 2: torch.export.Dim.DYNAMIC}
        )
    if type(config) not in transformers.MODEL_FOR_OBJECT_DETECTION_MAPPING:
        raise ModelError(f"{source}: a {config.model_type} model is neither an object detector nor a depth model.")

    network = transformers.AutoModelForObjectDetection.from_pretrained(source, **options).eval()
    detector = Detector(network, processor, fixed_hw)
    detector.classes = person_and_drone(source, config.id2label)
    with torch.no_grad():
        logits = detector.run(torch.zeros(1, 256, 256, 3, dtype=torch.uint8)).logits
    detector.has_background = logits.shape[2] > config.num_labels
    side_px = max(fixed_hw or (size.get("shortest_edge", 600) * 4 // 3, size.get("max_height", 0)))
    view = InputSizes(whole_frame_px=side_px, max_tile_pixels=max(side_px, 640) ** 2)
    thresholds = (0.3, 0.5, 0.8) if detector.has_background else (0.15, 0.3, 0.5)
    return Wrapped.detector(detector, detector.classes, view, *thresholds)
