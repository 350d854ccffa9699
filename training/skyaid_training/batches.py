"""Each step's batch. It is seeded by the step, so that a resumed run sees the same."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from skyaid_training.recipe import Schedule

ECHO_STEPS = 40  # between two uses of one example
MAX_LOADERS = 16

Example = Callable[[Generator], tuple[np.ndarray, np.ndarray]]


def loaders() -> int:
    """The processes that draw examples for a GPU. On a CPU, the cores are better spent on the network."""
    if not torch.cuda.is_available():
        return 0
    return min(max((os.cpu_count() or 1) // torch.cuda.device_count() - 1, 0), MAX_LOADERS)


@dataclass(frozen=True)
class Batches(Dataset):
    """One worker's share of each step's batch."""

    example: Example
    schedule: Schedule
    rank: int
    workers: int

    def __getitem__(self, step: int) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """The step's new examples: their pixels, all their labels' rows, and how many rows each has."""
        rng = np.random.default_rng([self.schedule.seed, step, self.rank])
        count = math.ceil(self.schedule.batch / self.schedule.echo / self.workers)
        pixels, labels = zip(*(self.example(rng) for _ in range(count)), strict=True)
        return np.stack(pixels), np.concatenate(labels), [*map(len, labels)]

    def of(self, steps: range, device: torch.device) -> Iterator[tuple[Tensor, list[Tensor]]]:
        """A GPU learns faster than examples are drawn, so each serves `echo` times (Choi et al., 2019)."""
        reach = (self.schedule.echo - 1) * ECHO_STEPS
        drawn, kept = range(steps.start, steps.stop + reach), deque[tuple[Tensor, tuple]](maxlen=reach + 1)
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=drawn,
            num_workers=loaders(),
            pin_memory=device.type == "cuda",
            multiprocessing_context="fork" if loaders() else None,  # so that they share the decoded images
        )
        for pixels, rows, counts in loader:
            kept.appendleft((pixels.to(device, non_blocking=True), rows.to(device, non_blocking=True).split(counts)))
            if len(kept) > reach:
                parts = list(kept)[::ECHO_STEPS]
                yield torch.cat([part[0] for part in parts]), [labels for part in parts for labels in part[1]]
