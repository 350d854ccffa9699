"""Gives someone who leaves the picture and comes back the id that they had, by their colours."""

from dataclasses import dataclass, replace

import numpy as np

from skyaid.tracking.botsort import Tracks
from skyaid.types import Array

MIN_HITS = 5
MIN_LIKENESS, MARGIN = 0.92, 0.02  # over anyone else who has left
MAX_REMEMBERED = 16


@dataclass(frozen=True)
class Departure:
    t_s: float
    appearance: Array


def reidentify(
    departed: dict[int, Departure], before: Tracks, after: Tracks, ids: np.ndarray, t_s: float, remember_s: float
) -> tuple[dict[int, Departure], Tracks, np.ndarray]:
    """Those who are away after this frame, and its tracks and boxes' ids with those of the returned put back."""
    departed = {track: left for track, left in departed.items() if t_s - left.t_s <= remember_s}
    for row in np.flatnonzero(~np.isin(before.ids, after.ids) & (before.hits >= MIN_HITS)):
        departed[int(before.ids[row])] = Departure(t_s, before.appearance[row])
    for row in np.flatnonzero(after.ids >= before.next_id) if departed else ():
        likeness = {track: float(left.appearance @ after.appearance[row]) for track, left in departed.items()}
        best, second, *_ = *sorted(likeness.values(), reverse=True), 0.0, 0.0
        if best >= max(MIN_LIKENESS, second + MARGIN):
            track, new = max(likeness, key=likeness.__getitem__), after.ids[row]
            after, ids = (
                replace(after, ids=np.where(after.ids == new, track, after.ids)),
                np.where(ids == new, track, ids),
            )
            del departed[track]
    return dict(list(departed.items())[-MAX_REMEMBERED:]), after, ids
