"""Wraps Ultralytics detection and pose weights in skyaid's contracts."""

from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn
from ultralytics import YOLO

from skyaid.errors import ModelError
from skyaid.models.importing.wrapped import Wrapped, class_scores, corners, person_and_drone
from skyaid.models.manifest import InputSizes, PoseManifest

CROP_PX = 256


class Head(nn.Module):
    """The network's candidates before suppression, as [N, A, channels]."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        head = network.model[-1]
        if getattr(head, "end2end", False):
            head.end2end = False
        head.export, head.dynamic, head.format = True, True, "onnx"
        self.network = network.float().eval().fuse(verbose=False).requires_grad_(False)

    def candidates(self, pixels: Tensor) -> Tensor:
        return self.network(pixels.permute(0, 3, 1, 2).float() / 255).transpose(1, 2)


class Detector(Head):
    classes: tuple[list[int], list[int]]

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        found = self.candidates(pixels)
        return corners(found[..., :4]), class_scores(found[..., 4:], self.classes)


class Pose(Head):
    """Of the people in the crop, the one whom it was cut for: in its middle, and filling most of it."""

    def forward(self, pixels: Tensor) -> Tensor:
        found = self.candidates(pixels)
        box = found[..., :4] / CROP_PX
        misfit = (box[..., :2] - 0.5).square().sum(dim=2) + (box[..., 2:].amax(dim=2) - 0.8).square() / 4
        best = (found[..., 4] * torch.exp(-misfit / 0.02)).argmax(dim=1)
        joints = found[..., 5:].gather(1, best[:, None, None].expand(-1, 1, 51)).reshape(-1, 17, 3)
        return joints / torch.tensor([CROP_PX, CROP_PX, 1.0])


def local_weights(source: str) -> Path:
    """A file, or `owner/repository/file.pt` on the hub. Ultralytics would fetch a bare name from elsewhere."""
    if Path(source).is_file():
        return Path(source)
    if source.count("/") != 2 or source.startswith(("/", ".")):
        raise ModelError(f"{source}: no such file. From the hub, name it like Ultralytics/YOLO11/yolo11n.pt.")
    repository, _, file = source.rpartition("/")
    return Path(hf_hub_download(repository, file))


def wrap(source: str) -> Wrapped:
    yolo = YOLO(local_weights(source))
    network: Any = yolo.model
    if yolo.task == "pose" and list(network.model[-1].kpt_shape) == [17, 3] and len(yolo.names) == 1:
        return Wrapped(Pose(network), ("keypoints",), PoseManifest, {"crop_px": CROP_PX}, {}, (CROP_PX, CROP_PX))
    if yolo.task != "detect":
        raise ModelError(
            f"{source}: only detection weights, and pose weights with COCO's 17 keypoints, can be imported."
        )
    detector = Detector(network)
    detector.classes = person_and_drone(source, yolo.names)
    return Wrapped.detector(detector, detector.classes, InputSizes(whole_frame_px=640), 0.1, 0.25, 0.5)
