"""Checkpoints of the true architectures, with made-up weights that still respond to the picture."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import transformers
from ultralytics.nn.tasks import DetectionModel, PoseModel

from sample import scenes


def pictures(width: int, height: int) -> np.ndarray:
    return np.stack([cv2.resize(frame, (width, height)) for frame in scenes.first_aid(6, (640, 480), fps=0.9)])


def yolo_checkpoint(folder: Path, name: str, for_timing: bool = False) -> Path:
    """For timing, it has COCO's 80 classes and finds four people in any picture, whichever library runs it."""
    torch.manual_seed(0)
    task = "pose" if "pose" in name else "detect"
    names = ["person"] if task == "pose" else ["person", *(f"thing{n}" for n in range(79 if for_timing else 1))]
    network: Any = (PoseModel if task == "pose" else DetectionModel)(f"{name}.yaml", nc=len(names), verbose=False)
    network.names, network.task = dict(enumerate(names)), task
    # With untrained statistics the signal dies out, and every picture gives the same answer.
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
            module.weight.data.fill_(0.3)
    seen = pictures(*((256, 256) if task == "pose" else (640, 480)))[:3]
    with torch.no_grad():
        network.train()(torch.from_numpy(seen).permute(0, 3, 1, 2) / 255)
        for branch in network.model[-1].cv3:
            branch[-1].bias.fill_(-30.0 if for_timing else -3.0)
            branch[-1].weight *= 1e-6 if for_timing else 4
        if for_timing:
            _fire_at_corners(network.model[-1].cv3[0])
    torch.save({"model": network.eval(), "train_args": {"task": task}}, path := folder / f"{name}.pt")
    return path


def _fire_at_corners(branch: Any) -> None:
    """Over a constant map, a 3x3 sum is lowest at the four corners, where it meets the most padding."""
    (_, constant), (summing, mixing), scoring = branch
    for layer, weight, bias in ((constant, 0, 10), (summing, -1, 50), (mixing, 1 / scoring.in_channels, 0)):
        layer.conv.weight.fill_(weight)
        layer.bn.reset_parameters()
        layer.bn.bias.fill_(bias)
    scoring.weight[0], scoring.bias[0] = 1 / scoring.in_channels, -8


def depth_checkpoint(folder: Path, kind: str) -> str:
    torch.manual_seed(0)
    config: Any
    if kind == "dpt":
        config = transformers.DPTConfig(
            hidden_size=64,
            num_hidden_layers=4,
            num_attention_heads=2,
            intermediate_size=128,
            backbone_out_indices=[0, 1, 2, 3],
            fusion_hidden_size=32,
            neck_hidden_sizes=[16, 32, 64, 64],
        )
        processor = transformers.DPTImageProcessor()
    else:
        config = transformers.DepthAnythingConfig()  # V2 Small's architecture
        processor = transformers.DPTImageProcessor(
            size={"height": 518, "width": 518},
            keep_aspect_ratio=True,
            ensure_multiple_of=14,
            image_mean=[0.485, 0.456, 0.406],
            image_std=[0.229, 0.224, 0.225],
        )
    network = transformers.AutoModelForDepthEstimation.from_config(config)
    for module in network.modules():  # the library's own initial weights give a map of zeros
        if isinstance(module, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(module.weight)
    [module for module in network.head.modules() if isinstance(module, torch.nn.Conv2d)][-1].weight.data.abs_()
    network.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)
