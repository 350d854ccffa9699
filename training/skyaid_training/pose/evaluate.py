"""Scores a pose model through the serving code: COCO keypoint AP from the true boxes."""

import numpy as np

from skyaid.boxes import sides
from skyaid.crops import cut_people
from skyaid.models.runner import Runner
from skyaid.pose.stage import PoseStage
from skyaid_training.data.samples import Sample
from skyaid_training.data.scoring import coco_evaluation


def evaluate_pose(runner: Runner, crop_px: int, samples: list[Sample]) -> dict[str, float]:
    """Upright, and with every picture turned by 90 degrees."""
    return {
        name: _keypoint_ap(PoseStage(runner), crop_px, samples, turned)
        for name, turned in (("keypoint_ap", False), ("keypoint_ap_turned", True))
    }


def _keypoint_ap(stage: PoseStage, crop_px: int, samples: list[Sample], turned: bool) -> float:
    truth, found = [], []
    for sample in samples:
        rows = np.flatnonzero(sample.keypoints[..., 2].any(axis=1))
        rgb, xyxy = sample.read(), sample.xyxy
        width = rgb.shape[1]
        if turned:
            rgb, xyxy = (
                np.ascontiguousarray(np.rot90(rgb)),
                xyxy[:, [1, 2, 3, 0]] * (1, -1, 1, -1) + (0, width, 0, width),
            )
        for row, joints in zip(rows, stage(cut_people(rgb, xyxy, rows, crop_px)), strict=True):
            if turned:
                joints[:, :2] = np.column_stack([width - joints[:, 1], joints[:, 0]])
            box, labelled = sample.xyxy[row], sample.keypoints[row]
            record = {
                "image_id": sample.image_id,
                "bbox": [*box[:2], *sides(box)],
                "area": sample.area[row],
                "iscrowd": 0,
            }
            truth.append(record | {"keypoints": labelled.ravel(), "num_keypoints": int((labelled[:, 2] > 0).sum())})
            found.append(record | {"keypoints": joints.ravel(), "score": float(np.sort(joints[:, 2])[-8:].mean())})
    evaluation = coco_evaluation(truth, found, "keypoints", (np.arange(10, 20) / 20).tolist(), [20])
    return round(float(evaluation.eval["precision"].mean()), 3)
