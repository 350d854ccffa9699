"""The awareness transformer of Chang, Tian, Adams and Kong (2025)."""

import torch
from torch import Tensor, nn

from skyaid_training.awareness.recordings import STEPS

LAYERS, HEADS, DROPOUT = 2, 2, 0.1
FRAME_WIDTH = 96


class Transformer(nn.Module):
    """[N, STEPS, F] -> six logits."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        # Whether someone faces the patient is a product of two features, which one narrow linear layer cannot keep.
        self.embed = nn.Sequential(nn.Linear(features, FRAME_WIDTH), nn.ReLU(), nn.Linear(FRAME_WIDTH, width))
        self.position = nn.Parameter(0.1 * torch.randn(STEPS, width))
        layer = nn.TransformerEncoderLayer(width, HEADS, 2 * width, DROPOUT, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, LAYERS, enable_nested_tensor=False)
        self.head = nn.Linear(STEPS * width, 6)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.encoder(self.embed(x) + self.position).flatten(1))
