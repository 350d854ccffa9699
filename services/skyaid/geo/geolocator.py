"""Joins each source to its telemetry, and gives boxes in it their positions."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from pathlib import Path

from skyaid.errors import TelemetryError
from skyaid.geo.faults import or_cause
from skyaid.geo.fix import Fix, Flight
from skyaid.geo.lens import VIDEO_SIGMA, Lens, nominal_lens
from skyaid.geo.projection import PERSON_M, Ground, Position, locate
from skyaid.geo.telemetry.airdata import video_start_s
from skyaid.geo.telemetry.files import own_telemetry, read_log
from skyaid.geo.telemetry.photos import photo_fix, photo_lens
from skyaid.media.sources import Source
from skyaid.media.tags import read_tags
from skyaid.settings import Settings
from skyaid.types import SHARE_STEP_S, FrameInfo

SUBTITLE_CLOCK_SIGMA_S, LOG_CLOCK_SIGMA_S = 0.15, 0.6
NO_FIXES = "no telemetry with a GPS position was found"


@dataclass(frozen=True)
class Located:
    position: Position | None
    why_not: str | None = None


class Geolocator:
    def __init__(self, settings: Settings, sources: list[Source], durations_s: dict[str, float]) -> None:
        """`durations_s` has each video's. A file that the user named is checked now; the rest are read when needed."""
        self._settings, self._sources = settings, {source.name: source for source in sources}
        self.ground = Ground(None, settings.takeoff_elevation)
        if settings.dem is not None:
            from skyaid.geo.terrain import Terrain  # GDAL is slow to load, and most jobs have no terrain model

            self.ground = Ground(Terrain(settings.dem), settings.takeoff_elevation)
        self._own_start_s = settings.telemetry_offset or 0
        self._named = self._aligned(settings.telemetry, durations_s) if settings.telemetry else {}
        self._flight, self._tags = lru_cache(1)(self._read_flight), lru_cache(1)(read_tags)

    def pixel(self, frame: FrameInfo, pixel_xy: tuple[float, float]) -> Located:
        return self.box(frame, (*pixel_xy, *pixel_xy))

    def box(self, frame: FrameInfo, xyxy: tuple[float, float, float, float]) -> Located:
        """Where the person touches the ground: the box's centre from above, and its foot from the side."""
        view = self.view(frame)
        position = view if isinstance(view, str) else or_cause(lambda: self._position(frame, view, xyxy))
        return Located(None, position) if isinstance(position, str) else Located(position)

    def _position(self, frame: FrameInfo, view: tuple[Fix, Lens], xyxy: tuple[float, float, float, float]) -> Position:
        (fix, lens), (x1, y1, x2, y2), size_wh = view, xyxy, (frame.width, frame.height)
        side_on = abs(math.cos(math.radians(fix.gimbal_pitch_deg or 0)))
        tangents = lens.tangents(((x1 + x2) / 2, (y1 + y2 + (y2 - y1) * side_on) / 2), size_wh)
        return locate(tangents, lens, fix, self.ground, max(x2 - x1, y2 - y1) / max(size_wh))

    def least_size_m(self, frame: FrameInfo, xyxy: tuple[float, float, float, float]) -> float:
        """How long something in this box is at least, on ground level with the take-off point. 0 is unknown."""
        if isinstance(view := self.view(frame), str) or view[1].guessed:
            return 0.0
        (fix, lens), share = view, max(xyxy[2] - xyxy[0], xyxy[3] - xyxy[1]) / max(frame.width, frame.height)
        return share * max(fix.alt_above_takeoff_m or 0, 0) / (lens.focal_xy[0] * lens.plausible_ratio)

    def person_shares(self, source: str, duration_s: float) -> tuple[float, ...]:
        """A person's length in the middle of the picture, as a share of its longer side, for each `SHARE_STEP_S`.

        0 is unknown.
        """
        shares = []
        for step in range(int(duration_s // SHARE_STEP_S) + 1):
            view = self.view(FrameInfo(source, 0, min((step + 0.5) * SHARE_STEP_S, duration_s), 16, 9))
            shares.append(0.0 if isinstance(view, str) else person_share(*view))
        return tuple(shares) if any(shares) else ()

    def view(self, frame: FrameInfo) -> tuple[Fix, Lens] | str:
        """The fix and the lens for a frame, or why there are none."""
        return or_cause(lambda: self._view(frame))

    def _view(self, frame: FrameInfo) -> tuple[Fix, Lens] | str:
        if (source := self._sources.get(frame.source)) is None:
            return "a live stream carries no telemetry"
        if source.is_photo:
            fix = photo_fix(tags := self._tags(source))
            return (fix := self._completed(fix), photo_lens(tags, fix)) if fix else "the photo has no GPS position"
        flights = [self._named[source.name]] if source.name in self._named else []
        flights.append(self._flight(source))
        if not (fixes := [fix for one in flights if not isinstance(one, str) and (fix := one.at(frame.t_s))]):
            return flights[0] if isinstance(flights[0], str) else "the telemetry has no GPS position at this time"
        fix = self._completed(reduce(Fix.filled_from, fixes))
        return fix, nominal_lens(fix.focal_35mm, fix.digital_zoom, (frame.width, frame.height), VIDEO_SIGMA)

    def _completed(self, fix: Fix) -> Fix:
        """What the user stated fills in what was not recorded."""
        settings = self._settings
        stated = {
            "gimbal_pitch_deg": settings.gimbal_pitch,
            "gimbal_heading_deg": settings.gimbal_heading,
            "focal_35mm": settings.focal_35mm,
        }
        return replace(fix, **{name: value for name, value in stated.items() if getattr(fix, name) is None})  # type: ignore[arg-type]

    def _read_flight(self, source: Source) -> Flight | str:
        """The video's own telemetry."""
        log = or_cause(lambda: own_telemetry(source, self._settings.gps_order))
        return log if isinstance(log, str) else _flight(log.fixes, self._own_start_s, SUBTITLE_CLOCK_SIGMA_S)

    def _aligned(self, path: Path, durations_s: dict[str, float]) -> dict[str, Flight | str]:
        log, own_clock = read_log(path, self._settings.gps_order)
        offset_s = self._settings.telemetry_offset
        if own_clock:  # the offset is the log's, and subtitles run on the video's clock
            self._own_start_s = 0
        by_flag = own_clock and offset_s is None and bool(log.fixes)
        if not durations_s or (len(durations_s) > 1 and not by_flag):
            raise TelemetryError(f"{path.name}: it is timed for one video, and {len(durations_s)} were given.")
        starts_s = {
            name: video_start_s(path.name, log, name, duration_s) if by_flag else offset_s or 0
            for name, duration_s in durations_s.items()
        }
        if len(set(starts_s.values())) < len(starts_s):
            raise TelemetryError(f"{path.name}: two videos match one recording in the log. Analyse them one at a time.")
        sigma_s = LOG_CLOCK_SIGMA_S if own_clock else SUBTITLE_CLOCK_SIGMA_S
        return {name: _flight(log.fixes, start_s, sigma_s) for name, start_s in starts_s.items()}


def person_share(fix: Fix, lens: Lens) -> float:
    """Where the pitch is unknown, it is taken to be straight down, at which people are largest."""
    if not fix.alt_above_takeoff_m or fix.alt_above_takeoff_m < 0:
        return 0.0
    steepness = math.sin(math.radians(max(-(-90 if fix.gimbal_pitch_deg is None else fix.gimbal_pitch_deg), 20)))
    return PERSON_M * lens.focal_xy[0] * steepness / fix.alt_above_takeoff_m


def _flight(fixes: list[Fix], start_s: float, clock_sigma_s: float) -> Flight | str:
    return Flight((replace(fix, t_s=fix.t_s - start_s) for fix in fixes), clock_sigma_s) if fixes else NO_FIXES
