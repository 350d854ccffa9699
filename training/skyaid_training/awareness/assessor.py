"""A temporal network behind the `awareness/1` contract, with its binary and ternary heads on one trunk."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from skyaid.graph.nodes import NODE_FEATURES, NODES
from skyaid_training.awareness.baselines import SlowFast, TemporalConvolution, logistic
from skyaid_training.awareness.graph import EMBEDDING, mirrored
from skyaid_training.awareness.transformer import Transformer
from skyaid_training.recipe import AwarenessRecipe

NETWORKS: dict[str, Callable[[int, int], nn.Module]] = {
    "transformer": Transformer,
    "logistic": logistic,
    "convolution": TemporalConvolution,
    "slowfast": SlowFast,
}
PARTS = {"box": 6, "pose": NODE_FEATURES - 6, "graph": len(NODES) * EMBEDDING}
FEATURES = sum(PARTS.values())
JITTER = 0.7


def views(scene: Tensor) -> tuple[Tensor, Tensor]:
    """Scene features [N, T, F + 4 G] -> the fused box, pose and graph, as filmed and mirrored."""
    bystander, embedding = scene[..., :NODE_FEATURES], scene[..., NODE_FEATURES:].unflatten(2, (len(NODES), 2, -1))
    return (
        torch.cat([bystander, embedding[:, :, :, 0].flatten(2)], dim=2),
        torch.cat([mirrored(bystander), embedding[:, :, :, 1].flatten(2)], dim=2),
    )


class Assessor(nn.Module):
    mean: Tensor
    gain: Tensor

    def __init__(self, recipe: AwarenessRecipe) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(FEATURES))
        self.register_buffer(
            "gain", torch.tensor([float(p in recipe.parts) for p, n in PARTS.items() for _ in range(n)])
        )
        self.network = NETWORKS[recipe.network](2 * FEATURES, recipe.width)

    def standardise(self, fused: Tensor) -> None:
        self.mean, self.gain = fused.mean(dim=0), self.gain / fused.std(dim=0).clamp(min=0.1)

    def shaken(self, fused: Tensor, size: float) -> Tensor:
        """An offset for the whole window, as another body or pose model would give, and jitter."""
        noise = torch.randn_like(fused[:, :1]) + JITTER * torch.rand(len(fused), 1, 1) * torch.randn_like(fused)
        return fused + size * noise / self.gain.clamp(min=1e-3)

    def logits(self, fused: Tensor) -> Tensor:
        """[N, STEPS, FEATURES] -> three for the highs, then three for the ternary class."""
        x = (fused - self.mean) * self.gain
        change = x - torch.cat([x[:, :1], x[:, :1], x[:, :-2]], dim=1)
        return self.network(torch.cat([x, change], dim=2))

    def forward(self, window: Tensor) -> tuple[Tensor, Tensor]:
        plain, other = views(window)
        logits = (self.logits(plain) + self.logits(other)) / 2
        return logits[:, :3].sigmoid(), logits[:, 3:].softmax(dim=1)
