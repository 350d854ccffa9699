"""What the transformer is compared with. Each takes its input, [N, STEPS, F], and gives six logits."""

import torch
from torch import Tensor, nn

from skyaid_training.awareness.recordings import STEPS
from skyaid_training.awareness.transformer import DROPOUT, FRAME_WIDTH

SLOW_STRIDE = 4


def logistic(features: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(STEPS * features, 6))


class TemporalConvolution(nn.Module):
    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.embed, self.body = _block(features, FRAME_WIDTH, 1), _block(FRAME_WIDTH, width, 3)
        self.deeper, self.head = _block(width, width, 3), nn.Linear(STEPS * width, 6)

    def forward(self, x: Tensor) -> Tensor:
        x = self.body(self.embed(x.transpose(1, 2)))
        return self.head((x + self.deeper(x)).flatten(1))


class SlowFast(nn.Module):
    """A wide pathway over every fourth frame, fed by a narrow one over all of them (Feichtenhofer et al., 2019)."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        narrow, slow_steps = width // 2, len(range(0, STEPS, SLOW_STRIDE))
        self.fast = nn.Sequential(_block(features, narrow, 3), _block(narrow, narrow, 3))
        self.lateral = nn.Conv1d(narrow, width, 5, SLOW_STRIDE, padding=2)
        self.embed, self.slow = _block(features, FRAME_WIDTH, 1), _block(FRAME_WIDTH + width, 2 * width, 3)
        self.head = nn.Linear(slow_steps * 2 * width + STEPS * narrow, 6)

    def forward(self, x: Tensor) -> Tensor:
        x = x.flip(1).transpose(1, 2)  # newest first, so that the slow pathway sees the present
        fast = self.fast(x)
        slow = self.slow(torch.cat([self.embed(x[..., ::SLOW_STRIDE]), self.lateral(fast)], dim=1))
        return self.head(torch.cat([slow.flatten(1), fast.flatten(1)], dim=1))


def _block(size_in: int, size_out: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv1d(size_in, size_out, kernel, padding="same"), nn.ReLU(), nn.Dropout(DROPOUT))
