"""A timm backbone under a feature pyramid, shared by the detector and the pose network."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

STRIDES = (8, 16, 32)


def conv_block(c_in: int, c_out: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(c_in, c_out, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(c_out), nn.ReLU(inplace=True))


class FeaturePyramid(nn.Module):
    """uint8 RGB [N, H, W, 3], H and W multiples of 32 -> one [N, width, H/s, W/s] map for each of `STRIDES`."""

    mean: Tensor
    inverse_std: Tensor

    def __init__(self, backbone: str, width: int, pretrained: bool) -> None:
        super().__init__()
        backbone_net: Any = timm.create_model(
            backbone, pretrained=pretrained, features_only=True, out_indices=(1, 2, 3, 4)
        )
        self.backbone = backbone_net
        config = backbone_net.pretrained_cfg
        self.register_buffer("mean", 255 * torch.tensor(config["mean"]).view(1, 3, 1, 1))
        self.register_buffer("inverse_std", 1 / (255 * torch.tensor(config["std"]).view(1, 3, 1, 1)))
        fine, *channels = backbone_net.feature_info.channels()
        # A person of 15 px is two cells at stride 8, so the stride-4 detail is folded into that level.
        self.detail = conv_block(fine, width, stride=2)
        self.lateral = nn.ModuleList(conv_block(c, width, kernel=1) for c in channels)
        self.smooth = nn.ModuleList(conv_block(width, width) for _ in channels)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        c4, c8, c16, c32 = self.backbone((pixels.permute(0, 3, 1, 2).float() - self.mean) * self.inverse_std)
        p32 = self.smooth[2](self.lateral[2](c32))
        p16 = self.smooth[1](self.lateral[1](c16) + functional.interpolate(p32, scale_factor=2.0))
        p8 = self.smooth[0](self.lateral[0](c8) + self.detail(c4) + functional.interpolate(p16, scale_factor=2.0))
        return [p8, p16, p32]
