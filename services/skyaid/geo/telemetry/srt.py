"""DJI's subtitle telemetry, in each of its dialects."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal

from skyaid.errors import TelemetryError
from skyaid.geo.fix import Fix, is_locked, written_sigma_m

GpsOrder = Literal["lat-lon", "lon-lat"]

MAX_RECORD_CHARS = 2000
NUMBER = r"([-+]?\d{1,9}(?:\.\d{1,20})?)"
TIMECODE = re.compile(r"(\d{1,3}):(\d\d):(\d\d)[,.](\d{3}) ?-->")
DATE = re.compile(r"(\d{4})[-.](\d\d?)[-.](\d\d?) (\d\d?):(\d\d):(\d\d)(?:[,.](\d{3}))?")
# Something must follow a value: at the end of a file that was cut, 12 may be all that is left of 120.5.
NAMED = re.compile(rf"\b([A-Za-z_]{{1,20}})(?: ?[:(] ?| ){NUMBER}(?=[\s\]),mM])")
TUPLE = re.compile(
    rf"\b(GPS|RTK|HOME|[FG]\.PRY) ?\( ?{NUMBER}[^,()\d]{{0,3}}, ?{NUMBER}(?:[^,()\d]{{0,3}}, ?{NUMBER})?[^()]{{0,12}}\)"
)
# What else a record holds tells the aircraft's family, and so the order inside GPS(...).
DIALECTS: tuple[tuple[re.Pattern[str], GpsOrder], ...] = (
    (re.compile(r"BAROMETER ?\(|\dM\) ?BAROMETER"), "lat-lon"),  # Avata, Matrice 300
    (re.compile(r"\bSS \d.*\bH -?\d"), "lon-lat"),  # Mini, Phantom 4 RTK
    (re.compile(r"HOME ?\([^()]{0,60}\) ?\d{4}\.\d"), "lon-lat"),  # Mavic Pro, Phantom 3 and 4
)


def records(text: str) -> Iterator[tuple[float, str]]:
    """Each subtitle's time and text. One dialect has no timecodes, and is timed by its dates."""
    marks = list(TIMECODE.finditer(text)) or list(DATE.finditer(text))
    first: datetime | None = None
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=False):
        *parts, milliseconds = (int(group or 0) for group in mark.groups())
        if mark.re is TIMECODE:
            t_s = 3600.0 * parts[0] + 60 * parts[1] + parts[2] + milliseconds / 1000
        else:
            try:
                moment = datetime(*parts, 1000 * milliseconds)  # type: ignore[arg-type, call-arg]
            except ValueError:
                continue
            t_s = (moment - (first := first or moment)).total_seconds()
        yield t_s, text[mark.start() : end]


def parse(name: str, subtitles: Iterable[tuple[float, str]], gps_order: GpsOrder | None) -> list[Fix]:
    """Records without a position, from before the GPS lock, or cut off are dropped."""
    fixes = []
    for t_s, whole in subtitles:
        text = whole[:MAX_RECORD_CHARS]
        named = {key.lower(): value for key, value in NAMED.findall(text)}
        tuples = {key: values for key, *values in TUPLE.findall(text)}
        triple, home = tuples.get("GPS") or tuples.get("RTK"), tuples.get("HOME")
        lat, lon, unspecified = (
            named.get("latitude"),
            named.get("longitude", named.get("longtitude")),
            named.get("altitude"),
        )
        if triple and any(map(float, triple[:2])):
            gps_order = gps_order or _order(name, text, float(triple[0]), float(triple[1]))
            if gps_order == "lat-lon":
                lat, lon, unspecified = triple
            else:  # whose third number counts satellites
                (lon, lat, _), home = triple, home and [home[1], home[0]]
        if lat is None or lon is None or not is_locked(float(lat), float(lon)):
            continue
        pitch, roll, heading = tuples.get("G.PRY") or [named.get(f"gb_{axis}") for axis in ("pitch", "roll", "yaw")]
        at_home = triple and home and is_locked(float(home[0]), float(home[1]))
        fixes.append(
            Fix(
                t_s=round(t_s, 3),
                lat=float(lat),
                lon=float(lon),
                alt_above_takeoff_m=_number(*map(named.get, ("rel_alt", "barometer", "hb", "h"))),
                alt_absolute_m=_number(named.get("abs_alt")),
                alt_unspecified_m=_number(unspecified),
                gimbal_heading_deg=_number(heading),
                gimbal_pitch_deg=_number(pitch),
                gimbal_roll_deg=_number(roll),
                aircraft_heading_deg=_number(tuples.get("F.PRY", [""] * 3)[2]),
                focal_35mm=_scaled(named.get("focal_len"), 10, from_=100),
                digital_zoom=_scaled(named.get("dzoom_ratio", named.get("dzoom")), 10_000, from_=10_000),
                home_lat=float(home[0]) if home and at_home else None,
                home_lon=float(home[1]) if home and at_home else None,
                position_sigma_m=written_sigma_m(lat, lon),
            )
        )
    return fixes


def _order(name: str, text: str, first: float, second: float) -> GpsOrder:
    if (abs(first) > 90) != (abs(second) > 90):
        return "lon-lat" if abs(first) > 90 else "lat-lon"
    for pattern, order in DIALECTS:
        if pattern.search(text):
            return order
    raise TelemetryError(
        f"{name}: GPS({first}, {second}) could be latitude first or longitude first, and the aircraft is not one that "
        "skyaid knows. Give --gps-order lat-lon or lon-lat."
    )


def _number(*texts: str | None) -> float | None:
    return next((float(text) for text in texts if text), None)


def _scaled(text: str | None, units: int, from_: int) -> float | None:
    """Older firmware writes whole tenths of a millimetre, and ten-thousandths of zoom."""
    if not text or float(text) <= 0:
        return None
    return float(text) / units if "." not in text and float(text) >= from_ else float(text)
