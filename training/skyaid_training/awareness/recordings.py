"""Assessed frames with their labels, from the simulator or from rated videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from skyaid.awareness.levels import TERNARY_BY_LEVEL, level_of
from skyaid.awareness.stage import MAX_BREAK_S
from skyaid.awareness.window import window_rows

STEPS, RATE_HZ = 15, 5.0
NO_EVENT = -1


@dataclass(frozen=True)
class Recording:
    """One video. Rows are the frames with a patient and a bystander in view."""

    participant: str
    t_s: np.ndarray
    bystander: np.ndarray  # the track
    nodes: np.ndarray  # [T, 4, F]
    high: np.ndarray  # [T, 3] of 0 and 1; NaN where unrated
    event: np.ndarray

    def stretches(self) -> list[slice]:
        """Serving starts afresh at each."""
        breaks = np.flatnonzero((np.diff(self.t_s) > MAX_BREAK_S) | (np.diff(self.bystander) != 0)) + 1
        return [slice(*ends) for ends in pairwise([0, *breaks.tolist(), len(self.t_s)])]


class Frames:
    """Recordings end to end."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.recordings, self.nodes = recordings, np.concatenate([one.nodes for one in recordings])
        self.starts = np.cumsum([0, *(len(one.t_s) for one in recordings)])
        self.windows = np.concatenate(
            [
                start + stretch.start + window_rows(one.t_s[stretch], one.t_s[stretch], STEPS, RATE_HZ)
                for start, one in zip(self.starts[:-1], recordings, strict=True)
                for stretch in one.stretches()
            ]
        )
        high = np.concatenate([one.high for one in recordings])
        self.rated, self.high = np.flatnonzero(np.isfinite(high).all(axis=1)), high == 1

    @property
    def ternary(self) -> np.ndarray:
        return TERNARY_BY_LEVEL[level_of(self.high)]


@dataclass(frozen=True)
class Split:
    """No participant is in two parts, since neighbouring windows overlap."""

    fit: Frames
    tune: Frames  # for early stopping, and for choosing between settings
    check: Frames
