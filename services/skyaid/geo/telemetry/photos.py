"""The fix and the lens that a photo's EXIF and DJI's XMP describe."""

import math
from dataclasses import replace
from typing import Any

from skyaid.geo.fix import GNSS_SIGMA_M, Fix, is_locked
from skyaid.geo.lens import CALIBRATED_SIGMA, PHOTO_SIGMA, Lens, nominal_lens
from skyaid.media.tags import Tags

RTK_FIXED = "50"
RTK_SIGMA_M = 0.3  # not its centimetres: the shutter and the antenna are not quite at the fix


def photo_fix(tags: Tags) -> Fix | None:
    dji = {key: _finite(value) for key, value in tags.dji.items()}
    lat, lon = dji.get("GpsLatitude"), dji.get("GpsLongitude") or dji.get("GpsLongtitude")
    if lat is None or lon is None:
        lat, lon = _degrees(tags.exif, "GPSLatitude", "N", "S"), _degrees(tags.exif, "GPSLongitude", "E", "W")
    if lat is None or lon is None or not is_locked(lat, lon):
        return None
    altitude_m, rtk = _finite(tags.exif.get("GPSAltitude")), tags.dji.get("RtkFlag") == RTK_FIXED
    if altitude_m and tags.exif.get("GPSAltitudeRef") in (1, b"\x01"):
        altitude_m = -altitude_m
    heading, pitch, roll = (dji.get(f"Gimbal{axis}Degree") for axis in ("Yaw", "Pitch", "Roll"))
    if heading == pitch == roll == 0:  # as the Mini 2 writes, wherever its camera looks
        heading = pitch = roll = None
    return Fix(
        t_s=0.0,
        lat=round(lat, 8),
        lon=round(lon, 8),
        alt_above_takeoff_m=dji.get("RelativeAltitude"),
        alt_absolute_m=dji.get("AbsoluteAltitude", altitude_m),
        gimbal_heading_deg=heading,
        gimbal_pitch_deg=pitch,
        gimbal_roll_deg=roll,
        aircraft_heading_deg=dji.get("FlightYawDegree"),
        focal_35mm=abs(_finite(tags.exif.get("FocalLengthIn35mmFilm")) or 0) or None,
        digital_zoom=_finite(tags.exif.get("DigitalZoomRatio")) or None,
        rtk=rtk,
        position_sigma_m=RTK_SIGMA_M if rtk else GNSS_SIGMA_M,
    )


def photo_lens(tags: Tags, fix: Fix) -> Lens:
    lens = _calibrated(tags) if (fix.digital_zoom or 1) <= 1 else None
    lens = lens or nominal_lens(fix.focal_35mm, fix.digital_zoom, tags.size_wh, PHOTO_SIGMA)
    return replace(lens, orientation=tags.orientation)


def _calibrated(tags: Tags) -> Lens | None:
    """The factory's calibration, in pixels of the original, unless the photo has since been cropped."""
    focal, x, y = (
        _finite(tags.dji.get(f"Calibrated{key}")) for key in ("FocalLength", "OpticalCenterX", "OpticalCenterY")
    )
    if not focal or not x or not y or focal < 0 or abs(x / y - max(tags.size_wh) / min(tags.size_wh)) > 0.02:
        return None
    width = 2 * abs(x)
    numbers = [
        n for text in tags.dji.get("DewarpData", "").partition(";")[2].split(",") if (n := _finite(text)) is not None
    ]
    if (
        len(numbers) != 9 or min(numbers[:2]) <= 0 or tags.dji.get("DewarpFlag") == "1"
    ):  # 1: the camera has undistorted it
        return Lens((focal / width, focal / width), PHOTO_SIGMA)
    fx, fy, cx, cy, *distortion = numbers
    return Lens((fx / width, fy / width), CALIBRATED_SIGMA, (cx / width, cy / width), tuple(distortion))


def _degrees(exif: dict[str, Any], key: str, plus: str, minus: str) -> float | None:
    """Without its hemisphere, a coordinate is unknown."""
    parts, sign = exif.get(key), {plus: 1, minus: -1}.get(str(exif.get(f"{key}Ref")).strip("\0 ").upper())
    if not isinstance(parts, tuple) or not sign or None in (values := [_finite(part) for part in parts]):
        return None
    return sign * sum(abs(value or 0) / 60**place for place, value in enumerate(values))


def _finite(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(float(value)) and abs(float(value)) < 1e6 else None
    except TypeError, ValueError:
        return None
