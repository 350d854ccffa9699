"""The labels of the public sets as boxes of people, whatever form they were published in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import torch
from scipy.io import loadmat

from skyaid.boxes import sizes

LSP_TO_COCO = [16, 14, 12, 11, 13, 15, 10, 8, 6, 5, 7, 9]  # its first twelve joints; then come the neck and the crown
TEACHER, TEACHER_FLOOR, TEACHER_SURE = "facebook/detr-resnet-50", 0.3, 0.95


@dataclass(frozen=True)
class Labels:
    xyxy: np.ndarray
    ignore: np.ndarray
    keypoints: np.ndarray | None = None  # of the first box


def from_yolo(text: str, size_wh: tuple[int, int]) -> Labels | None:
    """Every class of these sets is a person. None for an image without boxes, which is seldom truly empty."""
    rows = [line.split()[1:] for line in text.splitlines() if line.strip()]
    if not rows or any(len(row) != 4 for row in rows):
        return None
    centre, extent = np.array(rows, float).reshape(-1, 2, 2).transpose(1, 0, 2) * size_wh
    return Labels(np.hstack([centre - extent / 2, centre + extent / 2]), np.zeros(len(rows), bool))


def lsp_joints(file: BinaryIO) -> np.ndarray:
    """[images, 14, 3]: x, y, and whether the joint is visible."""
    return loadmat(file)["joints"].transpose(2, 0, 1)


def from_lsp(joints: np.ndarray, size_wh: tuple[int, int]) -> Labels | None:
    """A box round the joints, or None where too few show. Onlookers are not labelled, so all else is ignored."""
    xy = joints[:, :2]
    seen = (joints[:, 2] > 0) & (xy > 0).all(axis=1) & (xy < size_wh).all(axis=1)
    if seen.sum() < 10 or not seen[12:].all() or not seen[[0, 5]].any():
        return None
    tight = np.concatenate([xy[seen].min(axis=0), xy[seen].max(axis=0)])
    x1, y1, x2, y2 = box = tight + 0.06 * sizes(tight) * np.array([-1, -1, 1, 1])  # hands, feet and girth
    keypoints = np.zeros((17, 3))
    keypoints[LSP_TO_COCO] = np.column_stack([xy[:12], np.full(12, 2)]) * seen[:12, None]
    keypoints[0] = (*xy[12:].mean(axis=0), 2)
    width, height = size_wh
    around = [(0, 0, x1, height), (x2, 0, width, height), (0, 0, width, y1), (0, y2, width, height)]
    return Labels(np.array([box, *around]), np.arange(5) > 0, keypoints)


def teacher() -> Callable[[np.ndarray], Labels]:
    """Labels the people in a photo. Its doubtful boxes are ignored, so that nobody is taught as background."""
    from transformers import AutoImageProcessor, AutoModelForObjectDetection  # an extra

    processor = AutoImageProcessor.from_pretrained(TEACHER)
    model = AutoModelForObjectDetection.from_pretrained(TEACHER).eval()

    @torch.inference_mode()
    def people(rgb: np.ndarray) -> Labels:
        outputs = model(**processor(rgb.copy(), do_resize=False, return_tensors="pt"))
        found = processor.post_process_object_detection(outputs, TEACHER_FLOOR, [rgb.shape[:2]])[0]
        person = found["labels"] == model.config.label2id["person"]
        return Labels(found["boxes"][person].double().numpy(), found["scores"][person].numpy() < TEACHER_SURE)

    return people
