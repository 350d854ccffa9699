"""What a job has analysed of each source, and the gaps that it has left."""

from dataclasses import replace
from itertools import groupby

from skyaid.results.records import SourceRecord, rounded
from skyaid.types import FrameInfo, Gap


class Gaps:
    def __init__(self, sources: dict[str, SourceRecord], interval_s: float) -> None:
        """`sources` are read as they stand, since a live one grows."""
        self._sources, self._planned_s = sources, interval_s
        self._gaps: list[Gap] = []
        self._failed: Gap | None = None  # the frames that have failed since the last good one
        self._unfinished: dict[str, FrameInfo | None] = dict.fromkeys(sources)  # with each one's last analysed frame
        self.interval_s = interval_s  # or the longest time between two analysed frames, where that is longer

    def __len__(self) -> int:
        return len(self._gaps)

    @property
    def all_ended(self) -> bool:
        return not self._unfinished

    def analysed(self, frame: FrameInfo, damage: str | None) -> None:
        if self._sources[frame.source].kind == "photo":
            self._gaps += [Gap(frame.source, 0, 0, damage)] if damage else []
            return self.ended(frame.source)
        self._close_failed(frame.t_s)
        last, self._unfinished[frame.source] = self._unfinished[frame.source], frame
        if last and (self._planned_s or frame.index > last.index + 1):
            self.interval_s = max(self.interval_s, round(frame.t_s - last.t_s, 3))

    def lost(self, gap: Gap) -> None:
        """A gap of no length in a video is a frame that failed. It stands for all between its analysed neighbours."""
        if self._sources[gap.source].kind == "photo":
            self._gaps.append(gap)
            self.ended(gap.source)
        elif gap.end_s > gap.start_s:
            self._gaps.append(gap)
        elif self._failed and self._failed.reason == gap.reason:
            self._failed = replace(self._failed, end_s=gap.end_s)
        else:
            start_s = gap.start_s if self._failed else self._reached_s(gap.source)
            self._close_failed(gap.start_s)
            self._failed = replace(gap, start_s=start_s)

    def ended(self, source: str) -> None:
        self._close_failed(self._sources[source].duration_s)
        self._unfinished.pop(source, None)

    def listed(self, unfinished_reason: str) -> list[Gap]:
        """In order. Whatever has not been reached is a gap too, with this reason."""
        gaps = [*self._gaps, *([self._failed] if self._failed else [])]
        gaps += [Gap(name, 0, 0, source.left_out) for name, source in self._sources.items() if source.left_out]
        gaps += [
            Gap(name, self._reached_s(name), self._sources[name].duration_s, unfinished_reason)
            for name in self._unfinished
        ]
        order = {name: number for number, name in enumerate(self._sources)}
        return [rounded(gap) for gap in sorted(gaps, key=lambda gap: (order[gap.source], gap.start_s))]

    def _reached_s(self, source: str) -> float:
        return last.t_s if (last := self._unfinished[source]) else 0.0

    def _close_failed(self, until_s: float) -> None:
        if self._failed:
            self._gaps.append(replace(self._failed, end_s=max(until_s, self._failed.end_s)))
            self._failed = None


def lost_s(gaps: list[Gap]) -> float:
    """Of gaps in order. Time that two of them share is counted once."""
    total_s = 0.0
    for _, in_source in groupby(gaps, key=lambda gap: gap.source):
        until_s = 0.0
        for gap in in_source:
            total_s += max(gap.end_s - max(gap.start_s, until_s), 0)
            until_s = max(until_s, gap.end_s)
    return total_s
