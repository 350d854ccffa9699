"""Finds the same person in two photos or passes by their position and their colours."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, product

import numpy as np

from skyaid.geo.fix import earth_centred_m
from skyaid.results.merging.groups import Group
from skyaid.results.records import SightingRecord

MAX_APART_M, MAX_APART_RADII = 8.0, 0.6
SAME_LIKENESS, RIVAL_LIKENESS = 0.9, 0.8
MAX_DOUBT_M = 30.0
MAX_RIVALS = 256  # the best groups near one place, with which a sighting is compared; it bounds the work
NEIGHBOURS = np.array([*product((-1, 0, 1), repeat=3)])


def pairs_by_position(sightings: list[SightingRecord], appearance: dict[int, np.ndarray]) -> Iterator[tuple[int, int]]:
    """The ids of each person's best sighting and of another of theirs. `sightings` are best first."""
    placed = [(one, one.position) for one in sightings if one.position and one.position.method != "aircraft"]
    if len(placed) < 2:
        return
    xyz_m = np.array([earth_centred_m(position.lat, position.lon) for _, position in placed])
    error_m = np.array([position.error_m for _, position in placed])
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
        dict[int, Group](),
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
            yield group.members[0].id, records[row].id
            continue
        groups[row] = Group(records[row])
        for cell in cells[row] + NEIGHBOURS:
            if len(near := leads_near[cell.tobytes()]) < MAX_RIVALS:
                near.append(row)


def _in_view_together(records: list[SightingRecord]) -> Iterator[tuple[int, list[int]]]:
    """Each such pair once: a sighting's row, and the rows of those that began while it lasted."""
    in_order = sorted(range(len(records)), key=lambda row: (records[row].source, records[row].first_s))
    for _, in_source in groupby(in_order, key=lambda row: records[row].source):
        rows = list(in_source)
        ends = np.searchsorted([records[row].first_s for row in rows], [records[row].last_s for row in rows], "right")
        yield from (
            (row, rows[at + 1 : end]) for at, (row, end) in enumerate(zip(rows, ends, strict=True)) if end > at + 1
        )
