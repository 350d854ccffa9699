"""A RetinaNet with one square anchor per cell, and one tower for both heads."""

import math
from itertools import cycle

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from skyaid_training.pyramid import STRIDES, FeaturePyramid

CLASSES = 2  # person, drone
ANCHOR_PX = (20.0, 64.0, 150.0)
PRIOR = 0.01


class RetinaNet(nn.Module):
    """uint8 RGB [N, H, W, 3] -> boxes [N, A, 4] as xyxy in pixels, and class logits [N, A, 2]."""

    def __init__(self, backbone: str, width: int, pretrained: bool = False, depth: int = 2) -> None:
        super().__init__()
        self.depth = depth
        self.pyramid = FeaturePyramid(backbone, width, pretrained)
        self.tower = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1, bias=False) for _ in range(depth))
        # The levels share weights but not statistics.
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for _ in range(len(STRIDES) * depth))
        self.heads = nn.ModuleList(_head(width) for _ in STRIDES)

    def untie(self) -> None:
        """Gives each level a copy of the tower with its statistics folded in. Shared weights do not run as INT8."""
        self.tower = nn.ModuleList(map(fuse_conv_bn_eval, cycle(self.tower), self.norms))  # type: ignore[arg-type]
        self.norms = nn.ModuleList(nn.Identity() for _ in self.norms)

    def raw(self, pixels: Tensor) -> list[Tensor]:
        """Per level, [N, 4 + CLASSES, h, w]: the anchor's offsets, then the logits."""
        maps = []
        for level, x in enumerate(self.pyramid(pixels)):
            for layer in range(level * self.depth, (level + 1) * self.depth):
                x = torch.relu(self.norms[layer](self.tower[layer % len(self.tower)](x)))
            maps.append(self.heads[level](x))
        return maps

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        boxes, logits = [], []
        for raw, stride, anchor_px in zip(self.raw(pixels), STRIDES, ANCHOR_PX, strict=True):
            cells = raw.float().flatten(2).transpose(1, 2)
            centre = cell_centres(raw.shape[2], raw.shape[3], stride).to(raw.device) + cells[..., :2] * (anchor_px / 4)
            half = (cells[..., 2:4] / 2).clamp(max=3).exp() * (anchor_px / 2)
            boxes.append(torch.cat([centre - half, centre + half], dim=2))
            logits.append(cells[..., 4:])
        return torch.cat(boxes, dim=1), torch.cat(logits, dim=1)


def cell_centres(rows: int, columns: int, stride: int) -> Tensor:
    """[rows * columns, 2] as xy in pixels, row by row."""
    y, x = torch.meshgrid(torch.arange(rows), torch.arange(columns), indexing="ij")
    return (torch.stack([x, y], dim=2).flatten(0, 1).float() + 0.5) * stride


def _head(width: int) -> nn.Conv2d:
    head = nn.Conv2d(width, 4 + CLASSES, 1)
    nn.init.normal_(head.weight, std=0.01)
    head.bias = nn.Parameter(torch.tensor([0.0] * 4 + [math.log(PRIOR / (1 - PRIOR))] * CLASSES))
    return head
