"""A foreign network behind one of the contracts, ready to be exported."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn

from skyaid.errors import ModelError
from skyaid.models.classes import CLASS_BY_NAME
from skyaid.models.importing.writing import any_size
from skyaid.models.manifest import Common, DetectorManifest, InputSizes

Classes = tuple[list[int], list[int]]


@dataclass(frozen=True)
class Wrapped:
    module: nn.Module
    outputs: tuple[str, ...]
    manifest: type[Common]
    fields: dict[str, Any]
    axes: dict[int, Any]
    example_hw: tuple[int, int] = (256, 320)

    @classmethod
    def detector(
        cls, module: nn.Module, classes: Classes, view: InputSizes, follow: float, start: float, sure: float
    ) -> Self:
        scores = {"follow_score": follow, "min_score": start, "sure_score": sure}
        fields = {"view": view, "finds_drones": bool(classes[1]), **scores}
        return cls(module, ("boxes", "scores"), DetectorManifest, fields, any_size())


def person_and_drone(source: str, names: Mapping[Any, str]) -> Classes:
    """The indices of each among a network's classes."""
    people, drones = (
        [int(i) for i, name in names.items() if CLASS_BY_NAME.get(name.lower()) == ours] for ours in (0, 1)
    )
    if not people:
        raise ModelError(f"{source}: none of its classes is named person.")
    return people, drones


def class_scores(scores: Tensor, classes: Classes) -> Tensor:
    """[N, A, classes] -> [N, A, 2]."""
    return torch.stack([scores[..., ids].amax(dim=2) if ids else 0 * scores[..., 0] for ids in classes], dim=2)


def corners(cxcywh: Tensor) -> Tensor:
    return torch.cat([cxcywh[..., :2] - cxcywh[..., 2:] / 2, cxcywh[..., :2] + cxcywh[..., 2:] / 2], dim=2)
