"""The awareness transformer of Chang, Tian, Adams and Kong (2025), with its binary and ternary heads on one trunk."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from skyaid.awareness.levels import TERNARY_BY_LEVEL, level_of

STEPS = 15
WIDTH, FEED_FORWARD, LAYERS, HEADS, DROPOUT = 16, 32, 2, 2, 0.1


class AwarenessTransformer(nn.Module):
    """A window [N, STEPS, F] -> logits [N, 3] for the three highs, and [N, 3] for the ternary class."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        # Whether someone faces the patient is a product of two features, which one linear layer of 16 cannot keep.
        self.embed = nn.Sequential(nn.Linear(2 * features, 96), nn.ReLU(), nn.Linear(96, WIDTH))
        self.position = nn.Parameter(0.1 * torch.randn(STEPS, WIDTH))
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, FEED_FORWARD, DROPOUT, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, LAYERS, enable_nested_tensor=False)
        self.head = nn.Linear(STEPS * WIDTH, 6)

    def forward(self, window: Tensor) -> tuple[Tensor, Tensor]:
        x = (window - self.mean) / self.spread
        change = x - torch.cat([x[:, :1], x[:, :1], x[:, :-2]], dim=1)
        logits = self.head(self.encoder(self.embed(torch.cat([x, change], dim=2)) + self.position).flatten(1))
        return logits[:, :3], logits[:, 3:]

    def loss(self, window: Tensor, high: Tensor) -> Tensor:
        binary, ternary = self(window)
        classes = torch.from_numpy(TERNARY_BY_LEVEL[level_of(high.numpy())])
        return functional.binary_cross_entropy_with_logits(binary, high.float()) + functional.cross_entropy(
            ternary, classes
        )
