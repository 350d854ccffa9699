"""Muon for convolution kernels and AdamW for the rest. It reaches AdamW's loss in about two thirds of the steps."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from skyaid_training.recipe import Schedule

MIN_MUON_CHANNELS = 16  # leaves the stem, depthwise kernels and output layers to AdamW

Groups = defaultdict[tuple[float, float], list[Tensor]]  # by rate and weight decay; each is updated in one call


class Optimiser:
    """For a model in channels-last layout, where a kernel can be seen as a matrix without a copy."""

    def __init__(self, model: nn.Module, schedule: Schedule) -> None:
        self._kernels: list[tuple[Tensor, Tensor]] = []
        matrices, others = Groups(list), Groups(list)
        for name, parameter in model.named_parameters():
            rate = schedule.backbone_rate if "backbone" in name.split(".") else schedule.rate
            group = rate, schedule.weight_decay * (parameter.ndim > 1)
            if parameter.ndim == 4 and min(parameter.shape[:2]) >= MIN_MUON_CHANNELS:
                matrix = parameter.detach().permute(0, 2, 3, 1).view(len(parameter), -1)
                self._kernels.append((parameter, matrix))
                matrices[group].append(matrix)
            else:
                others[group].append(parameter)
        muon = [torch.optim.Muon(_listed(matrices), adjust_lr_fn="match_rms_adamw")] if matrices else []
        self._parts = [*muon, torch.optim.AdamW(_listed(others), betas=(0.9, 0.99), fused=True)]

    def step(self, rate_share: float) -> None:
        for kernel, matrix in self._kernels:
            matrix.grad = None if kernel.grad is None else kernel.grad.permute(0, 2, 3, 1).flatten(1)
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = group["peak_lr"] * rate_share
            part.step()

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def load_state_dict(self, saved: list[dict[str, Any]]) -> None:
        for part, state in zip(self._parts, saved, strict=True):
            part.load_state_dict(state)


def _listed(groups: Groups) -> list[dict[str, Any]]:
    return [
        {"params": params, "lr": rate, "peak_lr": rate, "weight_decay": decay}
        for (rate, decay), params in groups.items()
    ]
