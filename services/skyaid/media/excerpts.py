"""Any one frame or short stretch of a job's footage, for someone to look at."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from skyaid.errors import NotFoundError
from skyaid.media.chunks import Chunk
from skyaid.media.photo import read_what_decodes
from skyaid.media.sources import Source
from skyaid.media.timeline import Timeline, read_timeline
from skyaid.media.video import Picture, read_chunks


class Excerpts:
    def __init__(self) -> None:
        self.timeline = lru_cache(16)(read_timeline)

    def picture(self, source: Source, index: int) -> np.ndarray:
        if source.is_photo:
            return read_what_decodes(source)[0]
        timeline = self.timeline(source)
        for picture in pictures(timeline, [index]) if index < len(timeline.t_s) else ():
            return picture.rgb()
        raise NotFoundError(f"{source.name}: it has no frame {index} that can be decoded.")


def pictures(timeline: Timeline, indices: list[int]) -> Iterator[Picture]:
    number = int(timeline.keyframes.searchsorted(indices[0], "right")) - 1
    first, seek_ts = 0, None
    if timeline.pts is not None and number > 1:  # from the keyframe before, as a chunk is read
        first, seek_ts = int(timeline.keyframes[number]), int(timeline.seek_ts[number - 1])
    read = read_chunks(timeline, [Chunk(first, indices[-1] + 1, seek_ts, tuple(indices))])
    return (one for one in read if isinstance(one, Picture))
