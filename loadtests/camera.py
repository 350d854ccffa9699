"""Plays a file to an RTSP server in real time, round and round, as a drone's camera would."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import av

LIVE = {"preset": "veryfast", "tune": "zerolatency", "g": "15", "crf": "21", "x264-params": "repeat-headers=1"}


@contextmanager
def publishing(path: Path, url: str) -> Iterator[None]:
    """The file has no B-frames: make it with `LIVE`."""
    stop, begun = threading.Event(), threading.Event()

    def publish() -> None:
        with av.open(str(path)) as source, av.open(url, "w", "rtsp", {"rtsp_transport": "tcp"}) as target:
            video, started = source.streams.video[0], time.monotonic()
            stream = target.add_stream_from_template(video)
            for turn in count():
                source.seek(0)
                for packet in source.demux(video):
                    if packet.pts is not None:
                        packet.pts = packet.dts = packet.pts + turn * (video.duration or 0)
                        if stop.wait(started + float(packet.pts * packet.time_base) - time.monotonic()):
                            return
                        packet.stream = stream
                        target.mux(packet)
                        begun.set()

    (thread := threading.Thread(target=publish, daemon=True)).start()
    try:
        if not begun.wait(20):
            raise TimeoutError("the RTSP server did not take the stream")
        yield
    finally:
        stop.set()
        thread.join()
