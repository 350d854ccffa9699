"""Runs the pose model on crops, and puts the keypoints back into the frame."""

import numpy as np

from skyaid.boxes import sides
from skyaid.crops import windows
from skyaid.models.runner import Runner
from skyaid.observation import PoseCrops
from skyaid.skeleton import JOINTS

MIN_LYING_ASPECT, MAX_UPRIGHT_ASPECT = 0.9, 2.0
UPRIGHT_ADVANTAGE = 1.1


class PoseStage:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def __call__(self, crops: PoseCrops) -> np.ndarray:
        """[N, 17, 3] as x, y and score, in pixels of the full-size frame."""
        width, height = sides(crops.xyxy).T
        found = [self._best_view(*crop) for crop in zip(crops.pixels, width / np.maximum(height, 1), strict=True)]
        keypoints, squares = np.array(found, np.float32).reshape(-1, JOINTS, 3), windows(crops.xyxy)[:, None]
        keypoints[..., :2] = squares[..., :2] + keypoints[..., :2] * squares[..., 2:]
        return keypoints

    def _best_view(self, pixels: np.ndarray, aspect: float) -> np.ndarray:
        """The model knows people best upright, so a wide box is also tried turned either way."""
        views = []
        for turns in (1, 3) if aspect > MAX_UPRIGHT_ASPECT else (0, 1, 3) if aspect > MIN_LYING_ASPECT else (0,):
            # One crop a call: on a CPU a batch is no faster, and each new batch size has to be compiled.
            x, y, score = self._runner(np.ascontiguousarray(np.rot90(pixels, turns))[None])["keypoints"][0].T
            for _ in range(turns):
                x, y = 1 - y, x
            views.append((score.mean() * (1 if turns else UPRIGHT_ADVANTAGE), np.column_stack([x, y, score])))
        return max(views, key=lambda view: view[0])[1]
