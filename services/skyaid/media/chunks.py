"""Which frames of a video are analysed, and in which chunks. Both depend only on the footage and the interval."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from skyaid.media.timeline import Timeline

MIN_CHUNK_S = 4.0


@dataclass(frozen=True)
class Chunk:
    """Frames `first` up to `stop`, of which `chosen` are analysed."""

    first: int
    stop: int
    seek_ts: int | None  # where decoding starts; None is the start of the file
    chosen: tuple[int, ...]


def choose_frames(t_s: np.ndarray, interval_s: float) -> np.ndarray:
    """The fewest frames that are at most `interval_s` apart where the footage has them, from the first to the last."""
    furthest = np.searchsorted(t_s, t_s + interval_s + 1e-6, side="right") - 1
    chosen = [0]
    while chosen[-1] < len(t_s) - 1:
        chosen.append(max(int(furthest[chosen[-1]]), chosen[-1] + 1))
    return np.array(chosen)


def plan_chunks(timeline: Timeline, interval_s: float) -> list[Chunk]:
    """Chunks start at keyframes, so each decodes alone. Without keyframes or sound timestamps there is one chunk."""
    starts: list[tuple[int, int | None]] = [(0, None)]
    if timeline.pts is not None:
        for number, index in enumerate(timeline.keyframes[1:].tolist()):
            if index < len(timeline.t_s) and timeline.t_s[index] - timeline.t_s[starts[-1][0]] >= MIN_CHUNK_S:
                # From the keyframe before: containers seek loosely, and an open GOP may refer back across its start.
                starts.append((index, int(timeline.seek_ts[number]) if number else None))
    chosen = choose_frames(timeline.t_s, interval_s)
    return [
        Chunk(first, stop, seek_ts, tuple(chosen[slice(*np.searchsorted(chosen, [first, stop]))].tolist()))
        for (first, seek_ts), (stop, _) in pairwise([*starts, (len(timeline.t_s), None)])
    ]
