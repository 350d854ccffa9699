"""One rater's mark on one stretch of a video, whatever file it came from."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Literal

from skyaid.errors import InputError

EVENT = "event"
Clock = Literal["t_s", "index"]
SLACK: dict[Clock, float] = {"t_s": 0.11, "index": 1}  # by which a span may run into the next


@dataclass(frozen=True)
class Span:
    file: Path
    line: int
    video: str
    participant: str
    rater: str
    kind: str  # a level, or EVENT
    value: str  # the score, or the event's name; empty where a rater stops
    clock: Clock
    start: float
    end: float = math.nan  # not included; NaN until the rater's next mark

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}"


def settled(spans: Iterable[Span]) -> list[Span]:
    """Each with an end, in order. A last mark lasts as long as that rater's usually do."""
    by_tier, done = defaultdict[tuple[object, ...], list[Span]](list), list[Span]()
    for span in spans:
        by_tier[span.video, span.rater, span.kind, span.clock, span.participant].append(span)
    for tier in by_tier.values():
        tier.sort(key=lambda span: (span.start, span.file, span.line))
        usual = median([b.start - a.start for a, b in pairwise(tier)] or [1])
        latest: Span | None = None
        for span, following in zip(tier, [*(one.start for one in tier[1:]), tier[-1].start + usual], strict=True):
            if not span.value:
                continue
            is_clash = latest and (latest.end > span.start + SLACK[span.clock] or latest.start == span.start)
            if latest and is_clash and latest.value != span.value:
                raise InputError(
                    f"{span.where}: {span.kind} is {span.value}, but {latest.value} for the same time at "
                    f"{latest.where}. Remove one, or name their raters."
                )
            done.append(span := replace(span, end=round(following, 6)) if math.isnan(span.end) else span)
            latest = max(latest or span, span, key=lambda one: one.end)
    return done
