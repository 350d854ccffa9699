"""Fly-overs composed from check images, under vegetation that passes faster than the ground since it is nearer."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from skyaid.boxes import iou
from skyaid.pipeline.chain import StreamState, advance
from skyaid_training.data.augment import blend, foliage
from skyaid_training.data.sets import read_set

FRAMES, GROUND_STEP_PX, CANOPY_STEP_PX = 8, 6, 45
COVER, CLUMP_PX = 0.35, 256
MIN_IOU = 0.25


def fly_over(rgb, texture, rng):
    height, width = rgb.shape[0], rgb.shape[1] - FRAMES * GROUND_STEP_PX
    rows, columns = height // CLUMP_PX + 1, (width + FRAMES * CANOPY_STEP_PX) // CLUMP_PX + 1
    alpha = np.block([[foliage((CLUMP_PX,) * 2, COVER, rng) for _ in range(columns)] for _ in range(rows)])
    leaves = cv2.resize(texture, alpha.shape[::-1])
    for n in range(FRAMES):
        canopy = np.s_[:height, n * CANOPY_STEP_PX : n * CANOPY_STEP_PX + width]
        blend(frame := rgb[:, n * GROUND_STEP_PX :][:, :width].copy(), leaves[canopy], alpha[canopy])
        yield frame


def judged(found, sample, counted):
    """The best score on each person who counts, and the scores that are on nobody. `found` is boxes by score."""
    best, false = np.zeros(len(sample.xyxy)), []
    for score, boxes in found:
        on = iou(np.array(boxes)[:, None], sample.xyxy).max(axis=0) >= MIN_IOU
        best[on] = np.maximum(best[on], score)
        false += [] if on.any() else [score]
    return best[counted], false


@pytest.fixture(scope="module", params=[("aerial_wilderness", 4), ("aerial_visdrone", 8)], ids=lambda pair: pair[0])
def missed(request, data, search_stages):
    """The share of people whom single frames miss, and whom sightings miss when as many of them are false."""
    name, step = request.param
    rng, textures = np.random.default_rng(0), read_set(data / "aerial_empty", "fit")
    samples = [sample for sample in read_set(data / name, "val") if len(sample.xyxy)]
    single, single_false, over, over_false = [], [], [], []
    for sample in samples[::step]:
        rgb, state, tracks, sightings, margin = sample.read(), StreamState(), {}, [], FRAMES * GROUND_STEP_PX
        counted = ~sample.ignore & (sample.xyxy[:, 0] >= margin) & (sample.xyxy[:, 2] <= rgb.shape[1] - margin)
        for n, frame in enumerate(fly_over(rgb, textures[rng.integers(len(textures))].read(), rng)):
            seen, shift = search_stages.detection("a", n, n / 2, frame), np.array([n * GROUND_STEP_PX, 0] * 2)
            alone = advance(search_stages, StreamState(), replace(seen, frame=replace(seen.frame, t_s=0)))[1].people
            best, false = judged([(one.score, [one.xyxy + shift]) for one in alone], sample, counted)
            single, single_false = [*single, *best], single_false + false
            state, result = advance(search_stages, state, seen)
            sightings += result.finished.sightings
            for one in result.people:
                tracks.setdefault(one.track, []).append(one.xyxy + shift)
        found = [(one.score, tracks[one.id]) for one in sightings + state.finish().sightings]
        best, false = judged(found, sample, counted)
        over, over_false = [*over, *best], over_false + false

    allowed = len(single_false) // FRAMES  # as many as one frame of each pass gives at the default score
    threshold = sorted([*over_false, *[0] * (allowed + 1)], reverse=True)[allowed]
    return np.mean(np.equal(single, 0)), np.mean(np.less_equal(over, threshold))


@pytest.mark.long
def test_evidence_over_frames_halves_the_missed(missed, record_property):
    record_property("missed", np.round(missed, 3).tolist())
    assert missed[1] <= missed[0] / 2
