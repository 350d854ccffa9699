import os

import cv2
import numpy as np
import pytest
from PIL import Image

from footage import difference, texture
from skyaid.errors import UnreadableError
from skyaid.media.photo import read_photo
from skyaid.media.sources import Source

RGB = texture(150, 91)
GREY = np.repeat(RGB[..., :1], 3, axis=2)


def read(path):
    return read_photo(Source(path.name, path))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(1, RGB), (2, RGB[:, ::-1]), (3, RGB[::-1, ::-1]), (6, np.rot90(RGB)), (8, np.rot90(RGB, -1))],
)
def test_exif_orientation_gives_upright_pixels(tmp_path, suffix, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored).save(
        path := tmp_path / f"photo.{suffix}", exif=exif, **({} if suffix == "tif" else {"quality": 98})
    )
    assert difference(read(path), RGB) < 4


@pytest.mark.parametrize(("mode", "suffix"), [("RGBA", "png"), ("CMYK", "tif"), ("P", "png"), ("RGB", "bmp")])
def test_colour_modes_give_the_plain_picture(tmp_path, mode, suffix):
    image = Image.fromarray(RGB)
    (saved := image.quantize() if mode == "P" else image.convert(mode)).save(path := tmp_path / f"photo.{suffix}")
    shown = np.reshape(saved.getpalette(), (-1, 3))[np.asarray(saved)] if mode == "P" else RGB
    assert difference(read(path), shown) < 1


@pytest.mark.parametrize(
    ("name", "stored", "expected"),
    [
        ("grey.png", GREY[..., 0], GREY),
        ("grey-16.png", GREY[..., 0].astype(np.uint16) * 257, GREY),
        ("grey-16.tif", GREY[..., 0].astype(np.uint16) * 257, GREY),
        ("colour-16.tif", RGB[..., ::-1].astype(np.uint16) * 257, RGB),
        ("thermal-14.tif", GREY[..., 0].astype(np.uint16) * 2 + 7400, GREY),
        ("celsius.tif", GREY[..., 0].astype(np.float32) / 10 - 4, GREY),
    ],
)
def test_bit_depths_give_the_plain_picture(tmp_path, name, stored, expected):
    assert (GREY.min(), GREY.max()) == (0, 255)
    cv2.imwrite(str(tmp_path / name), stored)
    assert difference(read(tmp_path / name), expected) < 1


def test_a_cut_photo_is_not_read_as_half_grey(tmp_path):
    Image.fromarray(RGB).save(path := tmp_path / "cut.jpg")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(UnreadableError, match=r"cut\.jpg: the photo is damaged or cut short"):
        read(path)


def test_postscript_under_a_photos_name_is_not_run(tmp_path):
    Image.fromarray(RGB).save(path := tmp_path / "photo.jpg", format="EPS")
    with pytest.raises(UnreadableError, match="not a JPEG"):
        read(path)


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(path := tmp_path / "photo.jpg")
    with pytest.raises(UnreadableError, match="not a regular file"):
        read(path)
