"""A top-down keypoint network: a probability map for each joint, and whether the joint is in view."""

from torch import Tensor, nn
from torch.nn import functional

from skyaid.skeleton import JOINTS
from skyaid_training.pyramid import FeaturePyramid, conv_block

MAP_STRIDE = 4


class PoseNet(nn.Module):
    """uint8 RGB [N, S, S, 3] -> map logits [N, 17, S/4, S/4], and in-view logits [N, 17]."""

    def __init__(self, backbone: str, width: int, pretrained: bool = False) -> None:
        super().__init__()
        self.pyramid = FeaturePyramid(backbone, width, pretrained)
        self.context = nn.Sequential(conv_block(width, width), conv_block(width, width))
        self.refine = conv_block(width, width)
        self.maps = nn.Conv2d(width, JOINTS * 4, 1)
        self.in_view = nn.Linear(width, JOINTS)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        p8, p16, p32 = self.pyramid(pixels)
        features = self.refine(p8 + functional.interpolate(self.context(p16), scale_factor=2.0))
        maps = functional.pixel_shuffle(self.maps(features), 2)
        return maps.float(), self.in_view(p32.mean(dim=(2, 3))).float()
