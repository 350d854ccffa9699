"""The model's window, resampled in seconds so that the frame rate does not change the answer."""

import numpy as np


def window_at(end_s: float, t_s: np.ndarray, features: np.ndarray, steps: int, rate_hz: float) -> np.ndarray:
    """[steps, F], interpolated from features [T, F] at times [T]. Before the first of them, that one is repeated."""
    return features_at(window_rows(np.array(end_s), t_s, steps, rate_hz), features)


def window_rows(end_s: np.ndarray, t_s: np.ndarray, steps: int, rate_hz: float) -> np.ndarray:
    """[..., steps]: where in `t_s` each step falls, as a row with a fraction."""
    return np.interp(end_s[..., None] - np.arange(steps)[::-1] / rate_hz, t_s, np.arange(len(t_s)))


def features_at(rows: np.ndarray, features: np.ndarray) -> np.ndarray:
    before = rows.astype(int)
    picked, between = features[before].astype(np.float32), rows > before
    share = (rows - before)[between, None].astype(np.float32)
    picked[between] += share * (features[before[between] + 1] - picked[between])
    return picked
