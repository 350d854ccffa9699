"""The bundled detector, on real people laid on made-up ground."""

import numpy as np
import pytest

from sample.people import place
from sample.scenes import meadow
from skyaid.boxes import iou
from skyaid.detection.tiles import tiles
from skyaid.models.manifest import InputSizes
from skyaid.tracking.duplicates import duplicate_groups


def assert_finds_exactly(stages, rgb, boxes, min_iou=0.5):
    found = stages.detection("test", 0, 0.0, rgb).people
    found = found[np.unique(duplicate_groups(found))]
    found = found[found.score >= stages.min_score]
    assert len(found) == len(boxes)
    assert (iou(np.array(boxes, float).reshape(-1, 1, 4), found.xyxy).max(axis=1, initial=0) >= min_iou).all()


@pytest.mark.parametrize("turn_deg", [0, 90])
@pytest.mark.parametrize("length_px", [24, 60, 150, 260, 450, 700])
def test_exactly_one_person_of_any_size_is_one_box(search_stages, people, length_px, turn_deg):
    rgb = meadow(1280, 720)
    box = place(rgb, people[0], (600, 360), length_px, turn_deg)
    assert_finds_exactly(search_stages, rgb, [box])


def test_people_on_seams_and_corners_of_tiles_are_one_box_each(search_stages, people):
    rgb = meadow(3840, 2160)
    *_, x, y = tiles(3840, 2160, InputSizes().max_tile_pixels)[0].own_xyxy
    places = [((x, y), 60), ((x, 300), 40), ((x + 128, 700), 90), ((500, y), 240), ((3000, y - 128), 50)]
    places += [((x - 16, 1800), 150), ((16, 30), 56), ((3824, 2130), 56)]
    boxes = [place(rgb, people[0], centre_xy, length_px) for centre_xy, length_px in places]
    assert_finds_exactly(search_stages, rgb, boxes)


@pytest.mark.parametrize("mode", ["search_stages", "assist_stages"])
@pytest.mark.parametrize("x", [240, 310, 400], ids=["at the knees", "at the hips", "at the chest"])
def test_a_bystander_kneeling_over_a_patient_is_two_boxes(request, people, mode, x):
    rgb = meadow(640, 480)
    patient = place(rgb, people[0], (320, 330), 330, -90)
    above_the_knee = people[1][: len(people[1]) * 7 // 10]
    bystander = place(rgb, above_the_knee, (x, 235), 200)
    assert_finds_exactly(request.getfixturevalue(mode), rgb, [patient, bystander], min_iou=0.3)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (33, 47), (720, 1280)])
@pytest.mark.parametrize("grey", [0, 255])
def test_a_blank_frame_of_any_shape_holds_nobody(search_stages, assist_stages, shape, grey):
    for stages in (search_stages, assist_stages):
        assert_finds_exactly(stages, np.full((*shape, 3), grey, np.uint8), [])


def test_keypoints_land_on_the_person_standing_or_lying(assist_stages, people):
    # Read off the photo, as shares of the first cut-out's width and height.
    nose, right_ankle = np.array([0.44, 0.09]), np.array([0.10, 0.92])
    for turn_deg, (head, foot) in ((0, (nose, right_ankle)), (90, [(y, 1 - x) for x, y in (nose, right_ankle)])):
        rgb = meadow(640, 480)
        x1, y1, x2, y2 = place(rgb, people[0], (320, 240), 300, turn_deg)
        keypoints = assist_stages.assist.pose(assist_stages.detection("test", 0, 0.0, rgb).closeup.pose_crops)[0]
        head_xy, foot_xy = np.array([head, foot]) * (x2 - x1, y2 - y1) + (x1, y1)
        assert np.linalg.norm(keypoints[0, :2] - head_xy) < 15
        assert np.linalg.norm(keypoints[15:, :2] - foot_xy, axis=1).min() < 25
