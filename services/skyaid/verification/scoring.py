"""Combines the detector's score, the verifier's opinion and a box's size on the ground into one score."""

import math
from dataclasses import dataclass

from skyaid.models.manifest import DetectorManifest, VerifierManifest

MAX_PERSON_M = 3.0  # with their shadow, in a loose box
MAX_SIZE_PENALTY = math.log(10)  # no more, since a slope can be much nearer than the take-off point's level


def logit(score: float) -> float:
    return math.log(max(score, 1e-6) / max(1 - score, 1e-6))


def sigmoid(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


@dataclass(frozen=True)
class Scoring:
    detector: DetectorManifest
    verifier: VerifierManifest

    def score(self, detector_score: float, verifier_logit: float) -> float:
        """The detector's part is counted from its own sure score, so that any detector can take its place."""
        weights, margin = self.verifier, logit(detector_score) - logit(self.detector.sure_score)
        return sigmoid(weights.verifier_weight * verifier_logit + weights.detector_weight * margin + weights.bias)

    def is_likely(self, score: float) -> bool:
        return score >= self.verifier.likely_score


def sized(score: float, size_m: float) -> float:
    """Lowers the score of something too large for a person. Its odds fall with its area."""
    if size_m <= MAX_PERSON_M:
        return score
    return sigmoid(logit(score) - min(2 * math.log(size_m / MAX_PERSON_M), MAX_SIZE_PENALTY))
