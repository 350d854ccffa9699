"""`skyaid telemetry` and `skyaid locate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from skyaid.cli.options import Config, Dem, Focal, GimbalHeading, GimbalPitch, GpsOrder, TakeoffElevation
from skyaid.errors import InputError


def telemetry(
    file: Annotated[Path, typer.Argument(help="An SRT file, an Airdata CSV, a photo or a video.")],
    gps_order: GpsOrder = None,
) -> None:
    """Print a file's telemetry, one JSON line for each fix. null is unknown."""
    from skyaid.geo.telemetry.files import read_any

    fixes = read_any(file, gps_order).fixes
    if not fixes:
        raise InputError(f"{file}: no GPS position in it. It is empty, or the aircraft had no lock or records none.")
    for fix in fixes:
        print(json.dumps({name: value for name, value in asdict(fix).items() if name != "turn_sigma_deg"}))


def locate(
    image: Path,
    x: float,
    y: float,
    dem: Dem = None,
    takeoff_elevation: TakeoffElevation = None,
    gimbal_pitch: GimbalPitch = None,
    gimbal_heading: GimbalHeading = None,
    focal_35mm: Focal = None,
    config: Config = None,
) -> None:
    """Print, as JSON, the place on the ground that a photo's pixel shows."""
    flags = {name: value for name, value in locals().items() if name not in ("image", "x", "y", "config")}
    from skyaid.geo.geolocator import Geolocator
    from skyaid.media.sources import Source
    from skyaid.media.tags import read_tags
    from skyaid.settings import load_settings
    from skyaid.types import FrameInfo

    source = Source(image.name, image)
    width, height = read_tags(source).size_wh
    if not (0 <= x <= width and 0 <= y <= height):
        raise InputError(f"{image}: pixel {x:g}, {y:g} is outside its {width}x{height}.")
    settings = load_settings(config, **flags).model_copy(update={"telemetry": None})
    located = Geolocator(settings, [source], {}).pixel(FrameInfo(source.name, 0, 0.0, width, height), (x, y))
    if located.position is None:
        raise InputError(f"{image}: {located.why_not}.")
    print(json.dumps(asdict(located.position)))
