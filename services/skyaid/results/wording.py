"""Phrases that the report, the drawn video and the terminal share."""

import math

from skyaid.geo.projection import Position
from skyaid.geo.second_look import SecondLook
from skyaid.results.records import Result
from skyaid.types import Mode

LEVEL_NAMES = ("unaware", "notices", "understands", "anticipates")
SIMULATED = (
    "This model has seen only simulated drills, and has not been checked against real people. Do not base care on it."
)
NOT_CLEARED = (
    "An area with no sightings may still hold people. Anyone hidden, very small or briefly in view can be missed."
)
NO_GROUND = "No ground is claimed as searched: that needs the camera's position, height, angles and focal length."


def clock(t_s: float) -> str:
    """1:05.2, or 1:01:05.2."""
    minutes, tenths = divmod(round(t_s * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02d}" if hours else f"{minutes}") + f":{tenths / 10:04.1f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def found(result: Result) -> str:
    if not (result.is_verified and result.sightings):
        return counted(len(result.sightings), "sighting")
    likely = sum(one.likely for one in result.sightings)
    others = len(result.sightings) - likely
    return counted(likely, "likely sighting") + (f" and {others:,} unlikely" if others else "")


def position_caveat(position: Position) -> str:
    within = f"{math.ceil(position.error_m)} m"
    if position.method == "aircraft":
        return f"This is the aircraft's position, not the person's, who is within {within}: {position.note}."
    return f"Within {within} (95%): {position.note}."


def second_look(advice: SecondLook) -> str:
    if advice.height_m is None:
        return "Weak: look again from straight above, at a height that the pilot judges safe."
    height = f"at {advice.height_m} m or more (datum: {advice.datum})"
    clearance = "That clears the terrain model by 30 m, but not trees or wires that it lacks."
    return f"Weak: look again from straight above, {height}. {clearance}"


def ground_covered(result: Result) -> str:
    if (searched_m2 := result.coverage.searched_m2) is None:
        return "" if result.mode is Mode.ASSIST else NO_GROUND
    small_m2 = result.coverage.too_small_m2
    small = f" On another {small_m2 / 1e4:.2f} ha, people were too small to find." if small_m2 else ""
    return f"The analysed frames showed {searched_m2 / 1e4:.2f} ha of ground.{small}"


def what_was_analysed(result: Result) -> str:
    coverage, parts = result.coverage, []
    photos = {source.name: source.frames_analysed for source in result.sources if source.kind == "photo"}
    if len(photos) < len(result.sources):
        frames = coverage.frames_analysed - sum(photos.values())
        rate = f", at most {coverage.interval_s:g} s apart" if coverage.interval_s else ", skipping none"
        about = f"{counted(frames, 'frame')}{rate if frames > 1 else ''}"
        parts.append(f"{clock(coverage.analysed_s)} of {clock(coverage.duration_s)} of video ({about})")
    if photos:
        in_part = len({gap.source for gap in coverage.gaps if photos.get(gap.source)})
        parts.append(
            f"{sum(photos.values()) - in_part:,} of {counted(len(photos), 'photo')}{' whole' if in_part else ''}"
        )
        parts += [f"a part of {counted(in_part, 'photo')}"] if in_part else []
    return f"Analysed {' and '.join(parts)}."
