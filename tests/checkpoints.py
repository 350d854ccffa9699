"""Ultralytics checkpoints of the true architectures, with made-up weights that still respond to the picture."""

import cv2
import numpy as np
import torch
from ultralytics.nn.tasks import DetectionModel, PoseModel

from sample import scenes


def pictures(width, height):
    return np.stack([cv2.resize(frame, (width, height)) for frame in scenes.first_aid(6, (640, 480), fps=0.9)])


def yolo_checkpoint(folder, name):
    torch.manual_seed(0)
    task = "pose" if "pose" in name else "detect"
    network = (
        PoseModel(f"{name}.yaml", nc=1, verbose=False)
        if task == "pose"
        else DetectionModel(f"{name}.yaml", nc=2, verbose=False)
    )
    network.names, network.task = dict(enumerate(["person"] if task == "pose" else ["person", "bicycle"])), task
    # With untrained statistics the signal dies out, and every picture gives the same answer.
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
            module.weight.data.fill_(0.3)
    with torch.no_grad():
        network.train()(
            torch.from_numpy(pictures(*((256, 256) if task == "pose" else (640, 480)))[:3]).permute(0, 3, 1, 2) / 255
        )
    for branch in network.model[-1].cv3:
        branch[-1].bias.data.fill_(-3.0)
        branch[-1].weight.data *= 4
    torch.save({"model": network.eval(), "train_args": {"task": task}}, path := folder / f"{name}.pt")
    return path
