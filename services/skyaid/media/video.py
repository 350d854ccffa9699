"""Decodes chunks of a video into their chosen frames, and a gap for each stretch that is lost or damaged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video import VideoFrame

from skyaid.media.chunks import Chunk
from skyaid.media.container import open_video
from skyaid.media.levels import is_narrow, to_8_bit
from skyaid.media.timeline import Timeline, packets
from skyaid.types import Gap

DAMAGED = "the video is damaged here, so a person could have been missed."
CUT_SHORT = "the file is cut short. Copy it from the card again."
MAX_PIXEL_ASPECT = 4  # a larger one is a fault in the header
MAX_REORDER = 16  # H.264 and HEVC hold back at most this many frames
DECODE_THREADS = 3  # fixed, since the count decides how late an error surfaces, and so where its gap lies


@dataclass(frozen=True)
class Picture:
    """A decoded frame. Turning it into RGB is left to whichever thread analyses it."""

    source: str
    index: int
    t_s: float
    frame: VideoFrame
    pixel_aspect: float = 1.0  # a pixel's width over its height
    damaged: bool = False

    def rgb(self) -> np.ndarray:
        """With square pixels, and upright as the display matrix asks: any quarter turn, mirrored or not."""
        rgb: np.ndarray = self.frame.to_ndarray(format="rgb24", threads=1)
        if self.frame.format.components[0].bits > 8 and is_narrow(rgb):
            rgb = to_8_bit(self.frame.to_ndarray(format="rgb48le", threads=1))
        if 0.01 < abs(np.log(self.pixel_aspect)) <= np.log(MAX_PIXEL_ASPECT):
            rgb = cv2.resize(rgb, None, fx=max(self.pixel_aspect, 1), fy=max(1 / self.pixel_aspect, 1))
        # Not `frame.side_data`, whose reference cycle keeps the pixels until the garbage collector comes by.
        if (matrix := SideDataContainer(self.frame).get("DISPLAYMATRIX")) is None:  # type: ignore[call-arg]
            return rgb
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            rgb, a, d = cv2.transpose(rgb), c, b
        return rgb if min(a, d) >= 0 else cv2.flip(rgb, -1 if max(a, d) < 0 else int(a < 0))


def read_chunks(timeline: Timeline, chunks: Sequence[Chunk]) -> Iterator[Picture | Gap]:
    """Decodes consecutive chunks in one pass. Damage spreads to later frames, so its gap lasts to the next keyframe."""
    name, first, stop = timeline.source.name, chunks[0].first, chunks[-1].stop
    chosen = np.zeros(len(timeline.t_s), bool)
    chosen[[index for chunk in chunks for index in chunk.chosen]] = True
    flagged = np.zeros_like(chosen)
    flagged[timeline.damaged] = True
    expected, damaged_from, damaged_to = first, None, 0

    for index, frame in _decode(timeline, chunks[0].seek_ts, chosen):
        if frame is not None and index >= stop:
            break
        if index < expected and (frame is not None or index < first):
            continue
        lost = chosen[expected:index].any() or flagged[expected : index + 1].any()
        if frame is None or lost or frame.is_corrupt:
            damaged_from = max(expected - 1, first) if damaged_from is None else damaged_from
            damaged_to = max(damaged_to, index + 1 if frame is None else index)
        if frame is None:
            continue
        if (
            damaged_from is not None
            and index >= damaged_to
            and frame.key_frame
            and not (frame.is_corrupt or flagged[index])
        ):
            yield Gap(name, timeline.until_s(damaged_from), timeline.until_s(index), DAMAGED)
            damaged_from = None
        if chosen[index]:
            yield Picture(
                name, index, float(timeline.t_s[index]), frame, timeline.pixel_aspect, damaged_from is not None
            )
        expected = index + 1

    if damaged_from is None and (chosen[expected:stop].any() or flagged[expected:stop].any()):
        damaged_from = expected
    if stop == len(timeline.t_s) and timeline.duration_s > timeline.end_s:
        if damaged_from is not None and stop - damaged_from > MAX_REORDER:
            yield Gap(name, timeline.until_s(damaged_from), timeline.end_s, DAMAGED)
            damaged_from = None
        yield Gap(
            name, timeline.until_s(stop if damaged_from is None else damaged_from), timeline.duration_s, CUT_SHORT
        )
    elif damaged_from is not None:
        yield Gap(name, timeline.until_s(damaged_from), timeline.until_s(stop), DAMAGED)


def _decode(timeline: Timeline, seek_ts: int | None, chosen: np.ndarray) -> Iterator[tuple[int, VideoFrame | None]]:
    """Frames by index, in the order shown. None is a decoding error at or shortly before that index."""
    with open_video(timeline.source) as (container, stream):
        decoder = stream.codec_context
        decoder.thread_type, decoder.thread_count = "AUTO", DECODE_THREADS
        if seek_ts is not None:
            container.seek(seek_ts, stream=stream)
        # An HEVC picture that is marked "non-reference" may still serve a higher temporal layer.
        may_skip = timeline.pts is not None and decoder.name == "h264"
        last = at = -1
        for number, packet in enumerate(chain(packets(container, stream), [None])):
            if packet is not None:
                # The index rides through the decoder as the timestamp.
                at = number if timeline.pts is None else _index_of(timeline.pts, packet.pts)
                packet.pts, packet.dts = at, None
                if may_skip:
                    decoder.skip_frame = "DEFAULT" if at >= 0 and chosen[at] else "NONREF"
            try:
                frames = decoder.decode(packet)
            except av.FFmpegError:
                yield at, None
                frames = _drained(decoder) if packet is None else []
            for frame in frames:
                index = -1 if frame.pts is None else frame.pts
                if timeline.pts is None:  # count, and catch up with the packets after frames were lost
                    index = max(last + 1, index - MAX_REORDER * (decoder.has_b_frames and not frame.key_frame))
                if 0 <= index < len(chosen):
                    last = index
                    yield index, frame


def _drained(decoder: av.VideoCodecContext) -> list[VideoFrame]:
    """What a decoder still holds after an error in the last packets."""
    for _ in range(DECODE_THREADS):
        try:
            return decoder.decode(None)
        except av.FFmpegError:
            continue
    return []


def _index_of(shown_pts: np.ndarray, pts: int | None) -> int:
    """-1 for a packet that is decoded but not shown."""
    if pts is None:
        return -1
    index = int(shown_pts.searchsorted(pts))
    return index if index < len(shown_pts) and shown_pts[index] == pts else -1
