"""Reads photos as upright 8-bit RGB."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import product
from typing import BinaryIO, cast

import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError
from PIL.PngImagePlugin import PngImageFile

from skyaid.errors import UnreadableError
from skyaid.media.files import open_bytes
from skyaid.media.jpeg import decode_jpeg
from skyaid.media.levels import to_8_bit
from skyaid.media.sources import RAW_SUFFIXES, Source

MAX_PHOTO_PIXELS = 170_000_000  # the largest survey cameras have 150 million
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "AVIF", "JPEG2000", "GIF")  # some of Pillow's others start programs
THUMBNAIL_OR_MASK = 0b101  # in a TIFF page's NewSubfileType
DEEP_SAMPLES = ((1, 16), (2, 16), (1, 32), (2, 32), (3, 32), (3, 64))  # TIFF's SampleFormat, and bits
DEEP_BANDS = ((1, ()), (2, (2,)), (3, ()), (3, (0, 0)), (4, ()), (4, (0,)), (4, (2,)))  # a count, and its ExtraSamples

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # the limit above takes its place
# Pillow opens no TIFF whose layout it cannot decode. GDAL decodes these, and Pillow has only to read their tags.
cast(dict, TiffImagePlugin.OPEN_INFO).update(
    (layout, ("F", "F"))
    for order, colours, (kind, bits), (bands, extra) in product((b"II", b"MM"), (1, 2), DEEP_SAMPLES, DEEP_BANDS)
    for kinds in ((kind,), (kind,) * bands)
    if (layout := (order, colours, kinds, 1, (bits,) * bands, extra)) not in TiffImagePlugin.OPEN_INFO
)


class DamagedPhotoError(UnreadableError):
    """A photo of which only some decodes."""

    rgb: np.ndarray


def unread_pages(source: Source) -> str | None:
    """Reads the headers alone. Only a photo's first picture is analysed; if it has others, this says so."""
    with opened_photo(source) as image:
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            more = _has_second_page(image)
        else:  # the further pictures of a JPEG are previews
            more = image.format != "MPO" and getattr(image, "is_animated", False)
    return "the file holds several pictures, and only the first was analysed. Save each as a file." if more else None


def read_photo(source: Source) -> np.ndarray:
    with _photo_bytes(source) as file:
        return _decoded(source.name, file)


def read_what_decodes(source: Source) -> tuple[np.ndarray, str | None]:
    """The pixels, and the damage if there is any."""
    try:
        return read_photo(source), None
    except DamagedPhotoError as error:
        return error.rgb, error.reason


def decode_photo(name: str, encoded: bytes) -> np.ndarray:
    try:
        return _decoded(name, BytesIO(encoded))
    except DamagedPhotoError as error:  # without the pixels, which would travel with the error
        raise UnreadableError(name, error.reason) from None


@contextmanager
def opened_photo(source: Source) -> Iterator[Image.Image]:
    with _photo_bytes(source) as file, _opened(source.name, file) as image:
        yield image


def _photo_bytes(source: Source) -> BinaryIO:
    if source.path.suffix.lower() in RAW_SUFFIXES:
        raise UnreadableError(source.name, "RAW, HEIC and JPEG XL photos are not read. Export it as JPEG or TIFF.")
    return open_bytes(source)


def _decoded(name: str, file: BinaryIO) -> np.ndarray:
    with _opened(name, file) as image:
        rgb, damage = None, None
        if image.format in ("JPEG", "MPO") and image.mode != "CMYK":
            rgb, damage = decode_jpeg(_whole(file))
        elif _is_deep(image):
            rgb = _deep(_whole(file))
        rgb = _by_pillow(image) if rgb is None else _turned(rgb, image)
    if damage:
        error = DamagedPhotoError(name, _damaged(damage))
        error.rgb = rgb
        raise error
    return rgb


def _whole(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()


def _is_deep(image: Image.Image) -> bool:
    """Of 16-bit colour, Pillow would keep the upper byte alone."""
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return bool(max(image.tag_v2.get(TiffImagePlugin.BITSPERSAMPLE, (1,))) > 8)
    return image.mode.startswith("I") or (isinstance(image, PngImageFile) and ";16" in str(image.tile[0].args))


def _deep(encoded: bytes) -> np.ndarray:
    import rasterio  # GDAL is slow to load

    try:
        with (
            warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning),
            rasterio.MemoryFile(encoded) as file,
            file.open(driver=["GTiff", "PNG", "JP2OpenJPEG"]) as raster,
        ):
            bands = raster.read([1, 2, 3] if raster.count >= 3 else [1])
    except rasterio.errors.RasterioError as error:
        raise ValueError("its pixels cannot be decoded") from error
    return np.repeat(to_8_bit(bands.transpose(1, 2, 0)), 3 // len(bands), axis=2)


def _turned(rgb: np.ndarray, image: Image.Image) -> np.ndarray:
    if (orientation := image.getexif().get(ExifTags.Base.Orientation, 1)) == 1:
        return rgb
    stored = Image.fromarray(rgb)
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    return _by_pillow(stored)


def _by_pillow(image: Image.Image) -> np.ndarray:
    ImageOps.exif_transpose(image, in_place=True)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _has_second_page(image: TiffImagePlugin.TiffImageFile) -> bool:
    page = 0
    while True:
        try:
            image.seek(page := page + 1)
        except EOFError:
            return False
        except OSError, SyntaxError, ValueError, TypeError:  # a page that cannot be read; its tags may have been
            return not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & THUMBNAIL_OR_MASK
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & THUMBNAIL_OR_MASK:
            return True


def _damaged(cause: object) -> str:
    return f"the photo is damaged or cut short ({cause}). Copy it from the card again."


@contextmanager
def _opened(name: str, file: BinaryIO) -> Iterator[Image.Image]:
    try:
        with Image.open(file, formats=FORMATS) as image:
            if image.width * image.height > MAX_PHOTO_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError as error:
        reason = f"the photo is over the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels. Cut it into smaller ones."
        raise UnreadableError(name, reason) from error
    except (UnidentifiedImageError, ImportError) as error:  # once imported, Ultralytics makes Pillow try a plugin
        raise UnreadableError(
            name, "this is not a JPEG, PNG, TIFF, WebP, BMP, AVIF, JPEG 2000 or GIF photo."
        ) from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise UnreadableError(name, _damaged(error)) from error
