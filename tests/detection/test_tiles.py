import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skyaid.detection.detector import Detector
from skyaid.detection.suppression import discount_parts, merge
from skyaid.detection.tiles import tiles
from skyaid.models.manifest import InputSizes
from skyaid.types import Detections

MAX_TILE_PIXELS = InputSizes().max_tile_pixels


@pytest.mark.parametrize(("size_wh", "count"), [((1, 1), 1), ((1920, 1080), 1), ((1080, 1920), 1), ((3840, 2160), 4)])
def test_tiles_are_used_only_where_memory_asks(size_wh, count):
    assert len(tiles(*size_wh, MAX_TILE_PIXELS)) == count


@given(st.integers(1, 14000), st.integers(1, 12000))
def test_every_pixel_has_one_owner_that_sees_128_px_round_it(width, height):
    grid = tiles(width, height, MAX_TILE_PIXELS)
    seen, own = np.array([tile.xyxy for tile in grid]), np.array([tile.own_xyxy for tile in grid])
    assert (own[:, 2:] - own[:, :2]).prod(axis=1).sum() == width * height
    assert (seen == np.clip(own + np.array([-128, -128, 128, 128]), 0, [width, height] * 2)).all()
    assert (seen[:, 2:] - seen[:, :2]).prod(axis=1).max() <= MAX_TILE_PIXELS


@pytest.mark.parametrize(("width", "widths"), [(100, [288]), (300, [300]), (640, [640, 288]), (1920, [1920, 744, 288])])
def test_the_pyramid_ends_where_a_frame_filling_person_is_small_enough(width, widths):
    assert [level.shape[1] for level in Detector(None, 0).pyramid(np.zeros((width // 2, width, 3), np.uint8))] == widths


def test_twins_merge_into_their_weighted_mean():
    boxes = np.array([[0, 0, 10, 20], [1, 0, 11, 20], [30, 0, 40, 20]], np.float32)
    merged = merge(Detections(boxes, np.array([0.4, 0.8, 0.5], np.float32)))
    assert merged.score == pytest.approx([0.8, 0.5])
    assert merged.xyxy[0] == pytest.approx([0.8, 0, 10.8, 20])  # weights 0.16 and 0.64


@pytest.mark.parametrize(
    ("inner", "score", "expected"),
    [
        ([0, 0, 40, 40], 0.4, 0.4 * 0.4 / 0.9),
        ([0, 0, 40, 40], 0.8, 0.8 * 0.8 / 0.9),
        ([5, 5, 12, 20], 0.4, 0.4),
        ([20, 80, 90, 120], 0.4, 0.4),
    ],
    ids=["a half", "a clear person in front", "someone far off", "someone beside"],
)
def test_a_box_inside_a_better_one_is_lowered_but_kept(inner, score, expected):
    found = discount_parts(Detections(np.array([[0, 0, 40, 100], inner], float), np.array([0.9, score])))
    assert found.score == pytest.approx([0.9, expected])


def test_detections_name_the_shapes_that_they_expected():
    with pytest.raises(ValueError, match=r"expected xyxy \(N, 4\) and score \(N,\), got \(2, 3\) and \(2,\)"):
        Detections(np.zeros((2, 3)), np.zeros(2))
