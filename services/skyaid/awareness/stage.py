"""Assesses one stream. All that it remembers is in `AwarenessState`."""

from dataclasses import dataclass

import numpy as np

from skyaid.awareness.events import advance, smoothed_level
from skyaid.awareness.levels import LEVELS, level_of
from skyaid.awareness.window import window_at
from skyaid.models.manifest import SIMULATION, AwarenessManifest
from skyaid.models.runner import Runner
from skyaid.types import Array, Awareness, Event, FrameInfo

ADVISORY_S = 5.0  # of a level below 2
MAX_BREAK_S = 1.5  # after longer without the pair in view, the past says nothing about the present


@dataclass(frozen=True)
class AwarenessState:
    """The frames that the window still reaches. A stream with no recent assessment has None in its place."""

    bystander: int
    t_s: Array
    features: Array
    levels: Array
    event: Event
    low_since_s: float | None = None

    def finished(self) -> list[Event]:
        return [self.event] if self.event.end_s > self.event.start_s else []


@dataclass(frozen=True)
class Assessment:
    awareness: Awareness | None
    finished: list[Event]


class AwarenessStage:
    def __init__(self, runner: Runner, manifest: AwarenessManifest, advisories: bool | None = None) -> None:
        """By default, only a model that has learned from real ratings raises advisories."""
        self._runner, self._manifest = runner, manifest
        self._advises = manifest.basis != SIMULATION if advisories is None else advisories

    def __call__(
        self, state: AwarenessState | None, frame: FrameInfo, bystander: int | None, features: np.ndarray | None
    ) -> tuple[AwarenessState | None, Assessment]:
        finished, now_s, manifest = [], frame.t_s, self._manifest
        if state is not None and (now_s - state.t_s[-1] > MAX_BREAK_S or bystander not in (None, state.bystander)):
            finished, state = state.finished(), None
        if features is None or bystander is None:
            return state, Assessment(None, finished)
        if state is None:
            event = Event(frame.source, now_s, now_s, 0, manifest.basis)
            state = AwarenessState(bystander, np.zeros(0), features[None][:0], np.zeros(0, int), event)

        start = max(int(state.t_s.searchsorted(now_s - manifest.steps / manifest.rate_hz)) - 1, 0)
        t_s, history = np.append(state.t_s[start:], now_s), np.vstack([state.features[start:], features])
        outputs = self._runner(window_at(now_s, t_s, history, manifest.steps, manifest.rate_hz)[None])
        binary = outputs["binary"][0].astype(float).round(4)  # as it is written out, so that the level follows from it
        level = int(level_of(binary >= 0.5))
        levels = np.append(state.levels[start:], level)
        event, closed = advance(state.event, now_s, smoothed := smoothed_level(t_s, levels))
        low_since_s = None if smoothed >= 1.5 else now_s if state.low_since_s is None else state.low_since_s
        is_sustained = self._advises and low_since_s is not None and now_s - low_since_s >= ADVISORY_S
        perception, comprehension, projection = binary.tolist()
        ternary, advisory = int(outputs["ternary"].argmax()), LEVELS[round(smoothed)] if is_sustained else None
        awareness = Awareness(perception, comprehension, projection, level, ternary, manifest.basis, advisory)
        state = AwarenessState(bystander, t_s, history, levels, event, low_since_s)
        return state, Assessment(awareness, finished + closed)
