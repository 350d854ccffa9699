"""Reads photos as upright 8-bit RGB."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from skyaid.errors import UnreadableError
from skyaid.media.files import open_bytes
from skyaid.media.sources import RAW_SUFFIXES, Source

MAX_PHOTO_PIXELS = 170_000_000  # the largest survey cameras have 150 million
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "AVIF")  # some of Pillow's others start programs

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # the limit above takes its place


def check_photo(source: Source) -> None:
    """Reads the header alone."""
    with opened_photo(source):
        pass


def read_photo(source: Source) -> np.ndarray:
    with opened_photo(source) as image:
        return _upright_rgb(image)


def decode_photo(name: str, encoded: bytes) -> np.ndarray:
    with _opened(name, BytesIO(encoded)) as image:
        return _upright_rgb(image)


def _upright_rgb(image: Image.Image) -> np.ndarray:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return cv2.cvtColor(_to_8_bit(np.asarray(image)), cv2.COLOR_GRAY2RGB)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _to_8_bit(grey: np.ndarray) -> np.ndarray:
    """Thermal and raw sensors fill a sliver of the 16-bit range, which would be flat grey unless stretched."""
    if grey.dtype.kind == "u" and np.ptp(grey) >= 2**14:
        return (grey >> 8).astype(np.uint8)
    values = grey.astype(np.float32)
    known = np.isfinite(values) & (np.abs(values) < 1e30)  # mapping tools mark "no data" with NaN or a huge number
    values[~known] = values[known].min() if known.any() else 0
    return cv2.normalize(values, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


@contextmanager
def opened_photo(source: Source) -> Iterator[Image.Image]:
    if source.path.suffix.lower() in RAW_SUFFIXES:
        raise UnreadableError(source.name, "RAW and HEIC photos are not read. Export it as JPEG or TIFF.")
    with open_bytes(source) as file, _opened(source.name, file) as image:
        yield image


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
        raise UnreadableError(name, "this is not a JPEG, PNG, TIFF, WebP, BMP or AVIF photo.") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        reason = f"the photo is damaged or cut short ({error}). Copy it from the card again."
        raise UnreadableError(name, reason) from error
