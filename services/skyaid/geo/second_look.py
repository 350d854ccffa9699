"""Where to fly to see a weak sighting again. It is advice for the pilot, and steers nothing."""

import math
from dataclasses import dataclass

import numpy as np

from skyaid.geo.faults import or_cause
from skyaid.geo.projection import Ground, Position

CLEARANCE_M = 30.0


@dataclass(frozen=True)
class SecondLook:
    """Straight above the sighting, where vegetation beside a person hides least of them."""

    lat: float
    lon: float
    height_m: int | None = None  # in `datum`; only where the terrain is known all round
    datum: str | None = None


def second_look(position: Position, ground: Ground) -> SecondLook | None:
    if position.method == "aircraft":
        return None
    reach_m, terrain = position.error_m + CLEARANCE_M, ground.terrain
    patch = or_cause(lambda: terrain and terrain.patch(position.lat, position.lon, reach_m))
    if terrain and patch and not isinstance(patch, str):
        edges_m = patch.at(reach_m * np.array([[(-1, -1), (-1, 1), (1, -1), (1, 1)]], float))
        if np.isfinite(edges_m).all() and np.isfinite(patch.heights_m).all():
            return SecondLook(position.lat, position.lon, math.ceil(patch.heights_m.max() + CLEARANCE_M), terrain.datum)
    return SecondLook(position.lat, position.lon)
