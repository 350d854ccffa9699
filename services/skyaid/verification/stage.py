"""Runs the verifier on crops. It holds no state."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from skyaid.models.runner import Runner
from skyaid.observation import Crop
from skyaid.types import Array
from skyaid.verification.crops import verifier_input

BATCH = 8


@dataclass(frozen=True)
class Opinion:
    logit: float  # that the box is a person's
    embedding: Array  # of unit length, and alike for things that look alike


class VerificationStage:
    def __init__(self, runner: Runner, crop_px: int, threads: int = 1) -> None:
        """`threads` share the batches of a crowded frame."""
        self._runner, self._crop_px = runner, crop_px
        self._pool = ThreadPoolExecutor(threads, "verify") if threads > 1 else None

    def __call__(self, crops: list[Crop]) -> list[Opinion]:
        batches = [crops[start : start + BATCH] for start in range(0, len(crops), BATCH)]
        each = self._pool.map if self._pool and len(batches) > 1 else map
        return [opinion for batch in each(self._verify, batches) for opinion in batch]

    def _verify(self, crops: list[Crop]) -> list[Opinion]:
        outputs = self._runner(np.array([verifier_input(crop, self._crop_px) for crop in crops]))
        return [*map(Opinion, outputs["logit"][:, 0].tolist(), outputs["embedding"], strict=True)]
