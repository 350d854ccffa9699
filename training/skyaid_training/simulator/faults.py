"""How the served detector and pose model err on whole people, measured on the photos kept back from their training."""

from importlib.resources import files
from typing import Self

import cv2
import numpy as np
from pydantic import BaseModel

from skyaid.boxes import iou, sizes
from skyaid.errors import InputError
from skyaid.pipeline.chain import StreamState, advance
from skyaid.pipeline.stages import Stages
from skyaid.skeleton import HEAD, JOINTS, MIN_JOINT_SCORE, MIRRORED
from skyaid_training.data.samples import Sample

MIN_PERSON_PX = 80
TAKES = 6
CLEARLY = 2 / 3  # from the side, left and right fit about as well either way
BODY = slice(HEAD.stop, JOINTS)


class Faults(BaseModel):
    """Errors are robust standard deviations in body lengths. A bias stays from frame to frame, and jitter does not."""

    people: int
    missed: float  # the share of frames, of someone who is found in another
    box_bias: float
    box_jitter: float
    joint_bias: list[float]
    joint_jitter: list[float]
    dropped: float  # of the joints in view
    imagined: float  # of the face's points out of view
    swapped: float  # left for right
    depth_error: float  # in log depth; the simulator gets it from its boxes, as serving does

    @classmethod
    def bundled(cls) -> Self:
        return cls.model_validate_json((files(__package__) / "faults.json").read_bytes())


def measure_faults(stages: Stages, samples: list[Sample]) -> Faults:
    """Each photo is taken several times, shaken and compressed as a video's frames are."""
    assert stages.assist is not None
    rng, boxes, joints, truths, depth_errors = np.random.default_rng(0), [], [], [], []
    for sample in samples:
        whole = sample.keypoints[:, BODY, 2].all(axis=1) & (sizes(sample.xyxy) >= MIN_PERSON_PX)
        if not whole.any():
            continue
        rgb = sample.read()
        takes = [_take(stages, rgb, rng) for _ in range(TAKES)]
        for xyxy, truth in zip(sample.xyxy[whole], sample.keypoints[whole], strict=True):
            box, pose = np.full((TAKES, 4), np.nan), np.full((TAKES, JOINTS, 3), np.nan)
            for take, people in enumerate(takes):
                best = max(people, key=lambda one: iou(one[0], xyxy), default=None)
                if best is not None and iou(best[0], xyxy) >= 0.5:
                    box[take], pose[take] = (best[0] - xyxy) / sizes(xyxy), best[1]
                    depths = stages.assist.depth(rgb, (rgb.shape[1], rgb.shape[0]), np.array([best[0], xyxy]))
                    depth_errors.append(np.log(depths[0] / depths[1]))
            if np.isfinite(box[:, 0]).sum() >= 2:
                scale = np.array([sizes(xyxy), sizes(xyxy), 1])
                boxes.append(box)
                joints.append(pose / scale)
                truths.append(truth / scale)
    if not boxes:
        raise InputError("no whole person with keypoints was found in the images kept back.")

    box, pose, truth = np.array(boxes), np.array(joints), np.array(truths)[:, None]
    found = np.isfinite(box[..., 0])
    straight, crossed = (
        np.linalg.norm(one[..., BODY, :2] - truth[..., BODY, :2], axis=3).mean(axis=2)
        for one in (pose, pose[:, :, MIRRORED])
    )
    pose = np.where((swapped := crossed < CLEARLY * straight)[..., None, None], pose[:, :, MIRRORED], pose)
    seen, in_view = pose[..., 2] >= MIN_JOINT_SCORE, (truth[..., 2] > 0) & found[..., None]
    miss = np.where((seen & in_view)[..., None], pose[..., :2] - truth[..., :2], np.nan)
    return Faults(
        people=len(box),
        missed=_share(~found),
        box_bias=_spread(box),
        box_jitter=_spread(np.diff(box, axis=1) / 2**0.5),
        joint_bias=[_spread(miss[:, :, joint]) for joint in range(JOINTS)],
        joint_jitter=[_spread(np.diff(miss[:, :, joint], axis=1) / 2**0.5) for joint in range(JOINTS)],
        dropped=_share(~seen[in_view]),
        imagined=_share(seen[~in_view & found[..., None]]),
        swapped=_share(swapped[found]),
        depth_error=_spread(np.array(depth_errors)),
    )


def _take(stages: Stages, rgb: np.ndarray, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each person's box and keypoints, in the photo's own pixels."""
    zoom, shift = rng.uniform(0.97, 1.03), rng.uniform(-6, 6, 2)
    matrix = np.column_stack([zoom * np.eye(2), shift])
    shaken = cv2.warpAffine(rgb, matrix, rgb.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    decoded = cv2.imdecode(cv2.imencode(".jpg", shaken, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_COLOR)
    people = advance(stages, StreamState(), stages.detection("", 0, 0, np.asarray(decoded)))[1].people
    return [
        ((one.xyxy - np.tile(shift, 2)) / zoom, (one.keypoints - (*shift, 0)) / (zoom, zoom, 1))
        for one in people
        if one.keypoints is not None
    ]


def _share(flags: np.ndarray) -> float:
    return round(float(flags.sum() / max(flags.size, 1)), 4)


def _spread(errors: np.ndarray) -> float:
    return round(1.4826 * float(np.nanmedian(np.abs(errors))), 4)
