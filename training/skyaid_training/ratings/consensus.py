"""What the raters of a video say together, and how far they agree."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from sklearn.metrics import cohen_kappa_score

from skyaid.awareness.levels import LEVELS
from skyaid.models.card import table
from skyaid_training.awareness.recordings import NO_EVENT
from skyaid_training.ratings.spans import EVENT, Span

HIGH = 3
Clocks = dict[str, np.ndarray]
"""The rising times of some frames, and their indices."""


def scores_at(spans: Iterable[Span], level: str, clocks: Clocks) -> dict[str, np.ndarray]:
    """By rater. NaN is unrated."""
    scores = defaultdict[str, np.ndarray](lambda: np.full(len(next(iter(clocks.values()))), np.nan))
    for span in spans:
        if span.kind == level:
            scores[span.rater][_rows(span, clocks)] = int(span.value)
    return scores


def highs_at(spans: Sequence[Span], clocks: Clocks) -> np.ndarray:
    """[T, 3]: 1 where the raters' mean is 3 or more."""
    high = np.full((len(clocks["t_s"]), len(LEVELS)), np.nan, np.float32)
    for column, level in enumerate(LEVELS):
        if scores := [*scores_at(spans, level, clocks).values()]:
            raters = np.isfinite(scores).sum(axis=0)
            high[raters > 0, column] = (np.nansum(scores, axis=0) >= HIGH * raters)[raters > 0]
    return high


def events_at(spans: Sequence[Span], clocks: Clocks) -> np.ndarray:
    """Each frame's event, by the first rater who marked any. A run of spans with one name is one event."""
    marked, events = [span for span in spans if span.kind == EVENT], np.full(len(clocks["t_s"]), NO_EVENT)
    number, name = NO_EVENT, None
    for span in (span for span in marked if span.rater == marked[0].rater):
        number, name = number + (span.value != name or span.value == EVENT), span.value
        events[_rows(span, clocks)] = number
    return events


def agreement(spans: Sequence[Span]) -> list[str]:
    """A table over each pair of raters, weighted by the time that both rated; or by the frames."""
    videos, rows = defaultdict[tuple[str, str], list[Span]](list), []
    for span in spans:
        videos[span.video, span.clock].append(span)
    for level in LEVELS:
        pairs = [np.zeros((0, 3))]
        for (_, clock), some in videos.items():
            edges = np.unique([(span.start, span.end) for span in some])
            for a, b in combinations(scores_at(some, level, {clock: edges[:-1]}).values(), 2):
                pairs.append(np.column_stack([a, b, np.diff(edges)])[np.isfinite(a + b)])
        a, b, weight = np.vstack(pairs).T
        if len(weight):
            with warnings.catch_warnings(action="ignore"):  # it is undefined where all give one score
                kappa = cohen_kappa_score(
                    [*a, *b], [*b, *a], labels=range(1, 6), weights="quadratic", sample_weight=[*weight, *weight]
                )
            shares = (np.average(same, weights=weight) for same in (a == b, (a >= HIGH) == (b >= HIGH)))
            rows.append([level, *(f"{value:.2f}" for value in (kappa, *shares))])
    header = ["level", "quadratic kappa", "same score", "same high or low"]
    return table(header, rows) if rows else ["No stretch has two raters, so their agreement is unknown."]


def _rows(span: Span, clocks: Clocks) -> slice:
    return slice(*clocks[span.clock].searchsorted([span.start, span.end]))
