"""Scores a detector and a verifier together, as a search reports photos."""

from dataclasses import dataclass

import numpy as np

from skyaid.pipeline.chain import StreamState, advance
from skyaid.pipeline.stages import Stages
from skyaid.types import Detections
from skyaid_training.data.samples import Sample
from skyaid_training.detector.evaluate import Curve, curve_of


@dataclass(frozen=True)
class Searched:
    curve: Curve
    detector_score: np.ndarray  # this and the next have a row for each of the curve's boxes
    verifier_logit: np.ndarray


def search_photos(stages: Stages, samples: list[Sample]) -> Searched:
    found, parts, pixels = [], [], 0
    for sample in samples:
        rgb = sample.read()
        pixels += rgb.shape[0] * rgb.shape[1]
        sightings = advance(stages, StreamState(), stages.detection("photo", 0, 0.0, rgb))[0].finish().sightings
        xyxy = np.array([one.best.box for one in sightings]).reshape(-1, 4)
        found.append(Detections(xyxy, np.array([one.score for one in sightings])))
        parts += [(one.clearest, one.verifier_logit) for one in sightings]
    curve = curve_of(samples, found, pixels / 1e6)
    return Searched(curve, *np.reshape(parts, (-1, 2))[curve.counted].T)
