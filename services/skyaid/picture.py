"""`detect`: one picture in and boxes out, with no job folder."""

from functools import lru_cache

import numpy as np

from skyaid.errors import InputError
from skyaid.media.photo import MAX_PHOTO_PIXELS
from skyaid.models.folders import read_models
from skyaid.pipeline.chain import StreamState, advance
from skyaid.pipeline.local import default_threads
from skyaid.pipeline.stages import Stages, build_stages
from skyaid.settings import Options
from skyaid.types import Detections


def detect(rgb: np.ndarray, models: str | None = None) -> Detections:
    """The people in a uint8 RGB array [H, W, 3], best first, with the scores that `analyze` gives them in a photo.

    `models` is a model set's name or folder. It is loaded at the first call, and kept.
    """
    rgb = np.ascontiguousarray(rgb)
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise InputError(f"expected uint8 RGB of shape (height, width, 3), got {rgb.dtype} of shape {rgb.shape}.")
    if rgb.shape[0] * rgb.shape[1] > MAX_PHOTO_PIXELS:
        raise InputError(f"the picture is over the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels.")
    stages = _stages(models)
    state, _ = advance(stages, StreamState(), stages.detection("picture", 0, 0.0, rgb))
    sightings = sorted(state.finish().sightings, key=lambda one: -one.score)
    xyxy = np.array([one.best.box for one in sightings], np.float32).reshape(-1, 4)
    return Detections(xyxy, np.array([one.score for one in sightings], np.float32))


@lru_cache(2)
def _stages(models: str | None) -> Stages:
    return build_stages(read_models(models), Options(), default_threads())
