"""The 17 COCO keypoints: nose, eyes, ears, then left and right shoulder, elbow, wrist, hip, knee and ankle."""

JOINTS = 17
HEAD, SHOULDERS, HIPS, KNEES, ANKLES = slice(0, 5), slice(5, 7), slice(11, 13), slice(13, 15), slice(15, 17)
WRISTS = slice(9, 11)
MIRRORED = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15]
BONES = (
    (0, 1), (0, 2), (1, 3), (2, 4), (5, 6), (5, 7), (7, 9), (6, 8), (8, 10),
    (5, 11), (6, 12), (11, 12), (11, 13), (13, 15), (12, 14), (14, 16),
)  # fmt: skip
MIN_JOINT_SCORE = 0.2  # below this, a joint is out of view or a guess
