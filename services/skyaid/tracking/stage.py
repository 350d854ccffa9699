"""Follows one stream. All that it remembers is in `TrackingState`."""

from dataclasses import dataclass, field, replace

import numpy as np

from skyaid.observation import Landmarks, Observation
from skyaid.tracking.botsort import NO_TRACK, Thresholds, Tracks, update
from skyaid.tracking.motion import camera_motion
from skyaid.tracking.reidentification import Departure, reidentify

SPARSE_S = 0.25
EDGE_PX = 3


@dataclass(frozen=True)
class TrackingState:
    tracks: Tracks = field(default_factory=Tracks)
    landmarks: Landmarks | None = None
    t_s: float = 0.0
    departed: dict[int, Departure] = field(default_factory=dict)

    @property
    def open_ids(self) -> set[int]:
        """Those that a later box may still get."""
        return {*self.tracks.ids.tolist(), *self.departed}


@dataclass(frozen=True)
class Tracked:
    rows: np.ndarray  # which of the observation's boxes are reported
    ids: np.ndarray


class TrackingStage:
    def __init__(self, thresholds: Thresholds, remember_s: float = 0, sparse_start: float | None = None) -> None:
        """`sparse_start` replaces the start score where a faint person gets few chances: in photos and sparse video."""
        self._sparse_start = sparse_start
        self._thresholds, self._remember_s = thresholds, remember_s

    def __call__(self, state: TrackingState, seen: Observation) -> tuple[TrackingState, Tracked]:
        motion = None
        if state.landmarks is not None and len(state.tracks.ids):
            motion = camera_motion(state.landmarks, seen.landmarks)
            if state.landmarks.frame_wh != seen.landmarks.frame_wh:  # tracks keep their place in the picture
                motion = np.diag([*np.divide(seen.landmarks.frame_wh, state.landmarks.frame_wh), 1])
        dt_s = seen.frame.t_s - state.t_s
        thresholds, xyxy = self._thresholds, seen.people.xyxy
        if self._sparse_start and (state.landmarks is None or dt_s >= SPARSE_S):
            # A sliver at the edge is left to another frame, which shows it whole.
            room_px = np.hstack([xyxy[:, :2], (seen.frame.width, seen.frame.height) - xyxy[:, 2:]]).min(axis=1)
            thresholds = replace(thresholds, start=np.where(room_px > EDGE_PX, self._sparse_start, thresholds.start))
        tracks, ids = update(state.tracks, seen.people, seen.appearance, dt_s, motion, thresholds)
        departed = state.departed
        if self._remember_s:
            departed, tracks, ids = reidentify(departed, state.tracks, tracks, ids, seen.frame.t_s, self._remember_s)

        rows = np.flatnonzero(ids != NO_TRACK)
        return TrackingState(tracks, seen.landmarks, seen.frame.t_s, departed), Tracked(rows, ids[rows])
