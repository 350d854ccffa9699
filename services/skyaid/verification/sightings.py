"""One sighting for each track: the evidence over all its frames, and its best view."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from skyaid.observation import Crop, Observation
from skyaid.types import Array, FrameInfo
from skyaid.verification.scoring import Scoring
from skyaid.verification.stage import Opinion

SUPPORT_SETTLES_S = 2.0
MAX_CREDIT_S = 0.5  # what one more box can add to the time seen, however long the track was lost
MIN_WAIT_S, MAX_WAIT_S = 0.45, 8.0  # between two verified views of a track
CLEARER_BY = 0.1  # a box that the detector scores this far above the verified ones does not wait


@dataclass(frozen=True)
class View:
    frame: FrameInfo
    box: tuple[float, float, float, float]
    score: float
    crop: Crop
    appearance: Array
    embedding: Array | None = None  # None in the journals of format 1


@dataclass(frozen=True)
class Sighting:
    id: int  # the track's
    best: View  # of those that were verified
    first_s: float
    last_s: float
    frames: int = 1
    support: float = 0.0
    verified_s: float = 0.0
    verifier_logit: float = 0.0  # the latest, which stands for the boxes until the next
    clearest: float = 0.0  # the detector's best score for a verified box

    def is_due(self, t_s: float, detector_score: float) -> bool:
        """Whether to verify this box. The wait grows with the track's age, so a long track costs little."""
        wait_s = min(max(self.verified_s - self.first_s, MIN_WAIT_S), MAX_WAIT_S)
        return t_s - self.verified_s >= wait_s or detector_score >= self.clearest + CLEARER_BY

    def extended(self, t_s: float, score: float) -> Sighting:
        """Support moves towards each box's score by the time that it covers, and never falls.

        So a rock that scores 0.3 for a minute stays below a person seen clearly once, a faint box takes nothing away,
        and the rate of analysis does not matter.
        """
        weight = 1 - math.exp(-min(t_s - self.last_s, MAX_CREDIT_S) / SUPPORT_SETTLES_S)
        support = self.support + weight * max(score - self.support, 0)
        return replace(self, last_s=t_s, frames=self.frames + 1, support=support)

    @property
    def score(self) -> float:
        """The best box's score, raised by the support of the others."""
        return self.best.score + (1 - self.best.score) * self.support


def updated(
    sightings: dict[int, Sighting],
    seen: Observation,
    rows: dict[int, int],
    verify: Callable[[list[Crop]], list[Opinion]],
    scoring: Scoring,
) -> dict[int, Sighting]:
    """The sightings after one frame. `rows` gives the observation's box for each track that is in it."""
    t_s, sightings = seen.frame.t_s, dict(sightings)
    detected = {track: float(seen.people.score[row]) for track, row in rows.items()}
    due = [track for track in rows if track not in sightings or sightings[track].is_due(t_s, detected[track])]
    opinions = dict(zip(due, verify([seen.crops[rows[track]] for track in due]), strict=True)) if due else {}
    for track, row in rows.items():
        if (opinion := opinions.get(track)) is None:
            known = sightings[track]
            sightings[track] = known.extended(t_s, scoring.score(detected[track], known.verifier_logit))
            continue
        box, score = tuple(seen.people.xyxy[row].tolist()), scoring.score(detected[track], opinion.logit)
        view = View(seen.frame, box, score, seen.crops[row], seen.appearance[row].copy(), opinion.embedding)
        known = sightings[track].extended(t_s, score) if track in sightings else Sighting(track, view, t_s, t_s)
        sightings[track] = replace(
            known,
            best=view if score > known.best.score else known.best,
            verified_s=t_s,
            verifier_logit=opinion.logit,
            clearest=max(known.clearest, detected[track]),
        )
    return sightings
