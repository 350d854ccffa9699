import numpy as np
import pytest
from PIL import Image

from sample import scenes
from skyaid import detect
from skyaid.errors import InputError
from skyaid.job import analyze


def test_an_array_gives_the_boxes_and_scores_of_the_same_photo(tmp_path):
    Image.fromarray(rgb := next(scenes.fly_over(1, (640, 360)))).save(tmp_path / "a.png")
    sightings, found = analyze([tmp_path / "a.png"], tmp_path / "out").result.sightings, detect(rgb)
    assert len(found) >= 3
    assert found.xyxy == pytest.approx(np.array([one.box for one in sightings]), abs=0.1)
    assert found.score == pytest.approx([one.score for one in sightings], abs=1e-3)


def test_a_reversed_view_of_an_empty_picture_gives_no_boxes():
    found = detect(np.zeros((90, 160, 3), np.uint8)[..., ::-1])
    assert (found.xyxy.shape, found.score.shape) == ((0, 4), (0,))


@pytest.mark.parametrize("shape", [(9, 9), (9, 9, 4), (3, 9, 9), (0, 9, 3)])
def test_another_shape_is_named(shape):
    with pytest.raises(InputError, match=f"got uint8 of shape .{shape[0]}, "):
        detect(np.zeros(shape, np.uint8))


def test_floats_are_refused_since_their_range_is_a_guess():
    with pytest.raises(InputError, match="got float32"):
        detect(np.zeros((9, 9, 3), np.float32))
