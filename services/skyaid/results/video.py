"""Writes a video again with its results drawn on, as H.264 in MP4, which every browser plays."""

from collections.abc import Generator, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from skyaid.crops import shrunk
from skyaid.media.chunks import choose_frames
from skyaid.media.excerpts import pictures
from skyaid.media.timeline import Timeline
from skyaid.results.drawing import Record, banner, between, draw
from skyaid.types import Gap

MAX_SIDE_PX = 1920
CLIP_SIDE_PX, CLIP_INTERVAL_S = 1280, 1 / 14
TICK_S = Fraction(1, 90_000)


def write_video(
    path: Path,
    timeline: Timeline,
    records: Iterator[Record],
    gaps: list[Gap],
    clip_s: tuple[float, float] | None = None,
) -> Generator[None]:
    """Yields after each frame. `records` are this video's lines of frames.jsonl, of which there is at least one.

    A clip is smaller and quicker to make, and its clock starts at its own start.
    """
    shown, start_s = np.arange(len(timeline.t_s)), clip_s[0] if clip_s else 0.0
    if clip_s:
        first, stop = timeline.t_s.searchsorted(clip_s).clip(max=len(shown) - 1)
        shown = first + choose_frames(timeline.t_s[first : stop + 1], CLIP_INTERVAL_S)
    before = after = next(records)
    scale = min((CLIP_SIDE_PX if clip_s else MAX_SIDE_PX) / max(before["width"], before["height"]), 1)
    width, height = (max(2 * round(before[side] * scale / 2), 2) for side in ("width", "height"))
    with av.open(str(path.absolute()), "w", options={"movflags": "faststart"}) as container:
        rate = Fraction(len(timeline.t_s) / timeline.end_s).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, {"preset": "ultrafast" if clip_s else "veryfast", "crf": "22"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt, encoder.thread_type = width, height, "yuv420p", "AUTO"
        encoder.time_base, encoder.colorspace, encoder.color_range = TICK_S, Colorspace.ITU709, ColorRange.MPEG
        last_tick = -1
        for picture in pictures(timeline, shown.tolist()):
            while after["index"] < picture.index and (following := next(records, None)):
                before, after = after, following
            rgb: np.ndarray = cv2.resize(shrunk(picture.rgb(), max(width, height)), (width, height))
            analysed = picture.index == after["index"]
            if analysed or not any(gap.start_s <= picture.t_s < gap.end_s for gap in gaps):
                draw(rgb, between(before, after, picture.t_s), analysed)
            else:
                banner(rgb, "Not analysed")
            frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            frame = frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)
            frame.pts = last_tick = max(round((picture.t_s - start_s) / TICK_S), last_tick + 1)
            container.mux(stream.encode(frame))
            yield
        container.mux(stream.encode())
