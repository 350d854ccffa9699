"""Turns pairs of sightings that show one object into one sighting for each object."""

from bisect import bisect_left, insort
from collections.abc import Iterable

from skyaid.results.records import OtherView, SightingRecord


class Group:
    """One object's sightings, no two of which were in view together."""

    def __init__(self, first: SightingRecord) -> None:
        self.members = [first]
        self._spans_s = {first.source: [(first.first_s, first.last_s)]}

    def admits(self, one: SightingRecord) -> bool:
        spans_s = self._spans_s.get(one.source, [])
        at = bisect_left(spans_s, (one.first_s,))
        return not any(
            first_s <= one.last_s and one.first_s <= last_s for first_s, last_s in spans_s[max(at - 1, 0) : at + 1]
        )

    def add(self, one: SightingRecord) -> None:
        self.members.append(one)
        insort(self._spans_s.setdefault(one.source, []), (one.first_s, one.last_s))


def merged(sightings: list[SightingRecord], pairs: Iterable[tuple[int, int]]) -> list[SightingRecord]:
    """Best first, in and out; `pairs` are ids, surest first. A group's best stays, and lists the rest under `also`."""
    groups = {one.id: Group(one) for one in sightings}
    for pair in pairs:
        small, large = sorted((groups[one] for one in pair), key=lambda group: len(group.members))
        if small is not large and all(map(large.admits, small.members)):
            for one in small.members:
                large.add(one)
                groups[one.id] = large
    views: dict[Group, list[SightingRecord]] = {}
    for one in sightings:
        views.setdefault(groups[one.id], []).append(one)
    return [
        best.model_copy(update={"also": [OtherView(**dict(one)) for one in others]}) if others else best
        for best, *others in views.values()
    ]
