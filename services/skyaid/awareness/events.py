"""Cuts the awareness timeline into events: a new one begins where the smoothed level returns to 0."""

from dataclasses import replace

import numpy as np

from skyaid.types import Event

SMOOTHING_S = 0.25  # a one-sided Gaussian, so that a live stream gets the same events as its recording
RISEN, RETURNED = 0.75, 0.5
UNDERSTOOD = 2  # nobody finishes a task below this level, so a fall from lower is a lapse within it


def smoothed_level(t_s: np.ndarray, levels: np.ndarray) -> float:
    """At the last of these times."""
    return float(np.average(levels, weights=np.exp(-0.5 * ((t_s[-1] - t_s) / SMOOTHING_S) ** 2)))


def advance(event: Event, t_s: float, level: float) -> tuple[Event, list[Event]]:
    """The event that is open after this frame, and the one that it closed, if any."""
    event = replace(event, end_s=t_s)
    if event.peak_level >= UNDERSTOOD and level < RETURNED:
        return replace(event, start_s=t_s, peak_level=0), [event]
    return replace(event, peak_level=max(event.peak_level, int(level + 1 - RISEN))), []
