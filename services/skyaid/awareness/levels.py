"""Endsley's levels: each one counts only if those before it are high."""

import numpy as np

from skyaid.types import Level

LEVELS: tuple[Level, ...] = ("perception", "comprehension", "projection")
TERNARY_BY_LEVEL = np.array([0, 1, 1, 2])


def level_of(high: np.ndarray) -> np.ndarray:
    """[..., 3] of perception, comprehension and projection -> 0 to 3. Low, high, high is 0."""
    return np.cumprod(high, axis=-1).sum(axis=-1)
