"""BoT-SORT (Aharon, Orfaig and Bobrovsky, 2022) over plain arrays, for small people at a few frames a second.

It keeps the method's Kalman filter, camera-motion compensation, appearance cue, and second pass for weak boxes. It
matches by distance and not by overlap alone, since a small walker's boxes half a second apart do not touch; and a
track starts at once, since a person may be in view for a single frame.
"""

from dataclasses import dataclass, field

import numpy as np

from skyaid.boxes import centres, iou, nested, sizes
from skyaid.observation import APPEARANCE_SIZE
from skyaid.tracking.duplicates import OWN_SCORE, duplicate_groups
from skyaid.tracking.kalman import Filters
from skyaid.types import Array, Detections

NO_TRACK = -1
MAX_UNSEEN_S = 3.0
MAX_UNSEEN_ONCE_S = 1.1  # for a track of one box, whose speed is unknown
MAX_FAINT_S = 1.0  # weak boxes carry a track only this long after a sure one, or they would keep clutter for ever
GATE_CHI2 = 13.8  # 99.9% in two dimensions
WEAK_GATE_CHI2 = 6.0  # 95%: a box too weak to be a sighting must be close to where it was expected
MAX_REACH = 4.5  # body lengths
SIZE_SIGMA = 0.25  # of the logarithm
MAX_SIZE_RATIO = 2.3
MIN_LIKENESS = 0.6
APPEARANCE_WEIGHT = 40.0
APPEARANCE_SETTLES_S = 1.0
OVERLAP_WEIGHT = 3.0
MAX_COST = 22.0
SHADOW_SHARE, SHADOW_AREA_RATIO = 0.7, 5.0


@dataclass(frozen=True)
class Thresholds:
    start: float | np.ndarray  # from here up, a box that no track takes starts one; or a score for each box
    sure: float  # from here up, a box is matched first


@dataclass(frozen=True)
class Tracks:
    """A row for each live track."""

    ids: Array = field(default_factory=lambda: np.zeros(0, int))
    filters: Filters = field(default_factory=lambda: Filters.start(np.zeros((0, 4))))
    appearance: Array = field(default_factory=lambda: np.zeros((0, APPEARANCE_SIZE), np.float32))
    unseen_s: Array = field(default_factory=lambda: np.zeros(0))
    faint_s: Array = field(default_factory=lambda: np.zeros(0))  # since its last sure box
    hits: Array = field(default_factory=lambda: np.zeros(0, int))
    next_id: int = 1


def update(
    tracks: Tracks,
    people: Detections,
    appearance: np.ndarray,
    dt_s: float,
    motion: np.ndarray | None,
    thresholds: Thresholds,
) -> tuple[Tracks, np.ndarray]:
    """The tracks after one frame, and each box's track id; NO_TRACK for a weak box that continues none, and
    for a spare reading of someone who has their box."""
    filters, unseen_s = tracks.filters.predict(dt_s, motion), tracks.unseen_s + dt_s
    faint_s, group = tracks.faint_s + dt_s, duplicate_groups(people)
    score = people.score[group]  # the readings of one person compete as equals, and the track picks among them
    cost = _costs(filters, tracks.appearance, people, appearance, score < thresholds.start)
    if dt_s > MAX_UNSEEN_S:  # after a gap, whoever stands in the same place may be someone else
        cost[:] = np.inf
    row_of = np.full(len(people), NO_TRACK)
    free = np.ones(len(tracks.ids), bool)
    sure, reported = score >= np.maximum(thresholds.sure, thresholds.start), score >= thresholds.start
    everyone = np.ones_like(free)
    for rows, columns in ((everyone, sure), (everyone, reported & ~sure), (tracks.faint_s < MAX_FAINT_S, ~reported)):
        matched_rows, matched_columns = _assign(cost, np.flatnonzero(rows & free), np.flatnonzero(columns))
        row_of[matched_columns], free[matched_rows] = matched_rows, False

    # The readings of one person go to one track, the longest. Another, such as their shadow's, must wait.
    longest_first = np.argsort(-np.append(tracks.hits, 0)[row_of], kind="stable")
    spare = row_of != NO_TRACK
    spare[longest_first[np.unique(group[longest_first], return_index=True)[1]]] = False
    free[row_of[spare]], row_of[spare] = True, NO_TRACK

    hit = row_of != NO_TRACK
    new = reported & (group == np.arange(len(people))) & ~np.isin(group, group[hit])
    new[new] = (people.score[new] > OWN_SCORE) | ~_shadows(people.xyxy[new], people.xyxy[hit])
    rows = row_of[hit]
    waiting = free & (unseen_s <= np.where(tracks.hits > 1, MAX_UNSEEN_S, MAX_UNSEEN_ONCE_S))
    ids = np.full(len(people), NO_TRACK)
    ids[hit], ids[new] = tracks.ids[rows], tracks.next_id + np.arange(new.sum())
    settle = (1 - np.exp(-unseen_s[rows] / APPEARANCE_SETTLES_S)).astype(np.float32)[:, None]
    blended = tracks.appearance[rows] * (1 - settle) + appearance[hit] * settle
    return Tracks(
        ids=np.concatenate([ids[hit], ids[new], tracks.ids[waiting]]),
        filters=filters[rows].correct(people.xyxy[hit], unseen_s[rows])
        + Filters.start(people.xyxy[new])
        + filters[waiting],
        appearance=np.vstack(
            [blended / np.linalg.norm(blended, axis=1, keepdims=True), appearance[new], tracks.appearance[waiting]]
        ),
        unseen_s=np.concatenate([np.zeros(hit.sum() + new.sum()), unseen_s[waiting]]),
        faint_s=np.concatenate([faint_s[rows] * ~sure[hit], np.where(sure[new], 0, MAX_FAINT_S), faint_s[waiting]]),
        hits=np.concatenate([tracks.hits[rows] + 1, np.ones(new.sum(), int), tracks.hits[waiting]]),
        next_id=tracks.next_id + int(new.sum()),
    ), ids


def _costs(
    filters: Filters, known: np.ndarray, people: Detections, appearance: np.ndarray, weak: np.ndarray
) -> np.ndarray:
    """[tracks, boxes]: about twice the negative log-likelihood of each pairing, and infinite where it is ruled out."""
    size_px, variance = filters.wh.max(axis=1)[:, None], filters.variance_px2[:, None]
    distance_sq = np.square(filters.xy[:, None] - centres(people.xyxy)).sum(axis=2)
    chi2, log_ratio = distance_sq / variance, np.log(sizes(people.xyxy) / size_px)
    likeness = known @ appearance.T
    cost = (
        chi2
        + 2 * np.log(variance / (0.1 * size_px) ** 2)  # a track that could be anywhere has less claim to any one box
        + (log_ratio / SIZE_SIGMA) ** 2
        + APPEARANCE_WEIGHT * (1 - likeness)
        - OVERLAP_WEIGHT * iou(filters.xyxy[:, None], people.xyxy)
    )
    near = (chi2 <= np.where(weak, WEAK_GATE_CHI2, GATE_CHI2)) & (distance_sq <= (MAX_REACH * size_px) ** 2)
    alike = (np.abs(log_ratio) <= np.log(MAX_SIZE_RATIO)) & (likeness >= MIN_LIKENESS)
    return np.where(near & alike, cost, np.inf)


def _shadows(xyxy: np.ndarray, followed_xyxy: np.ndarray) -> np.ndarray:
    """Which boxes mostly coincide with someone who is being followed. A faint person there gets a track once apart."""
    pairs = nested(xyxy[:, None], followed_xyxy, SHADOW_SHARE, SHADOW_AREA_RATIO, SHADOW_AREA_RATIO)
    return np.asarray(pairs.any(axis=1))


def _assign(cost: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not (len(rows) and len(columns)):
        return rows[:0], columns[:0]
    from scipy.optimize import linear_sum_assignment  # slow to import, and photos never need it

    part = np.minimum(cost[np.ix_(rows, columns)], MAX_COST)
    picked_rows, picked_columns = linear_sum_assignment(part)
    good = part[picked_rows, picked_columns] < MAX_COST
    return rows[picked_rows[good]], columns[picked_columns[good]]
