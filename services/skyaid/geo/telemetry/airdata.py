"""Airdata's CSV export of a flight log, and where in it a video begins."""

import csv
import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from skyaid.errors import TelemetryError
from skyaid.geo.fix import Fix, is_locked, written_sigma_m

TIME = "time(millisecond)"
METRES_IN = {"feet": 0.3048, "meters": 1.0, "metres": 1.0, "m": 1.0}
HEIGHTS = {"heightabovetakeoff": "alt_above_takeoff_m", "altitudeabovesealevel": "alt_absolute_m"}
ANGLES = {
    "gimbalheading(degrees)": "gimbal_heading_deg",
    "gimbalpitch(degrees)": "gimbal_pitch_deg",
    "gimbalroll(degrees)": "gimbal_roll_deg",
    "compassheading(degrees)": "aircraft_heading_deg",
}
DECIMAL = re.compile(r"[-+]?(\d{1,12}(\.\d{0,30})?|\.\d{1,30})([eE](\+?0?\d|-\d\d?))?", re.ASCII)
MATCH_WITHIN_S = 2.0
ON_THE_GROUND_M = 1.0


@dataclass(frozen=True)
class Log:
    fixes: list[Fix]
    recordings_s: list[tuple[float, float]]  # start and end of each stretch in which video was recorded


def is_airdata(text: str) -> bool:
    return TIME in _column(text[:20_000])


def parse(name: str, text: str) -> Log:
    lines = text.splitlines()
    start = next(number for number, line in enumerate(lines) if TIME in _column(line))
    reader = csv.reader(lines[start:], delimiter=max(",;\t|", key=lines[start].count), skipinitialspace=True)
    try:
        header = [_column(cell) for cell in next(reader)]
        rows = [(start + reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
    except csv.Error as error:
        raise TelemetryError(f"{name}, line {start + reader.line_num}: {error}. Export the log again.") from error
    if missing := [column for column in (TIME, "latitude", "longitude") if header.count(column) != 1]:
        raise TelemetryError(f"{name}: the log needs exactly one {missing[0]} column. Export it again.")
    if rows and len(rows[-1][1]) < len(header) and not text.endswith(("\n", "\r")):
        rows[-1] = rows[-1][0], rows[-1][1][:-1]  # the file was cut, perhaps inside this cell
    columns = {column: (field, 1.0) for column, field in ANGLES.items()}
    columns |= {f"{stem}({unit})": (field, m) for stem, field in HEIGHTS.items() for unit, m in METRES_IN.items()}

    fixes, flags, home = list[Fix](), list[tuple[float, bool]](), dict[str, float]()
    for line, cells in rows:
        where = f"{name}, line {line}"
        if any(map(str.strip, cells[len(header) :])) and header[-1] != "message":
            raise TelemetryError(f"{where}: more cells than the header has. Export the log again.")
        row = {column: cell.strip() for column, cell in zip(header, cells, strict=False)}
        time, lat, lon = (_decimal(where, row, column) for column in (TIME, "latitude", "longitude"))
        if not time or not lat or not lon:
            continue
        if not re.fullmatch(r"\d+(\.0{1,2})?", time) or (flags and float(time) / 1000 < flags[-1][0]):
            raise TelemetryError(
                f"{where}: {TIME} is {row[TIME][:40]!r}, not a rising whole number. Export the log again."
            )
        flags.append((float(time) / 1000, row.get("isvideo", "").lower() in ("1", "1.0", "true")))
        if not is_locked(float(lat), float(lon)):
            continue
        values = {
            field: round(float(value) * scale, 3)
            for column, (field, scale) in columns.items()
            if (value := _decimal(where, row, column))
        }
        if not fixes and abs(values.get("alt_above_takeoff_m", 99)) < ON_THE_GROUND_M:
            home = {"home_lat": float(lat), "home_lon": float(lon)}
        values |= home | {"position_sigma_m": written_sigma_m(lat, lon)}
        fixes.append(Fix(flags[-1][0], float(lat), float(lon), rtk=False, **values))
    runs = [list(run) for recording, run in groupby(flags, key=lambda flag: flag[1]) if recording]
    return Log(fixes, [(run[0][0], run[-1][0]) for run in runs])


def video_start_s(name: str, log: Log, video: str, duration_s: float) -> float:
    """The start of the one recording in the log that is as long as the video."""
    starts_s = [start for start, end in log.recordings_s if abs(end - start - duration_s) <= MATCH_WITHIN_S]
    if len(starts_s) == 1:
        return starts_s[0]
    listed = ", ".join(f"{end - start:.0f} s from {start:g} s" for start, end in log.recordings_s[:10]) or "none"
    raise TelemetryError(
        f"{name}: {len(starts_s) or 'no'} recordings in the log match the {duration_s:.0f} s of {video} (it has: "
        f"{listed}). Give --telemetry-offset, the log's time in seconds at the video's first frame."
    )


def _column(title: str) -> str:
    return re.sub(r"[ \t_]", "", title.lower())


def _decimal(where: str, row: dict[str, str], column: str) -> str:
    """The cell with a decimal point; empty where it is blank, or holds Airdata's note about subscriptions."""
    cell = row.get(column, "")
    text = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if not text or text.lower().startswith("available with"):
        return ""
    if not DECIMAL.fullmatch(text):
        raise TelemetryError(f"{where}: {column} is {cell[:40]!r}, which is not a plain number. Export the log again.")
    return f"{Decimal(text):f}"
