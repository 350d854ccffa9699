"""Runs the pose model on crops, and puts the keypoints back into the frame."""

import numpy as np

from skyaid.models.runner import Runner
from skyaid.pose.crops import PoseCrops
from skyaid.pose.skeleton import JOINTS


class PoseStage:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def __call__(self, crops: PoseCrops) -> np.ndarray:
        """[N, 17, 3] as x, y and score, in pixels of the full-size frame."""
        # One crop a call: on a CPU a batch is no faster, and each new batch size has to be compiled.
        keypoints = np.array([self._runner(pixels[None])["keypoints"][0] for pixels in crops.pixels], np.float32)
        keypoints = keypoints.reshape(-1, JOINTS, 3)
        keypoints[..., :2] = crops.windows[:, None, :2] + keypoints[..., :2] * crops.windows[:, None, 2:]
        return keypoints
