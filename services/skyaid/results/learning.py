"""Ranks the undecided sightings by what the reviewers have said of those that look like them."""

import numpy as np

from skyaid.results.embeddings import unpacked
from skyaid.results.records import SightingRecord
from skyaid.verification.scoring import logit

MIN_LIKENESS = 0.3  # a decision says nothing of a sighting that is less like it
GAIN = 6.0  # how far a decision moves the logit of its exact likeness
BLOCK = 1024  # decisions that are compared at once, which bounds the memory


def learned_order(sightings: list[SightingRecord]) -> list[SightingRecord]:
    """Best first. A confirmed sighting rises at least as far as those that look like it, and a rejected one stays."""
    known = [one for one in sightings if one.embedding]
    shifts: dict[int, float] = {}
    if any(one.verdict for one in known):
        embeddings = unpacked([str(one.embedding) for one in known])
        verdicts = np.array([one.verdict or "" for one in known])
        undecided = np.flatnonzero(verdicts == "")
        up, down = (_pull(embeddings[undecided], embeddings[verdicts == one]) for one in ("confirmed", "rejected"))
        shifts = {known[row].id: shift for row, shift in zip(undecided, GAIN * (up - down), strict=True)}
        shifts |= {one.id: GAIN for one in known if one.verdict == "confirmed"}
    return sorted(sightings, key=lambda one: (-logit(one.score) - shifts.get(one.id, 0), one.rank))


def _pull(embeddings: np.ndarray, decided: np.ndarray) -> np.ndarray:
    """From 0 to 1, by the nearest decision alone, so that a hundred rejected rocks cannot bury a person."""
    likeness = np.zeros(len(embeddings), np.float32)
    for start in range(0, len(decided), BLOCK):
        likeness = np.maximum(likeness, (embeddings @ decided[start : start + BLOCK].T).max(axis=1))
    return np.interp(likeness, (MIN_LIKENESS, 1), (0, 1))
