"""Every frame's time, from one pass over a video's packets that decodes nothing."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import av
import numpy as np
from av.container import InputContainer
from av.stream import Stream
from av.video import VideoStream

from skyaid.errors import UnreadableError
from skyaid.media.container import open_video, video_tracks
from skyaid.media.files import open_bytes
from skyaid.media.sources import Source

# These store when each frame is shown. AVI and raw streams store at most the order of decoding.
TIMED_FORMATS = ("mov", "matroska", "mpegts", "flv")
NO_TIME = -(2**63)
MAX_DURATION_S = 7 * 24 * 3600
MAX_CLOCK_STEP_S = 10.0  # in a transport stream, a longer step is two recordings joined
MAX_UNCLAIMED_BYTES = 512  # Matroska's own headers between two packets are far smaller
END_SLACK_S = 0.25
# How a second recording begins, in the containers that FFmpeg may read no further than the end of the first.
HEADERS = {
    "mov": rb"\0\0\0.ftyp",
    "avi": rb"RIFF....AVI LIST",
    "matroska": rb"\x1aE\xdf\xa3.{1,40}(matroska|webm)",
    "flv": rb"FLV\x01.\0\0\0\x09",
    "asf": rb"0&\xb2u\x8ef\xcf\x11",
}
SCAN_BYTES = 2**22
JOINED = "another recording follows in the same file, and was not analysed. Give each as a file of its own."
OTHER_TRACK = (
    "the file has another video track, which was not analysed. Save it as a file: ffmpeg -i IN -map 0:{} -c copy OUT."
)


@dataclass(frozen=True)
class Timeline:
    """Frames are in the order shown, and an index into `t_s` is a frame's index."""

    source: Source
    t_s: np.ndarray
    pts: np.ndarray | None  # None where timestamps are unreliable, and frames are found by counting from the start
    keyframes: np.ndarray
    seek_ts: np.ndarray  # for each keyframe, a timestamp that is no later than it in the file
    damaged: np.ndarray  # frames at which the container itself shows lost data
    end_s: float  # when the last frame that the file holds stops being shown
    duration_s: float  # later than `end_s` if the file was cut short
    pixel_aspect: float = 1.0
    left_out: str = ""  # what else the file holds, which is not analysed

    def until_s(self, index: int) -> float:
        """When a frame is shown; for the index past the last, the end."""
        return float(self.t_s[index]) if index < len(self.t_s) else self.end_s


def packets(container: InputContainer, *streams: Stream) -> Iterator[av.Packet]:
    """As far as the container can be read. Callers notice an early end by the frames that are missing."""
    with suppress(av.FFmpegError, OSError, IndexError):
        yield from (packet for packet in container.demux(*streams) if packet.size)


def read_timeline(source: Source) -> Timeline:
    with open_video(source) as (container, stream):
        kind, tick_s = container.format.name.split(",")[0], float(stream.time_base or 0)
        table, last_s, read_to, counts = _packet_table(container, stream, kind)
        if not len(table):
            raise UnreadableError(source.name, "the video holds no frames.")
        # A track of one picture is a cover, in containers that have no flag for that.
        others = [one.index for one in video_tracks(container) if one.index != stream.index and counts[one.index] > 1]
        left_out = [OTHER_TRACK.format(index) for index in others] + [JOINED] * _is_joined(source, kind, read_to)
        declared_s = _declared_end_s(container, stream, kind)
        pixel_aspect = float(stream.sample_aspect_ratio or 1)
        nominal_s = 1 / float(stream.guessed_rate or stream.average_rate or 25)
    pts, dts, length, is_key, is_damaged, is_hidden = (table[:, column] for column in range(6))
    seek_ts = np.where(dts == NO_TIME, pts, np.minimum(pts, dts))

    if kind in TIMED_FORMATS and _reliable(pts, dts, tick_s, kind):
        # An edit list hides frames; and those that lead the first keyframe of an open GOP were never in this file.
        shown = (is_hidden == 0) & ((pts >= pts[0]) | (is_key[0] == 0))
        shown_pts = np.sort(pts[shown])
        if not len(shown_pts):
            raise UnreadableError(source.name, "the video holds no frames.")
        t_s, index = (shown_pts - shown_pts[0]) * tick_s, np.searchsorted(shown_pts, pts)
    else:
        shown_pts, index = None, np.arange(len(table))
        t_s = _times_by_step(np.where(dts == NO_TIME, pts, dts), tick_s, nominal_s)
    step_s = float(np.median(np.diff(t_s[-30:]))) if len(t_s) > 1 else float(length[0] * tick_s or nominal_s)
    end_s = float(t_s[-1]) + step_s
    missing_s = declared_s - last_s if declared_s - last_s > max(END_SLACK_S, 1.5 * step_s) else 0.0
    if kind == "mpegts" and all(source.path.stat().st_size % size for size in (188, 192, 204)):
        missing_s = step_s  # it ends inside a packet, and does not say how much should follow
    if end_s + missing_s > MAX_DURATION_S:
        raise UnreadableError(source.name, "its timestamps span more than a week. Remux it with ffmpeg.")
    if kind == "mpegts":  # where two recordings are joined, the packet counter restarts too, and nothing is lost
        is_damaged = is_damaged * ~_near(np.diff(dts) < 0, 3)
    damaged = np.unique(index[is_damaged == 1].clip(max=len(t_s) - 1))
    if kind == "matroska" and len(t_s) > 1:  # bytes beside the packets may be side data: they count if time skips too
        damaged = damaged[_near(np.diff(t_s) > 1.5 * np.median(np.diff(t_s)), 8)[damaged]]
    keys = index[is_key == 1], seek_ts[is_key == 1]
    return Timeline(
        source, t_s, shown_pts, *keys, damaged, end_s, end_s + missing_s, pixel_aspect, " Also, ".join(left_out)
    )


def _is_joined(source: Source, kind: str, read_to: int) -> bool:
    """Whether a header lies beyond the last packet that FFmpeg gave."""
    if kind not in HEADERS or not read_to:
        return False
    with open_bytes(source) as file, suppress(OSError):
        file.seek(read_to)
        tail = b""
        while piece := file.read(SCAN_BYTES):
            if re.search(HEADERS[kind], tail := tail[-64:] + piece, re.DOTALL):
                return True
    return False


def _near(steps: np.ndarray, reach: int) -> np.ndarray:
    """For each frame, whether one of the marked steps between frames is within `reach` of it."""
    return (
        np.convolve(steps, np.ones(2 * reach))[reach - 1 : reach + len(steps)] > 0 if len(steps) else np.zeros(1, bool)
    )


def _packet_table(
    container: InputContainer, stream: VideoStream, kind: str
) -> tuple[np.ndarray, float, int, Counter[int]]:
    """A row of pts, dts, duration, key, damaged and hidden for each video packet.

    Also when any track last ends, the byte at which the last packet begins, and how many packets each track has.
    """
    rows, last_s, claimed_to, read_to, counts = array("q"), 0.0, None, 0, Counter[int]()
    for packet in packets(container):
        counts[packet.stream_index] += 1
        read_to = max(read_to, packet.pos or 0)
        pts, dts = (NO_TIME if ts is None else ts for ts in (packet.pts, packet.dts))
        if max(pts, dts) != NO_TIME and packet.time_base:
            last_s = max(last_s, (max(pts, dts) + (packet.duration or 0)) * float(packet.time_base))
        if kind == "matroska" and packet.pos is not None:
            # The demuxer steps over a damaged stretch in silence; only the bytes that it left out show it.
            if rows and claimed_to is not None and packet.pos - claimed_to > MAX_UNCLAIMED_BYTES:
                rows[-2] = 1
            claimed_to = max(packet.pos, claimed_to or 0) + packet.size
        if packet.stream_index == stream.index:
            rows.extend((pts, dts, packet.duration or 0, packet.is_keyframe, packet.is_corrupt, packet.is_discard))
    return np.array(rows, np.int64).reshape(-1, 6), last_s, read_to, counts


def _declared_end_s(container: InputContainer, stream: VideoStream, kind: str) -> float:
    """Where the header says that the file ends; 0 for formats whose length FFmpeg only estimates."""
    if kind == "avi":  # FFmpeg shortens the duration of a cut AVI, but leaves its frame count
        return stream.frames * float(stream.time_base or 0) if stream.frames < 2**30 else 0.0
    return (container.duration or 0) / av.time_base if kind in ("mov", "matroska", "flv") else 0.0


def _reliable(pts: np.ndarray, dts: np.ndarray, tick_s: float, kind: str) -> bool:
    if (pts == NO_TIME).any() or len(np.unique(pts)) < len(pts):
        return False
    steps_s = np.diff(dts[dts != NO_TIME]) * tick_s
    return kind != "mpegts" or bool(((steps_s >= 0) & (steps_s <= MAX_CLOCK_STEP_S)).all())


def _times_by_step(ts: np.ndarray, tick_s: float, nominal_s: float) -> np.ndarray:
    """Adds up the steps between packets, with the usual step in place of any that is missing or absurd."""
    steps_s = np.diff(ts.astype(float)) * tick_s
    sound = (steps_s > 0) & (steps_s <= MAX_CLOCK_STEP_S)
    steps_s[~sound] = np.median(steps_s[sound]) if sound.any() else nominal_s
    return np.concatenate([[0.0], np.cumsum(steps_s)])
