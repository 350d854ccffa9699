"""Joins the sightings of one person in overlapping photos and repeated passes. In doubt, both stay."""

import numpy as np

from skyaid.geo.fix import METRES_PER_DEGREE
from skyaid.results.records import OtherView, SightingRecord

MAX_APART_M, MAX_APART_RADII = 8.0, 0.6
SAME_LIKENESS, RIVAL_LIKENESS = 0.9, 0.8
MAX_DOUBT_M = 30.0


def merged(sightings: list[SightingRecord], appearance: dict[int, np.ndarray]) -> list[SightingRecord]:
    """Best first, in and out. The best of each person's stays, and lists the others under `also`."""
    placed = [(one, one.position) for one in sightings if one.position and one.position.method != "aircraft"]
    if len(placed) < 2:
        return sightings
    from scipy.spatial import KDTree

    lat, lon = np.radians([(position.lat, position.lon) for _, position in placed]).T
    unit = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    xyz_m, error_m = unit * np.degrees(METRES_PER_DEGREE), np.array([position.error_m for _, position in placed])
    looks, records = np.array([appearance[one.id] for one, _ in placed]), [one for one, _ in placed]
    near = KDTree(xyz_m).query_ball_point(xyz_m, error_m.clip(max=MAX_DOUBT_M), return_sorted=True)
    alike = [[b for b in rows if b != a and looks[a] @ looks[b] >= RIVAL_LIKENESS] for a, rows in enumerate(near)]
    # Two who look alike and were in view together could be swapped in any other view.
    unmistakable = [not any(_together(records[a], records[b]) for b in rows) for a, rows in enumerate(alike)]

    joined, absorbed = {}, set[int]()
    for a, lead in enumerate(records):
        group = [lead]
        for b in alike[a] if unmistakable[a] and lead.id not in absorbed else ():
            close = np.linalg.norm(xyz_m[a] - xyz_m[b]) <= min(MAX_APART_M, MAX_APART_RADII * min(error_m[[a, b]]))
            free = b > a and unmistakable[b] and records[b].id not in absorbed
            if (
                free
                and close
                and looks[a] @ looks[b] >= SAME_LIKENESS
                and not any(_together(records[b], one) for one in group)
            ):
                group.append(records[b])
                absorbed.add(records[b].id)
        joined[lead.id] = lead.model_copy(update={"also": [OtherView(**dict(one)) for one in group[1:]]})
    return [joined.get(one.id, one) for one in sightings if one.id not in absorbed]


def _together(a: SightingRecord, b: SightingRecord) -> bool:
    return a.source == b.source and a.first_s <= b.last_s and b.first_s <= a.last_s
