"""The ground that the analysed frames showed, and where on it a person was too small to find."""

from collections import defaultdict
from typing import Any

import numpy as np
import shapely
from pyproj import Geod

from skyaid.geo.fix import Fix
from skyaid.geo.lens import Lens
from skyaid.geo.projection import PERSON_M, Ground, ground_points

COLUMNS, ROWS = 8, 12
MIN_PERSON_PX = 15
GRID_DEG = 1e-6  # about 10 cm
BATCH = 256
Feature = dict[str, Any]


class Covered:
    def __init__(self, ground: Ground) -> None:
        self._ground, self._shapes = ground, defaultdict[str, list[shapely.Geometry]](list)
        self._flights = defaultdict[str, list[tuple[float, float]]](list)

    def add(self, flight: str, fix: Fix, lens: Lens, size_wh: tuple[int, int], scale: float) -> None:
        """The ground that the narrowest plausible lens saw. `scale` is that of the picture that was searched.

        Without the camera's angles or its focal length, only the aircraft's place is kept.
        """
        self._flights[flight].append((round(fix.lon, 7), round(fix.lat, 7)))
        pixels = np.dstack(np.meshgrid(np.linspace(0, size_wh[0], COLUMNS + 1), np.linspace(0, size_wh[1], ROWS + 1)))
        tangents = lens.tangents(pixels.reshape(-1, 2), size_wh) / lens.plausible_ratio
        if lens.guessed or (points_m := ground_points(tangents, lens, fix, self._ground)) is None:
            return
        grid = points_m.reshape(ROWS + 1, COLUMNS + 1, 2)
        corners_m = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2).reshape(-1, 4, 2)
        corners_m = corners_m[np.isfinite(corners_m).all(axis=(1, 2))]
        cell_m2 = shapely.area(shapely.convex_hull(shapely.multipoints(corners_m)))
        # Ground hidden behind a ridge stretches its cell, and so counts as too small too.
        scale /= lens.plausible_ratio**2  # people are as small as the widest plausible lens would show them
        large = (scale * PERSON_M) ** 2 * np.prod(size_wh) / (COLUMNS * ROWS) >= MIN_PERSON_PX**2 * cell_m2
        lons, lats, _ = Geod(ellps="WGS84").fwd([fix.lon] * 2, [fix.lat] * 2, [90, 0], [100, 100])
        per_m = np.array([(lons[0] - fix.lon) % 360, lats[1] - fix.lat]) / 100
        for kind, cells in (("searched", corners_m[large]), ("too_small", corners_m[~large])):
            places = cells * per_m + np.array([fix.lon, fix.lat])
            self._shapes[kind].append(shapely.union_all(shapely.convex_hull(shapely.multipoints(places))))
            if len(self._shapes[kind]) >= BATCH:
                self._shapes[kind] = [self._joined(kind)]

    def features(self) -> list[Feature]:
        """As GeoJSON, each with its `kind`: searched, too_small or flight."""
        searched, features = self._joined("searched"), []
        too_small = shapely.difference(self._joined("too_small"), searched, grid_size=GRID_DEG)
        for kind, shape in (("searched", searched), ("too_small", too_small)):
            if polygons := [part for part in shapely.get_parts(shape) if part.area > 0]:
                oriented = shapely.orient_polygons(shapely.multipolygons(polygons))
                area_m2 = round(Geod(ellps="WGS84").geometry_area_perimeter(oriented)[0])
                features.append(_feature(oriented, kind=kind, area_m2=area_m2))
        for name, places in self._flights.items():
            line = shapely.linestrings(places if len(places) > 1 else places * 2)
            features.append(_feature(shapely.simplify(line, 5 * GRID_DEG), kind="flight", source=name))
        return features

    def _joined(self, kind: str) -> shapely.Geometry:
        joined = shapely.union_all(self._shapes[kind] or [shapely.Polygon()])
        return shapely.set_precision(shapely.simplify(joined, GRID_DEG), GRID_DEG)


def _feature(shape: shapely.Geometry, **properties: Any) -> Feature:
    return {"type": "Feature", "geometry": shape.__geo_interface__, "properties": properties}
