"""The four nodes' features, for serving and for training alike.

Positions are relative to the patient and in the patient's lengths, so neither the frame's size nor the camera's
drift changes them. An absent node, or a joint out of view, is zeros.
"""

import numpy as np

from skyaid.boxes import centres, sides, sizes
from skyaid.skeleton import JOINTS, MIN_JOINT_SCORE

NODES = ("bystander", "instructor", "patient", "drone")
BYSTANDER, INSTRUCTOR, PATIENT, DRONE = range(4)
PRESENT, POSITION = 0, slice(1, 4)  # x, y and log depth; then width, height, and x, y, seen for each joint
NODE_FEATURES = 6 + 3 * JOINTS


def node_features(xyxy: np.ndarray, depth: np.ndarray, keypoints: np.ndarray) -> np.ndarray:
    """Boxes [..., 4, 4], depths [..., 4] and keypoints [..., 4, 17, 3] -> [..., 4, NODE_FEATURES].

    An absent node has an empty box, and an unknown depth is 0. The patient must be present.
    """
    present, centre, own_px = sizes(xyxy) > 0, centres(xyxy), np.maximum(sizes(xyxy), 1)
    length_px = own_px[..., PATIENT, None, None]
    offset = np.arcsinh((centre - centre[..., PATIENT, None, :]) / length_px)  # linear nearby, and bounded far off
    patient_depth = depth[..., PATIENT, None]
    log_depth = np.log(np.where(depth > 0, depth, patient_depth) / patient_depth)
    seen = keypoints[..., 2:] >= MIN_JOINT_SCORE
    joints = np.concatenate([2 * (keypoints[..., :2] - centre[..., None, :]) / own_px[..., None, None], seen], axis=-1)
    parts = [present[..., None], offset, log_depth[..., None], np.arcsinh(sides(xyxy) / length_px)]
    features = np.concatenate([*parts, (joints * seen).reshape(*present.shape, -1)], axis=-1)
    return (features * present[..., None]).astype(np.float32)


def scene_features(nodes: np.ndarray, embedding: np.ndarray) -> np.ndarray:
    """What awareness reads of one frame: the bystander's box and keypoints, and the whole graph's embedding."""
    return np.concatenate([nodes[..., BYSTANDER, :], embedding.reshape(*embedding.shape[:-2], -1)], axis=-1)
