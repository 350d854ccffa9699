"""One sighting for each track: the evidence over all its frames, and its best view."""

import math
from dataclasses import dataclass, replace
from typing import Self

from skyaid.detection.looks import Crop
from skyaid.types import Array, FrameInfo

SUPPORT_SETTLES_S = 2.0
MAX_CREDIT_S = 0.5  # what one more box can add to the time seen, however long the track was lost


@dataclass(frozen=True)
class View:
    frame: FrameInfo
    box: tuple[float, float, float, float]
    score: float
    crop: Crop
    appearance: Array


@dataclass(frozen=True)
class Sighting:
    id: int  # the track's
    best: View
    first_s: float
    last_s: float
    frames: int = 1
    support: float = 0.0

    @classmethod
    def start(cls, track: int, view: View) -> Self:
        return cls(track, view, view.frame.t_s, view.frame.t_s)

    def extended(self, view: View) -> Self:
        """Support moves towards each box's score by the time that it covers, and never falls.

        So a rock that scores 0.3 for a minute stays below a person seen clearly once, a faint box takes nothing away,
        and the rate of analysis does not matter.
        """
        weight = 1 - math.exp(-min(view.frame.t_s - self.last_s, MAX_CREDIT_S) / SUPPORT_SETTLES_S)
        return replace(
            self,
            best=view if view.score > self.best.score else self.best,
            last_s=view.frame.t_s,
            frames=self.frames + 1,
            support=self.support + weight * max(view.score - self.support, 0),
        )

    @property
    def score(self) -> float:
        """The best box's score, raised by the support of the others."""
        return self.best.score + (1 - self.best.score) * self.support
