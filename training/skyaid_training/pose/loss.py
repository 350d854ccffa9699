"""Cross-entropy between each joint's map and a Gaussian at its label."""

import torch
from torch import Tensor
from torch.nn import functional

from skyaid_training.pose.network import MAP_STRIDE

SIGMA_CELLS = 0.9


def pose_loss(outputs: tuple[Tensor, Tensor], labels: list[Tensor]) -> dict[str, Tensor]:
    maps, in_view = outputs
    joints = torch.stack(labels)
    cells = torch.arange(maps.shape[3], device=maps.device) + 0.5
    across, down = (-((cells - joints[..., :2, None] / MAP_STRIDE) / SIGMA_CELLS).square() / 2).softmax(dim=3).unbind(2)
    log_p = maps.flatten(2).log_softmax(dim=2).view_as(maps)
    entropy = -torch.einsum("njyx,njy,njx->nj", log_p, down, across)
    seen = joints[..., 2]
    return {
        "place": (entropy * seen).sum() / seen.sum().clamp(min=1),
        "in_view": 0.5 * functional.binary_cross_entropy_with_logits(in_view, seen),
    }
