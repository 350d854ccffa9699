"""Reduces frames.jsonl to a chart of fixed size for each source, however long the footage."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from skyaid.results.records import Result, SourceRecord

WIDTH = 900  # the chart's own units, and the most moments that it tells apart
TRACES = ("perception", "comprehension", "projection")
CUES = ("facing_patient", "facing_drone", "approaching", "kneeling", "hands_at_patient", "standing_idle")
NOTICE_BREAK_S = 2.0
TICK_STEPS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400)


@dataclass
class Chart:
    source: SourceRecord
    columns: dict[int, dict[str, Any] | None] = field(default_factory=dict)  # the awareness from each x on
    reasons: Counter[str] = field(default_factory=Counter)
    cues: Counter[str] = field(default_factory=Counter)
    notices: dict[tuple[str, int], list[list[float]]] = field(default_factory=dict)  # a flag by track, or an advisory

    def notice(self, what: str, track: int, t_s: float) -> None:
        spans = self.notices.setdefault((what, track), [[t_s, t_s]])
        if t_s - spans[-1][1] > NOTICE_BREAK_S:
            spans.append([t_s, t_s])
        spans[-1][1] = t_s

    def x(self, t_s: float) -> int:
        return round(WIDTH * t_s / self.source.duration_s)

    @property
    def assessed(self) -> int:
        return self.source.frames_analysed - self.reasons.total()

    @property
    def ticks_s(self) -> range:
        step_s = next(step_s for step_s in TICK_STEPS_S if self.source.duration_s / step_s <= 10)
        return range(0, int(self.source.duration_s) + 1, step_s)

    def bars(self) -> list[tuple[int, int, int]]:
        """Start, end and level of each assessed stretch."""
        runs = [
            (level, next(xs)) for level, xs in groupby(self.columns, lambda x: (self.columns[x] or {}).get("level"))
        ]
        ends = [x for _, x in runs[1:]] + [WIDTH]
        return [(x, end, level) for (level, x), end in zip(runs, ends, strict=False) if level is not None]

    def path(self, trace: str) -> str:
        """An SVG path with y from 0 (certainly high) to 100, which lifts the pen where there is no assessment."""
        moves, pen = [], "M"
        for x, awareness in self.columns.items():
            moves.append(f"{pen}{x} {100 * (1 - awareness[trace]):.0f}" if awareness else "")
            pen = "L" if awareness else "M"
        return "".join(moves)


def charts(result: Result, frames: Iterable[dict[str, Any]]) -> list[Chart]:
    by_source = {
        source.name: Chart(source) for source in result.sources if source.duration_s and source.frames_analysed
    }
    for frame in frames:
        if chart := by_source.get(frame["source"]):
            # Where several frames share a column, the least aware of them shows.
            x, awareness = chart.x(frame["t_s"]), frame["awareness"]
            shown = chart.columns.get(x)
            chart.columns[x] = min(filter(None, (shown, awareness)), key=lambda one: one["level"], default=None)
            chart.reasons.update([] if awareness else [frame["awareness_reason"]])
            chart.cues.update(cue for cue in CUES if awareness and frame["cues"][cue])
            for person in filter(lambda person: person["flag"], frame["people"]):
                chart.notice(person["flag"], person["track"], frame["t_s"])
            if awareness and awareness["advisory"]:
                chart.notice(awareness["advisory"], 0, frame["t_s"])
    return list(by_source.values())
