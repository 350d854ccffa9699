"""Where a pixel's ray meets the ground.

The error radius comes from casting the ray many times, with every input drawn from its own error. The draws are
fixed, so a position is the same each time that it is computed.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

import numpy as np
from pyproj import Geod

from skyaid.geo.faults import DamagedTerrainError
from skyaid.geo.fix import Fix
from skyaid.geo.lens import Lens

if TYPE_CHECKING:
    from skyaid.geo.terrain import Patch, Terrain

DRAWS = 400
MIN_DEPRESSION_DEG = 8.0  # nearer the horizon, one degree of gimbal error is hundreds of metres
MIN_HEIGHT_M = 2.0
MAX_RANGE_M = 2000.0
# One standard deviation each. Heading comes from a compass; pitch and roll, from gravity.
HEADING_SIGMA_DEG, AIRCRAFT_HEADING_SIGMA_DEG, TILT_SIGMA_DEG = 2.5, 10.0, 0.8
BAROMETER_SIGMA_M, RTK_HEIGHT_SIGMA_M = 2.0, 1.0
FLAT_GROUND_SIGMA_M, FLAT_GROUND_SLOPE_SIGMA = 10.0, 0.1  # how far the ground is from the take-off point's level
TAKEOFF_WITHIN_M = 500.0
PERSON_M = 1.9
UNKNOWN_RANGE_M = 1000.0


@dataclass(frozen=True)
class Position:
    lat: float
    lon: float
    error_m: float  # a 95% bound
    method: Literal["terrain", "flat_ground", "aircraft"]
    note: str  # what the method assumed, or why there was no better one


@dataclass(frozen=True)
class Ground:
    terrain: Terrain | None = None
    takeoff_elevation_m: float | None = None  # in the terrain model's datum


def locate(tangents: np.ndarray, lens: Lens, fix: Fix, ground: Ground, apparent_size: float | None = None) -> Position:
    """`apparent_size` is a person's, as a share of the picture's longer side. It bounds how far off they can be."""
    if fix.gimbal_pitch_deg is None:
        return _at_aircraft(fix, lens, apparent_size, "the camera's angle was not recorded")
    rays = _rays(tangents, lens, fix, _draws())
    if -rays[0, 2] < math.sin(math.radians(MIN_DEPRESSION_DEG)):
        return _at_aircraft(fix, lens, apparent_size, "the camera looked too near the horizon")
    origins = _draws()[:, :2] * fix.position_sigma_m

    method: Literal["terrain", "flat_ground"] = "terrain"
    try:
        hits, note = _on_terrain(origins, rays, fix, ground)
    except DamagedTerrainError as error:
        hits, note = None, f"{error}; "
    if hits is None:
        if fix.alt_above_takeoff_m is None or fix.alt_above_takeoff_m < MIN_HEIGHT_M:
            return _at_aircraft(fix, lens, apparent_size, "its height above the ground is not known")
        hits = _on_flat_ground(origins, rays, fix.alt_above_takeoff_m)
        method, note = "flat_ground", f"{note}the ground is taken to be level with the take-off point"
    if fix.gimbal_heading_deg is None and fix.aircraft_heading_deg is None:
        return _position(fix, np.zeros(2), _bound_m(hits), "aircraft", "the camera's heading was not recorded")
    return _position(fix, hits[0], _bound_m(hits - hits[0]), method, note)


def ground_points(tangents: np.ndarray, lens: Lens, fix: Fix, ground: Ground) -> np.ndarray | None:
    """[N, 2] metres east and north of the aircraft, as recorded. NaN near the horizon, and beyond the terrain model."""
    has_heading = fix.gimbal_heading_deg is not None or fix.aircraft_heading_deg is not None
    if fix.gimbal_pitch_deg is None or not has_heading or fix.alt_above_takeoff_m is None:
        return None
    rays, terrain = _rays(tangents, lens, fix, np.zeros((len(tangents), 9))), ground.terrain
    nearby = terrain.patch(fix.lat, fix.lon, TAKEOFF_WITHIN_M) if terrain else None
    if terrain and nearby and (camera := _camera_height(fix, ground, terrain, nearby)):
        points = _march(np.zeros((len(rays), 2)), rays, np.full(len(rays), camera[0]), nearby, TAKEOFF_WITHIN_M)
    elif fix.alt_above_takeoff_m >= MIN_HEIGHT_M:
        points = fix.alt_above_takeoff_m * rays[:, :2] / np.maximum(-rays[:, 2:], 1e-3)
    else:
        return None
    return np.where(-rays[:, 2:] >= math.sin(math.radians(MIN_DEPRESSION_DEG)), points, np.nan)


@cache
def _draws() -> np.ndarray:
    """Standard normal, a column for each input. The first row is zeros: the ray as it was recorded."""
    half = np.random.default_rng(0).standard_normal((DRAWS // 2, 9))
    return np.vstack([np.zeros(9), half / half.std(axis=0), -half / half.std(axis=0)])


def _rays(tangents: np.ndarray, lens: Lens, fix: Fix, draws: np.ndarray) -> np.ndarray:
    """A unit vector for each row of `draws`: east, north, up."""
    tilt_sigma_deg = math.hypot(TILT_SIGMA_DEG, fix.turn_sigma_deg)
    heading_deg, heading_sigma_deg = fix.gimbal_heading_deg, HEADING_SIGMA_DEG
    roll_deg = fix.gimbal_roll_deg or 0.0
    if heading_deg is None:
        heading_deg, heading_sigma_deg, roll_deg = fix.aircraft_heading_deg or 0.0, AIRCRAFT_HEADING_SIGMA_DEG, 0.0
    heading = np.radians(heading_deg + draws[:, 2] * math.hypot(heading_sigma_deg, fix.turn_sigma_deg))
    pitch, roll = np.radians((fix.gimbal_pitch_deg or 0) + draws[:, 3] * tilt_sigma_deg), math.radians(roll_deg)
    x, y = (tangents * np.exp(lens.whole_sigma * draws[:, 5:6])).T
    right, down = x * math.cos(roll) - y * math.sin(roll), x * math.sin(roll) + y * math.cos(roll)
    ahead, up = np.cos(pitch) + down * np.sin(pitch), np.sin(pitch) - down * np.cos(pitch)
    bank = np.radians(draws[:, 4] * TILT_SIGMA_DEG)
    right, up = right * np.cos(bank) + up * np.sin(bank), up * np.cos(bank) - right * np.sin(bank)
    rays = np.column_stack(
        [ahead * np.sin(heading) + right * np.cos(heading), ahead * np.cos(heading) - right * np.sin(heading), up]
    )
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)


def _on_flat_ground(origins: np.ndarray, rays: np.ndarray, height_m: float) -> np.ndarray:
    per_metre_down = rays[:, :2] / np.maximum(-rays[:, 2:], 1e-3)
    away_m = height_m * float(np.linalg.norm(per_metre_down[0]))
    sigma_m = math.hypot(BAROMETER_SIGMA_M, FLAT_GROUND_SIGMA_M, FLAT_GROUND_SLOPE_SIGMA * away_m)
    return origins + per_metre_down * np.maximum(height_m + sigma_m * _draws()[:, 6:7], 0)


def _on_terrain(origins: np.ndarray, rays: np.ndarray, fix: Fix, ground: Ground) -> tuple[np.ndarray | None, str]:
    """Each ray's first meeting with the terrain, and what that rests on; or None, and the start of a note on why."""
    if ground.terrain is None:
        return None, ""
    nearby = ground.terrain.patch(fix.lat, fix.lon, TAKEOFF_WITHIN_M)
    if nearby is None or (camera := _camera_height(fix, ground, ground.terrain, nearby)) is None:
        return None, "the terrain model does not cover this place; "
    height_m, sigma_m, note = camera
    heights_m = height_m + _draws()[:, 6] * math.hypot(sigma_m, min(nearby.cell_m / 6, 8))
    heights_m = np.fmax(heights_m, nearby.at(origins[None])[0] + MIN_HEIGHT_M)  # it was not flying underground
    for patch, reach_m in ((nearby, TAKEOFF_WITHIN_M), (None, MAX_RANGE_M)):
        if patch := patch or ground.terrain.patch(fix.lat, fix.lon, reach_m):
            hits = _march(origins, rays, heights_m, patch, reach_m)
            if np.isfinite(hits[0]).all() and np.isfinite(hits[:, 0]).mean() > 0.9:
                return hits, note
    return None, "the line of sight leaves the terrain model; "


def _camera_height(fix: Fix, ground: Ground, terrain: Terrain, nearby: Patch) -> tuple[float, float, str] | None:
    """In the terrain model's datum, with its standard deviation and its origin.

    An aircraft's absolute altitude is barometric or ellipsoidal, and tens of metres off a map's heights. So the
    take-off point's height in the model comes first.
    """
    above_m, low_m, high_m = fix.alt_above_takeoff_m, np.nanmin(nearby.heights_m), np.nanmax(nearby.heights_m)
    if above_m is None:
        return None
    if ground.takeoff_elevation_m is not None:
        return ground.takeoff_elevation_m + above_m, BAROMETER_SIGMA_M, "height from the stated take-off elevation"
    if (
        fix.home_lat is not None
        and fix.home_lon is not None
        and (home := terrain.patch(fix.home_lat, fix.home_lon, 10))
    ):
        home_m, spread_m = float(np.nanmedian(home.heights_m)), float(np.nanstd(home.heights_m))
        return home_m + above_m, math.hypot(BAROMETER_SIGMA_M, spread_m), "height from the terrain at the home point"
    rtk_m = fix.alt_absolute_m if fix.rtk and terrain.may_be_ellipsoidal(nearby) else None
    if rtk_m is not None and low_m - 3 <= rtk_m - above_m <= high_m + 3:  # else it took off from no ground near here
        return rtk_m, RTK_HEIGHT_SIGMA_M, "height from RTK, in what is taken to be the terrain's datum"
    typical_m, spread_m = float(np.nanmedian(nearby.heights_m)), float(np.nanstd(nearby.heights_m))
    note = "the take-off point is taken to be level with the ground nearby; give --takeoff-elevation to do better"
    return typical_m + above_m, math.hypot(2 * BAROMETER_SIGMA_M, 1.3 * spread_m), note


def _march(origins: np.ndarray, rays: np.ndarray, heights_m: np.ndarray, patch: Patch, reach_m: float) -> np.ndarray:
    """[DRAWS + 1, 2] metres east and north; NaN for a ray that meets nothing known."""
    descent = np.maximum(-rays[:, 2], 1e-3)
    bounds = (np.nanmax(patch.heights_m) + 0.1, np.nanmin(patch.heights_m) - 0.1)
    start_m, end_m = (np.clip((heights_m - bound) / descent, 0, 3 * reach_m) for bound in bounds)
    along_m = np.linspace(start_m, end_m, int(np.clip((end_m - start_m)[0] / patch.cell_m * 2, 8, 400)), axis=1)
    points = origins[:, None] + rays[:, None, :2] * along_m[..., None]
    clearance_m = heights_m[:, None] + rays[:, 2:] * along_m - patch.at(points)
    rows, below = np.arange(len(rays)), (clearance_m <= 0).argmax(axis=1)
    before = np.maximum(below - 1, 0)
    over_m, under_m = clearance_m[rows, before], clearance_m[rows, below]
    share = np.where((over_m > 0) & (under_m <= 0), over_m / np.maximum(over_m - under_m, 1e-9), np.nan)
    return points[rows, before] + share[:, None] * (points[rows, below] - points[rows, before])


def _bound_m(misses_m: np.ndarray) -> float:
    """A ray that met nothing counts as the worst of those that did."""
    distance_m = np.linalg.norm(misses_m, axis=1)
    return float(np.quantile(np.nan_to_num(distance_m, nan=np.nanmax(distance_m)), 0.95))


def _at_aircraft(fix: Fix, lens: Lens, apparent_size: float | None, why: str) -> Position:
    """Foreshortening and cover only make a person look smaller, so their size gives a range that errs long."""
    range_m = UNKNOWN_RANGE_M
    if apparent_size:
        range_m = PERSON_M * lens.focal_xy[0] * math.exp(2 * lens.whole_sigma) / apparent_size
    error_m = max(range_m, 3 * (fix.alt_above_takeoff_m or 0), 50) + 2.5 * fix.position_sigma_m
    return _position(fix, np.zeros(2), error_m, "aircraft", why)


def _position(
    fix: Fix, east_north_m: np.ndarray, error_m: float, method: Literal["terrain", "flat_ground", "aircraft"], note: str
) -> Position:
    east_m, north_m = east_north_m.tolist()
    lon, lat, _ = Geod(ellps="WGS84").fwd(
        fix.lon, fix.lat, math.degrees(math.atan2(east_m, north_m)), math.hypot(east_m, north_m)
    )
    return Position(round(lat, 7), round(lon, 7), math.ceil(10 * error_m) / 10, method, note)
