"""The model's window, resampled in seconds so that the frame rate does not change the answer."""

import numpy as np


def window_at(end_s: float, t_s: np.ndarray, features: np.ndarray, steps: int, rate_hz: float) -> np.ndarray:
    """[steps, F], interpolated from features [T, F] at times [T]. Before the first of them, that one is repeated."""
    position = np.interp(end_s - np.arange(steps)[::-1] / rate_hz, t_s, np.arange(len(t_s)))
    before = position.astype(int)
    share = (position - before)[:, None].astype(np.float32)
    return features[before] * (1 - share) + features[np.minimum(before + 1, len(t_s) - 1)] * share
