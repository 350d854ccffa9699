"""Simulated participants as training data, split by participant since neighbouring windows overlap."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from skyaid.awareness.window import window_at
from skyaid_training.awareness.transformer import STEPS
from skyaid_training.recipe import AwarenessRecipe
from skyaid_training.simulator.camera import film
from skyaid_training.simulator.script import RATE_HZ, play


@dataclass(frozen=True)
class Recordings:
    """Several participants' frames, end to end."""

    nodes: np.ndarray  # [T, 4, F]
    high: np.ndarray  # [T, 3]
    windows: np.ndarray  # [T, STEPS]: the rows that make up the window which ends at each frame


def simulate(recipe: AwarenessRecipe, split: Literal["fit", "tune", "val"]) -> Recordings:
    """A tenth of the participants each, with cameras of their own, are kept for early stopping and for the check."""
    nodes, high, windows, start = [], [], [], 0
    for participant in range(recipe.participants):
        if {0: "val", 1: "tune"}.get(participant % 10, "fit") != split:
            continue
        rng = np.random.default_rng([recipe.seed, participant])
        drill = play(rng)
        rows = np.arange(len(drill.task))
        nodes.append(film(drill, rng))
        high.append(drill.high)
        # At the model's own rate, serving's window picks whole frames; asking it keeps the two the same.
        picked = [window_at(row / RATE_HZ, rows / RATE_HZ, rows[:, None], STEPS, RATE_HZ)[:, 0] for row in rows]
        windows.append(start + np.round(picked).astype(int))
        start += len(rows)
    return Recordings(np.concatenate(nodes), np.concatenate(high), np.concatenate(windows))
