"""Joins the sightings of one person in overlapping photos and repeated passes. In doubt, both stay."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, product

import numpy as np

from skyaid.geo.fix import METRES_PER_DEGREE
from skyaid.results.records import OtherView, SightingRecord

MAX_APART_M, MAX_APART_RADII = 8.0, 0.6
SAME_LIKENESS, RIVAL_LIKENESS = 0.9, 0.8
MAX_DOUBT_M = 30.0
MAX_RIVALS = 256  # the best groups near one place, with which a sighting is compared; it bounds the work
NEIGHBOURS = np.array([*product((-1, 0, 1), repeat=3)])


class _Group:
    """One person's sightings, no two of which were in view together."""

    def __init__(self, lead: SightingRecord) -> None:
        self.others: list[SightingRecord] = []
        self._spans_s = {lead.source: [(lead.first_s, lead.last_s)]}

    def admits(self, one: SightingRecord) -> bool:
        spans_s = self._spans_s.get(one.source, [])
        at = bisect_left(spans_s, (one.first_s,))
        return not any(
            first_s <= one.last_s and one.first_s <= last_s for first_s, last_s in spans_s[max(at - 1, 0) : at + 1]
        )

    def add(self, one: SightingRecord) -> None:
        self.others.append(one)
        insort(self._spans_s.setdefault(one.source, []), (one.first_s, one.last_s))


def merged(sightings: list[SightingRecord], appearance: dict[int, np.ndarray]) -> list[SightingRecord]:
    """Best first, in and out. The best of each person's stays, and lists the others under `also`."""
    placed = [(one, one.position) for one in sightings if one.position and one.position.method != "aircraft"]
    if len(placed) < 2:
        return sightings
    lat, lon = np.radians([(position.lat, position.lon) for _, position in placed]).T
    unit = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    xyz_m, error_m = unit * np.degrees(METRES_PER_DEGREE), np.array([position.error_m for _, position in placed])
    looks, records = np.array([appearance[one.id] for one, _ in placed]), [one for one, _ in placed]

    # Two who look alike and were in view together could be swapped in any other view.
    mistakable, doubt_m = np.zeros(len(records), bool), error_m.clip(max=MAX_DOUBT_M)
    for row, others in _in_view_together(records):
        alike, apart_m = (
            looks[others] @ looks[row] >= RIVAL_LIKENESS,
            np.linalg.norm(xyz_m[others] - xyz_m[row], axis=1),
        )
        mistakable[row] |= (alike & (apart_m <= doubt_m[row])).any()
        mistakable[others] |= alike & (apart_m <= doubt_m[others])

    groups, leads_near, cells = (
        dict[int, _Group](),
        defaultdict[bytes, list[int]](list),
        (xyz_m // MAX_APART_M).astype(int),
    )
    for row in np.flatnonzero(~mistakable).tolist():
        leads = np.array(leads_near[cells[row].tobytes()], int)
        reach_m = np.minimum(MAX_APART_RADII * np.minimum(error_m[leads], error_m[row]), MAX_APART_M)
        same = (np.linalg.norm(xyz_m[leads] - xyz_m[row], axis=1) <= reach_m) & (
            looks[leads] @ looks[row] >= SAME_LIKENESS
        )
        if group := next((groups[lead] for lead in leads[same] if groups[lead].admits(records[row])), None):
            group.add(records[row])
            continue
        groups[row] = _Group(records[row])
        for cell in cells[row] + NEIGHBOURS:
            if len(near := leads_near[cell.tobytes()]) < MAX_RIVALS:
                near.append(row)

    also = {records[row].id: [OtherView(**dict(one)) for one in group.others] for row, group in groups.items()}
    absorbed = {view.id for views in also.values() for view in views}
    kept = (one for one in sightings if one.id not in absorbed)
    return [one.model_copy(update={"also": also[one.id]}) if also.get(one.id) else one for one in kept]


def _in_view_together(records: list[SightingRecord]) -> Iterator[tuple[int, list[int]]]:
    """Each such pair once: a sighting's row, and the rows of those that began while it lasted."""
    in_order = sorted(range(len(records)), key=lambda row: (records[row].source, records[row].first_s))
    for _, in_source in groupby(in_order, key=lambda row: records[row].source):
        rows = list(in_source)
        ends = np.searchsorted([records[row].first_s for row in rows], [records[row].last_s for row in rows], "right")
        yield from (
            (row, rows[at + 1 : end]) for at, (row, end) in enumerate(zip(rows, ends, strict=True)) if end > at + 1
        )
