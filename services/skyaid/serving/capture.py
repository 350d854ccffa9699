"""One continuous decoder for a live source. It queues the chosen frames as JPEG, and keeps reconnecting."""

import logging
import threading
import time
from contextlib import suppress
from queue import Empty, Full, Queue
from typing import Self

import av
import cv2
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from skyaid.errors import InputError
from skyaid.media.live import open_live
from skyaid.media.video import DAMAGED, Picture
from skyaid.state.connection import OUTAGES
from skyaid.state.frames import DROPPED, Frame, LiveQueues
from skyaid.state.jobs import Job
from skyaid.state.journal import Cursor

log = logging.getLogger(__name__)

JPEG = [cv2.IMWRITE_JPEG_QUALITY, 93]
RECONNECT_S = 1.0
MAX_LAG_S = 1.0  # of the decoder behind the link; it then skips to a keyframe
MAX_STEP_S = 1.5  # between two frames that have nothing missing between them
MAX_DRIFT_S = 10.0  # of the source's clock from ours
LATE_S = 0.4  # a decoder that is this far behind saves its time, and queues one frame in this long
WAITING_PACKETS = 256
INTERRUPTED = "the stream was not received."


class Capture:
    """One thread reads, and notes when each packet came. Another decodes."""

    def __init__(self, job: Job, queues: LiveQueues, cursor: Cursor) -> None:
        self._job, self._queues, self._stop = job, queues, threading.Event()
        self._packets: Queue[tuple[VideoCodecContext, av.Packet, float]] = Queue(WAITING_PACKETS)
        last = queues.last_frame()
        place = last if last and last.number > cursor.number else cursor
        self._number, self._index, self._t_s, self._chosen_s = place.number, place.index, place.t_s, place.t_s
        self._epoch = cursor.epoch or (last and last.arrived - last.t_s)
        self._offset_s: float | None = None  # from the source's clock to the job's
        self._break = INTERRUPTED if self._number else ""
        self._latest_break = (last.break_reason, last.after_break) if last else ("", 0)
        self._overflowed, self._skipped, self._queued_at = False, 0, 0.0
        self.trouble: str | None = None

    def __enter__(self) -> Self:
        self._decoding = threading.Thread(target=self._decode, daemon=True)
        self._decoding.start()
        threading.Thread(target=self._read, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._decoding.join()

    def _read(self) -> None:
        while not self._stop.is_set():
            try:
                self._read_connection()
                trouble = "the source ended the stream."
            except InputError as error:
                trouble = str(error)
            if not self._stop.is_set() and trouble != self.trouble:
                self.trouble = trouble
                log.warning(f"reconnecting: {trouble}", extra={"job": self._job.id})
            self._stop.wait(RECONNECT_S)

    def _read_connection(self) -> None:
        with open_live(str(self._job.url)) as (decoder, packets):
            for packet in packets:
                if self._stop.is_set():
                    return
                self.trouble = None
                try:
                    self._packets.put_nowait((decoder, packet, time.time()))
                except Full:
                    self._overflowed = True

    def _decode(self) -> None:
        current, skipping = None, False
        while not self._stop.is_set():
            try:
                decoder, packet, arrived = self._packets.get(timeout=0.1)
            except Empty:
                continue
            if decoder is not current:
                current, self._offset_s, self._break = decoder, None, INTERRUPTED if self._number else ""
            if self._overflowed or time.time() - arrived > MAX_LAG_S:
                self._overflowed, skipping, self._break = False, True, self._break or DROPPED
                self._skipped += 1
            elif skipping and not packet.is_keyframe:
                self._skipped += 1
            else:
                skipping = False
                try:
                    for frame in decoder.decode(packet):
                        self._take(frame, arrived, float(decoder.sample_aspect_ratio or 1))
                except av.FFmpegError:
                    self._break = self._break or DAMAGED

    def _take(self, frame: VideoFrame, arrived: float, pixel_aspect: float) -> None:
        self._epoch = self._epoch or arrived
        wall_s = arrived - self._epoch
        source_s = wall_s if frame.time is None else frame.time
        if self._offset_s is None or not self._t_s < source_s + self._offset_s < wall_s + MAX_DRIFT_S:
            self._offset_s = (max(wall_s, self._t_s + 1e-3) if self._number else 0) - source_s
        t_s, interval_s = source_s + self._offset_s, self._job.options.interval_s
        step_s, self._t_s, self._index = t_s - self._t_s, t_s, self._index + self._skipped + 1
        if self._skipped:  # those that were due keep their numbers, by which the sequencer counts them
            self._number += min(self._skipped, int(step_s / interval_s)) if interval_s else self._skipped
            self._skipped = 0
        if frame.is_corrupt or step_s > MAX_STEP_S:
            self._break = self._break or (DAMAGED if frame.is_corrupt else INTERRUPTED)
        next_is_in_time = t_s + step_s <= self._chosen_s + interval_s + 1e-3
        if self._number and next_is_in_time:
            return
        reason = self._break if self._number else ""
        self._number, self._chosen_s = self._number + 1, t_s
        if time.time() - arrived > LATE_S and time.time() - self._queued_at < LATE_S:
            return
        self._break, self._queued_at = "", time.time()
        if reason:
            self._latest_break = reason, self._number
        rgb = Picture(self._job.name, self._index, t_s, frame, pixel_aspect).rgb()
        jpeg = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), JPEG)[1].tobytes()
        with suppress(*OUTAGES):  # its number is then missing too
            self._queues.add(Frame(self._number, self._index, t_s, arrived, jpeg, *self._latest_break))
