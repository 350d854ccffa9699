"""One record of telemetry, and a flight of them."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np

METRES_PER_DEGREE = 111_200  # roughly; only for error bounds and speeds
GNSS_SIGMA_M = 1.8  # along each axis, without RTK
MAX_FIX_AGE_S = 2.0
THINNED_TO_S = 0.1


def earth_centred_m(lat: float, lon: float) -> np.ndarray:
    """On a sphere, which is enough to say what is near what."""
    lat, lon = math.radians(lat), math.radians(lon)
    unit = math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)
    return np.multiply(unit, math.degrees(METRES_PER_DEGREE))


@dataclass(frozen=True, slots=True)
class Fix:
    """None is unknown. Angles are in degrees: heading clockwise from north, and pitch -90 straight down."""

    t_s: float
    lat: float
    lon: float
    alt_above_takeoff_m: float | None = None
    alt_absolute_m: float | None = None  # in the aircraft's own datum, which can be 100 m off sea level
    alt_unspecified_m: float | None = None  # one or the other, by firmware; never used
    gimbal_heading_deg: float | None = None
    gimbal_pitch_deg: float | None = None
    gimbal_roll_deg: float | None = None
    aircraft_heading_deg: float | None = None
    focal_35mm: float | None = None
    digital_zoom: float | None = None
    home_lat: float | None = None
    home_lon: float | None = None
    rtk: bool = False
    position_sigma_m: float = GNSS_SIGMA_M
    turn_sigma_deg: float = 0.0  # how far the camera turns within the doubt about this record's time

    def filled_from(self, other: Fix) -> Fix:
        """With whatever only another record of the same moment knows."""
        lacking = {
            field.name: getattr(other, field.name) for field in fields(self) if getattr(self, field.name) is None
        }
        return replace(self, **lacking, turn_sigma_deg=max(self.turn_sigma_deg, other.turn_sigma_deg))


def is_locked(lat: float, lon: float) -> bool:
    """Before the receiver has a lock, aircraft write 0, 0 or values out of range."""
    return abs(lat) <= 90 and abs(lon) <= 180 and (abs(lat) > 1e-4 or abs(lon) > 1e-4)


def written_sigma_m(*coordinates: str) -> float:
    """Some aircraft write four decimals, which is 11 m."""
    decimals = max(len(text.partition(".")[2]) for text in coordinates)
    return round(math.hypot(GNSS_SIGMA_M, METRES_PER_DEGREE * 10.0**-decimals / 2), 2)


class Flight:
    """Fixes on a video's clock."""

    def __init__(self, fixes: Iterable[Fix], clock_sigma_s: float) -> None:
        self._clock_sigma_s = clock_sigma_s
        self._fixes: list[Fix] = []
        for fix in sorted(fixes, key=lambda fix: fix.t_s):
            if not self._fixes or fix.t_s - self._fixes[-1].t_s >= THINNED_TO_S:
                self._fixes.append(fix)

    def at(self, t_s: float) -> Fix | None:
        """Interpolated, with the doubt about the time turned into doubt about place and angle."""
        after = bisect_left(self._fixes, t_s, key=lambda fix: fix.t_s)
        first = max(min(after, len(self._fixes) - 1) - 1, 0)
        pair = self._fixes[first : first + 2]
        near = min(pair, key=lambda fix: abs(fix.t_s - t_s), default=None)
        if near is None or abs(near.t_s - t_s) > MAX_FIX_AGE_S:
            return None
        a, b = pair[0], pair[-1]
        span_s = b.t_s - a.t_s or 1.0
        share = min(max((t_s - a.t_s) / span_s, 0), 1)
        steps = {
            name: _step(name, getattr(a, name), getattr(b, name))
            for name in ("lat", "lon", "alt_above_takeoff_m", "gimbal_heading_deg", "gimbal_pitch_deg")
            if getattr(a, name) is not None and getattr(b, name) is not None
        }
        if (
            a.gimbal_roll_deg is not None
            and b.gimbal_roll_deg is not None
            and abs(a.gimbal_roll_deg - b.gimbal_roll_deg) > 90
        ):
            steps.pop("gimbal_heading_deg", None)  # looking down, heading and roll flip together: nothing has turned
        doubt = math.hypot(self._clock_sigma_s, min(span_s, MAX_FIX_AGE_S) / 2, t_s - a.t_s - share * span_s) / span_s
        moved_m = METRES_PER_DEGREE * math.hypot(steps["lat"], steps["lon"] * math.cos(math.radians(a.lat)))
        turned_deg = math.hypot(steps.get("gimbal_heading_deg", 0), steps.get("gimbal_pitch_deg", 0))
        return replace(
            near,
            **{name: getattr(a, name) + share * step for name, step in steps.items()},
            t_s=t_s,
            position_sigma_m=math.hypot(near.position_sigma_m, moved_m * doubt),
            turn_sigma_deg=turned_deg * doubt,
        )


def _step(name: str, a: float, b: float) -> float:
    return b - a if name.endswith("_m") else (b - a + 180) % 360 - 180
