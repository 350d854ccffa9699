"""Follows one stream. All that it remembers is in `TrackingState`."""

from dataclasses import dataclass, field, replace

import numpy as np

from skyaid.detection.landmarks import Landmarks
from skyaid.detection.stage import Observation
from skyaid.tracking.botsort import NO_TRACK, Thresholds, Tracks, update
from skyaid.tracking.motion import camera_motion
from skyaid.tracking.returns import Departure, welcome_back
from skyaid.tracking.sightings import Sighting, View

SPARSE_S = 0.25
EDGE_PX = 3


@dataclass(frozen=True)
class TrackingState:
    tracks: Tracks = field(default_factory=Tracks)
    sightings: dict[int, Sighting] = field(default_factory=dict)  # of the live tracks, and of the departed
    landmarks: Landmarks | None = None
    t_s: float = 0.0
    departed: dict[int, Departure] = field(default_factory=dict)


@dataclass(frozen=True)
class Tracked:
    rows: np.ndarray  # which of the observation's boxes are reported
    ids: np.ndarray
    finished: list[Sighting]


class TrackingStage:
    def __init__(self, thresholds: Thresholds, remember_s: float = 0, sparse_start: float | None = None) -> None:
        """`sparse_start` replaces the start score where frames are far apart, and a faint person gets few chances."""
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
        if self._sparse_start and dt_s >= SPARSE_S:  # but not for a sliver at the edge, which another frame shows whole
            room_px = np.hstack([xyxy[:, :2], (seen.frame.width, seen.frame.height) - xyxy[:, 2:]]).min(axis=1)
            thresholds = replace(thresholds, start=np.where(room_px > EDGE_PX, self._sparse_start, thresholds.start))
        tracks, ids = update(state.tracks, seen.people, seen.appearance, dt_s, motion, thresholds)
        departed = state.departed
        if self._remember_s:
            departed, tracks, ids = welcome_back(departed, state.tracks, tracks, ids, seen.frame.t_s, self._remember_s)

        rows, sightings = np.flatnonzero(ids != NO_TRACK), dict(state.sightings)
        for row, track in zip(rows.tolist(), ids[rows].tolist(), strict=True):
            box, score = tuple(seen.people.xyxy[row].tolist()), float(seen.people.score[row])
            view = View(seen.frame, box, score, seen.crops[row], seen.appearance[row].copy())
            sightings[track] = sightings[track].extended(view) if track in sightings else Sighting.start(track, view)
        finished = [sightings.pop(track) for track in sorted(sightings.keys() - {*tracks.ids.tolist(), *departed})]
        state = TrackingState(tracks, sightings, seen.landmarks, seen.frame.t_s, departed)
        return state, Tracked(rows, ids[rows], finished)
