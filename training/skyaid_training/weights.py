"""The weights that a model folder keeps for fine-tuning and for other exports, since its INT8 graph gives none back."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn

FLOAT_WEIGHTS = "weights.safetensors"
LARGE_MATRIX = 100_000  # values; such a one takes a byte for each, and a scale for each row
SCALE = ".scale"


def save_weights(network: nn.Module, folder: Path) -> None:
    weights = dict(network.state_dict())
    for name, parameter in network.named_parameters():
        value = parameter.detach()
        if value.ndim == 2 and value.numel() >= LARGE_MATRIX:
            weights[name + SCALE] = scale = value.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            weights[name] = (value / scale).round().to(torch.int8)
        elif value.ndim > 1:
            weights[name] = value.half()
    (folder / FLOAT_WEIGHTS).write_bytes(save({name: value.contiguous() for name, value in weights.items()}))


def load_weights(network: nn.Module, folder: Path) -> None:
    weights = load_file(folder / FLOAT_WEIGHTS)
    for name in [name for name, value in weights.items() if value.dtype == torch.int8]:
        weights[name] = weights[name] * weights.pop(name + SCALE)
    network.load_state_dict(weights)
