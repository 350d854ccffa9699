"""A photo's metadata, without its pixels."""

import re
from dataclasses import dataclass
from typing import Any

from PIL import ExifTags

from skyaid.media.photo import opened_photo
from skyaid.media.sources import Source

# A number or a list of them, as an attribute or as an element: editors rewrite the one as the other.
XMP_VALUE = re.compile(r"""drone-dji:(\w{1,40})(?:\s?=\s?["']|>)([^"'<>]{1,400})["'<]""")


@dataclass(frozen=True)
class Tags:
    size_wh: tuple[int, int]  # upright
    orientation: int
    exif: dict[str, Any]  # by name, GPS included
    dji: dict[str, str]  # XMP


def read_tags(source: Source) -> Tags:
    with opened_photo(source) as image:
        tags = image.getexif()
        orientation = tags.get(ExifTags.Base.Orientation, 1)
        exif = {ExifTags.TAGS.get(key, ""): value for key, value in tags.get_ifd(ExifTags.IFD.Exif).items()}
        exif |= {ExifTags.GPSTAGS.get(key, ""): value for key, value in tags.get_ifd(ExifTags.IFD.GPSInfo).items()}
        xmp = image.info.get("xmp", b"")
        found = XMP_VALUE.findall(xmp.decode(errors="replace") if isinstance(xmp, bytes) else str(xmp))
        turned = orientation in (5, 6, 7, 8) and image.format != "TIFF"  # Pillow gives a TIFF's size upright
        size_wh = (image.height, image.width) if turned else image.size
    return Tags(size_wh, orientation, exif, {key: value.strip() for key, value in found if value.strip()})
