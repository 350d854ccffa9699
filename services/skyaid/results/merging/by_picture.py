"""Finds the same object in two photos by matching the ground round it. It needs no telemetry."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from skyaid.boxes import centres, sizes
from skyaid.observation import Landmarks
from skyaid.results.embeddings import unpacked
from skyaid.results.records import SightingRecord
from skyaid.tracking.motion import camera_motion, carried

NEXT_PHOTOS, NEAREST_PHOTOS = 2, 6  # with which one is compared: those taken after it, and those taken nearest
MAX_APART = 0.015  # of the picture's longer side, for relief and the lens's distortion
MIN_LIKENESS, MIN_COLOUR_LIKENESS = 0.55, 0.85  # both hold for 19 in 20 of the true pairs in two flights
MAX_SIZE_RATIO = 2.0


@dataclass(frozen=True)
class Photo:
    landmarks: Landmarks
    place_m: np.ndarray | None  # the aircraft's, from the earth's centre


def pairs_by_picture(
    sightings: list[SightingRecord], appearance: dict[int, np.ndarray], photos: dict[str, Photo]
) -> list[tuple[int, int]]:
    """Ids, most alike first. `photos` are by name, in the order of their taking."""
    found = defaultdict[str, list[SightingRecord]](list)
    for one in sightings:
        if one.embedding:
            found[one.source].append(one)
    names = [name for name in photos if name in found]
    scored: list[tuple[float, int, int]] = []
    for a, b in sorted(_neighbours([photos[name] for name in names])):
        scored += _matches(appearance, *((photos[names[row]].landmarks, found[names[row]]) for row in (a, b)))
    return [(a, b) for _, a, b in sorted(scored, reverse=True)]


def _neighbours(photos: list[Photo]) -> set[tuple[int, int]]:
    pairs = {(a, b) for b in range(len(photos)) for a in range(max(b - NEXT_PHOTOS, 0), b)}
    placed = {row: photo.place_m for row, photo in enumerate(photos) if photo.place_m is not None}
    if len(placed) > NEXT_PHOTOS + 1:
        from scipy.spatial import KDTree  # slow to import

        rows, places_m = np.array([*placed]), np.array([*placed.values()])
        nearest = rows[KDTree(places_m).query(places_m, min(NEAREST_PHOTOS + 1, len(rows)))[1]]
        pairs |= {
            (min(a, b), max(a, b)) for a, near in zip(placed, nearest.tolist(), strict=True) for b in near if a != b
        }
    return pairs


def _matches(
    appearance: dict[int, np.ndarray], *photos: tuple[Landmarks, list[SightingRecord]]
) -> Iterator[tuple[float, int, int]]:
    """Likeness and ids of the sightings that look alike, and are each other's nearest on the ground."""
    (before, first), (after, second) = photos
    a, b = (unpacked([str(one.embedding) for one in some]) for some in (first, second))
    a_xyxy, b_xyxy = (np.array([one.box for one in some]) for some in (first, second))
    likeness = a @ b.T
    a_colours, b_colours = (np.array([appearance[one.id] for one in some]) for some in (first, second))
    alike = (likeness >= MIN_LIKENESS) & (a_colours @ b_colours.T >= MIN_COLOUR_LIKENESS)
    alike &= np.abs(np.log(sizes(a_xyxy)[:, None] / sizes(b_xyxy))) <= np.log(MAX_SIZE_RATIO)
    if not alike.any() or (motion := camera_motion(before, after)) is None:
        return
    apart_px = np.linalg.norm(carried(centres(a_xyxy), motion)[:, None] - centres(b_xyxy), axis=2)
    nearest = (apart_px == apart_px.min(axis=0)) & (apart_px == apart_px.min(axis=1, keepdims=True))
    for row, column in np.argwhere(alike & nearest & (apart_px <= MAX_APART * max(after.frame_wh))):
        yield float(likeness[row, column]), first[row].id, second[column].id
