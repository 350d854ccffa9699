"""Muon for convolution kernels and AdamW for the rest. It reaches AdamW's loss in about two thirds of the steps."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from skyaid_training.recipe import Schedule

MIN_MUON_CHANNELS = 16  # leaves the stem, depthwise kernels and output layers to AdamW
MOMENTUM = 0.95
NEWTON_SCHULZ_STEPS, NEWTON_SCHULZ = 5, (3.4445, -4.775, 2.0315)
ADAMW_RMS = 0.2  # the usual size of AdamW's updates, which Muon's are given so that one rate suits both

Groups = defaultdict[tuple[float, float], list[Tensor]]  # by rate and weight decay


class Optimiser:
    def __init__(self, model: nn.Module, schedule: Schedule, half: bool) -> None:
        kernels, others = Groups(list), Groups(list)
        for name, parameter in model.named_parameters():
            rate = schedule.backbone_rate if "backbone" in name.split(".") else schedule.rate
            groups = kernels if parameter.ndim == 4 and min(parameter.shape[:2]) >= MIN_MUON_CHANNELS else others
            groups[rate, schedule.weight_decay * (parameter.ndim > 1)].append(parameter)
        muon = [Muon(_listed(kernels), {"dtype": torch.bfloat16 if half else torch.float32})] if kernels else []
        self._parts = [*muon, torch.optim.AdamW(_listed(others), betas=(0.9, 0.99), fused=True)]

    def step(self, rate_share: float) -> None:
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = group["peak_lr"] * rate_share
            part.step()

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def load_state_dict(self, saved: list[dict[str, Any]]) -> None:
        for part, state in zip(self._parts, saved, strict=True):
            part.load_state_dict(state)


class Muon(torch.optim.Optimizer):
    """Jordan et al., 2024. Torch's own works in bfloat16 even on processors where that is many times slower."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for kernel in (one for one in group["params"] if one.grad is not None):
                if not (state := self.state[kernel]):
                    state["momentum"] = torch.zeros_like(kernel)
                update = kernel.grad.lerp(state["momentum"].lerp_(kernel.grad, 1 - MOMENTUM), MOMENTUM)
                update = _orthogonal(update.flatten(1).to(self.defaults["dtype"]))
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(update.reshape_as(kernel), alpha=group["lr"] * ADAMW_RMS * max(update.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """With its singular values brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    (a, b, c), matrix = NEWTON_SCHULZ, matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


def _listed(groups: Groups) -> list[dict[str, Any]]:
    return [
        {"params": params, "lr": rate, "peak_lr": rate, "weight_decay": decay}
        for (rate, decay), params in groups.items()
    ]
