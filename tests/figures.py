"""Stick figures, as the pose stage would give them."""

import numpy as np

from skyaid.types import Person

# Head, shoulders, elbows, wrists, hips, knees and ankles, seen from the side.
STANDING = [(0, 0), (0, 25), (5, 55), (10, 80), (0, 80), (0, 125), (0, 170)]
BENDING = [(75, 85), (55, 75), (55, 105), (55, 130), (0, 80), (5, 125), (0, 170)]
ALL_FOURS = [(80, 110), (55, 115), (55, 145), (55, 170), (0, 120), (0, 165), (-45, 168)]
SITTING = [(0, 85), (0, 110), (10, 135), (30, 150), (0, 165), (45, 160), (90, 168)]
LYING = [(y, 160 + x) for x, y in STANDING]
KNEES_UP = [(0, 160), (25, 160), (55, 165), (80, 165), (80, 160), (110, 125), (140, 165)]
KNEELING = [(25, 50), (15, 72), (25, 100), (50, 125), (0, 125), (10, 168), (-35, 168)]
SLUMPED = [(45, 120), (28, 112), (25, 140), (30, 160), (0, 165), (45, 160), (90, 168)]
HEAD_DOWN = [(x, 170 - y) for x, y in STANDING]


def person(track, joints, x=0, score=0.8):
    xy = np.repeat(np.array(joints, float), [5, 2, 2, 2, 2, 2, 2], axis=0) + np.array([x, 0])
    xyxy = np.concatenate([xy.min(axis=0) - 15, xy.max(axis=0) + 15])
    return Person(xyxy, score, track, np.column_stack([xy, np.full(17, 0.7)]), 1.0)
