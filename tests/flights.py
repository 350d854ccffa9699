"""Builds photos, subtitles and terrain with known geometry."""

import numpy as np
import rasterio
from PIL import ExifTags, Image
from pyproj import Geod

LAT, LON = 47.0, -8.0


def offset_m(position):
    """East and north of the aircraft."""
    lat, lon = (position["lat"], position["lon"]) if isinstance(position, dict) else (position.lat, position.lon)
    bearing, _, distance = Geod(ellps="WGS84").inv(LON, LAT, lon, lat)
    return distance * np.sin(np.radians(bearing)), distance * np.cos(np.radians(bearing))


def write_photo(path, rgb=None, size_wh=(600, 400), orientation=1, focal_35mm=36, elements=False, **dji):
    """By default a 3:2 picture whose focal length equals its width, looking down from 100 m with north at the top."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = focal_35mm
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (47.0, 0.0, 0.0), 3: "W", 4: (8.0, 0.0, 0.0)})
    dji = {"RelativeAltitude": 100, "GimbalYawDegree": 0, "GimbalPitchDegree": -90, "GimbalRollDegree": 0} | dji
    form = "<drone-dji:{0}>{1}</drone-dji:{0}>" if elements else ' drone-dji:{0}="{1}"'
    xmp = "".join(form.format(key, value) for key, value in dji.items() if value is not None)
    image = Image.new("RGB", size_wh) if rgb is None else Image.fromarray(rgb)
    image.save(path, exif=exif, xmp=f"<rdf:Description{xmp}/>".encode(), quality=95)
    return path


def subtitles(bodies, step_s=1.0):
    def code(t_s):
        return f"00:{int(t_s) // 60:02d}:{int(t_s) % 60:02d},{round(t_s % 1 * 1000):03d}"

    return "".join(
        f"{n + 1}\n{code(n * step_s)} --> {code((n + 1) * step_s)}\n{body}\n\n" for n, body in enumerate(bodies)
    )


def write_terrain(path, height_at, cell_m=2.0, feet=False, reach_m=600):
    """`height_at(east_m, north_m)`, on a grid centred under the aircraft."""
    unit = 0.3048 if feet else 1.0
    along_m = np.arange(-reach_m + cell_m / 2, reach_m, cell_m)
    heights = np.broadcast_to(height_at(along_m[None], -along_m[:, None]), (len(along_m),) * 2) / unit
    crs = f"+proj=aeqd +lat_0={LAT} +lon_0={LON} +datum=WGS84 +units={'ft' if feet else 'm'}"
    transform = rasterio.Affine(cell_m / unit, 0, -reach_m / unit, 0, -cell_m / unit, reach_m / unit)
    with rasterio.open(path, "w", "GTiff", len(along_m), len(along_m), 1, crs, transform, "float32") as raster:
        raster.write(heights.astype(np.float32), 1)
    return path
