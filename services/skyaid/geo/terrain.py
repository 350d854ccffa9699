"""A GeoTIFF terrain or surface model, read a patch at a time."""

import warnings
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import rasterio
from pyproj import CRS, Geod, Transformer
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from skyaid.errors import InputError
from skyaid.geo.faults import DamagedTerrainError

MAX_PATCH_CELLS = 1500
SURVEY_CELL_M = 3.0  # coarser models are the global ones, whose heights are above sea level


@dataclass(frozen=True)
class Patch:
    """The heights round one point, in metres of the model's datum. NaN is unknown."""

    heights_m: np.ndarray
    to_cell: np.ndarray  # 2x3, from metres east and north of the point
    cell_m: float

    def at(self, east_north_m: np.ndarray) -> np.ndarray:
        """[A, B, 2] -> [A, B]."""
        cells = (east_north_m @ self.to_cell[:, :2].T + self.to_cell[:, 2]).astype(np.float32)
        return cv2.remap(self.heights_m, cells[..., 0], cells[..., 1], cv2.INTER_LINEAR, borderValue=(np.nan,))


class Terrain:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"{path}: no such file.")
        try:
            # Only this driver: others, such as VRT, open the files and URLs that they name.
            with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
                self._raster = rasterio.open(path.resolve(), driver="GTiff")
        except RasterioError as error:
            raise InputError(f"{path}: not a GeoTIFF terrain model.") from error
        if not self._raster.crs or self._raster.count != 1:
            raise InputError(f"{path}: a terrain model has one band of heights and a coordinate system; this has not.")
        crs = CRS.from_wkt(self._raster.crs.to_wkt())
        self._to_map = Transformer.from_crs("EPSG:4326", crs.to_2d(), always_xy=True)
        self._above_sea_level = crs.is_compound
        self.datum = crs.sub_crs_list[-1].name if crs.is_compound else "the terrain model's own, which it does not name"
        # A model in feet across is in feet up as well, unless it says otherwise.
        unit = (self._raster.units[0] or "").lower()
        by_crs = crs.axis_info[-1].unit_conversion_factor if crs.is_compound or crs.is_projected else 1.0
        self._metres = 1.0 if unit.startswith("m") else 0.3048 if "f" in unit else by_crs
        self.patch = lru_cache(4)(self._patch)  # the sightings of one photo share theirs

    def may_be_ellipsoidal(self, patch: Patch) -> bool:
        """As RTK heights are. A model made from a drone's own survey usually is, and declares no vertical datum."""
        return not self._above_sea_level and patch.cell_m < SURVEY_CELL_M

    def _patch(self, lat: float, lon: float, reach_m: float) -> Patch | None:
        """None where the model does not reach."""
        lons, lats, _ = Geod(ellps="WGS84").fwd([lon] * 3, [lat] * 3, [90, 0, 0], [100, 100, 0])
        xs, ys = self._to_map.transform(lons, lats)
        east, north, origin = (np.array(~self._raster.transform @ xy) for xy in zip(xs, ys, strict=True))
        if not np.isfinite([east, north, origin]).all():
            return None
        per_m = np.column_stack([east - origin, north - origin]) / 100
        reach = reach_m * np.abs(per_m).sum(axis=1) + 2
        size = self._raster.width, self._raster.height
        low, high = (np.clip(origin + sign * reach, 0, size).astype(int) for sign in (-1, 1))
        if (high <= low).any():
            return None
        columns, rows = np.minimum(high - low, MAX_PATCH_CELLS)
        try:
            raw = self._raster.read(1, window=Window(*low, *(high - low)), out_shape=(rows, columns), masked=True)
        except RasterioError as error:
            raise DamagedTerrainError("the terrain model is damaged or cut short here") from error
        heights_m = (
            raw.astype(np.float32).filled(np.nan) * self._raster.scales[0] + self._raster.offsets[0]
        ) * self._metres
        heights_m[(heights_m < -500) | (heights_m > 9000)] = np.nan  # "no data" that the file does not declare
        shrink = np.array([columns, rows]) / (high - low)
        to_cell = np.column_stack([per_m * shrink[:, None], (origin - low) * shrink - 0.5])
        return (
            Patch(heights_m, to_cell, 1 / np.sqrt(abs(np.linalg.det(per_m)))) if np.isfinite(heights_m).any() else None
        )
