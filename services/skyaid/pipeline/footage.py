"""What a job will read, known before any of it is analysed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from skyaid.errors import UnreadableError
from skyaid.media.chunks import Chunk, plan_chunks
from skyaid.media.photo import read_what_decodes, unread_pages
from skyaid.media.sources import Source
from skyaid.media.timeline import Timeline, read_timeline
from skyaid.media.video import DAMAGED, Picture, read_chunks
from skyaid.types import SHARE_STEP_S, Gap


@dataclass(frozen=True)
class Unread:
    """A frame whose pixels are produced on demand, in the thread that analyses it."""

    source: str
    index: int
    t_s: float
    read: Callable[[], tuple[np.ndarray, str | None]]  # RGB, and its damage if it has any
    person_share: float = 0.0


@dataclass(frozen=True)
class Footage:
    """A video, a photo, or a file that would not open."""

    source: Source
    timeline: Timeline | None = None
    chunks: tuple[Chunk, ...] = ()
    fault: UnreadableError | None = None
    person_shares: tuple[float, ...] = ()  # as `Locator.person_shares` gives them
    left_out: str | None = None  # what else the file holds, which is not analysed

    @property
    def duration_s(self) -> float:
        return self.timeline.duration_s if self.timeline else 0.0

    @property
    def frame_count(self) -> int:
        """How many frames are to be analysed."""
        return sum(len(chunk.chosen) for chunk in self.chunks) if self.timeline else int(self.fault is None)

    def frames(self) -> Iterator[Unread | Gap]:
        name = self.source.name
        if self.fault is not None:
            yield Gap(name, 0.0, 0.0, self.fault.reason)
        elif self.timeline is None:
            yield Unread(name, 0, 0.0, partial(read_what_decodes, self.source), self._share_at(0))
        else:
            reached_s, stop = self.timeline.until_s(self.chunks[0].first), self.chunks[-1].stop
            end_s = self.timeline.until_s(stop) if stop < len(self.timeline.t_s) else self.duration_s
            try:
                for item in read_chunks(self.timeline, self.chunks):
                    if isinstance(item, Gap):
                        yield item
                    else:
                        reached_s = item.t_s
                        yield Unread(name, item.index, item.t_s, partial(_read, item), self._share_at(item.t_s))
            except UnreadableError as error:  # the card was pulled after the file was probed
                yield Gap(name, reached_s, end_s, error.reason)

    def _share_at(self, t_s: float) -> float:
        return self.person_shares[int(t_s // SHARE_STEP_S)] if self.person_shares else 0.0


def probe(source: Source, interval_s: float) -> Footage:
    try:
        if source.is_photo:
            return Footage(source, left_out=unread_pages(source))
        timeline = read_timeline(source)
    except UnreadableError as error:
        return Footage(source, fault=error)
    return Footage(source, timeline, tuple(plan_chunks(timeline, interval_s)), left_out=timeline.left_out or None)


def _read(picture: Picture) -> tuple[np.ndarray, str | None]:
    return picture.rgb(), DAMAGED if picture.damaged else None
