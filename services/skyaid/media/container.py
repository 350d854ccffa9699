"""Opens a video so that nothing in it can make FFmpeg open another file or a URL."""

from collections.abc import Iterator
from contextlib import contextmanager

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video import VideoStream

from skyaid.errors import UnreadableError
from skyaid.media.files import open_bytes
from skyaid.media.sources import Source

MAX_FRAME_PIXELS = 8192 * 8192
OPTIONS = {
    # Playlists, concat scripts and image sequences name other files, so they are not on this list.
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,mxf,h264,hevc",
    "protocol_whitelist": "none",
    "fflags": "+sortdts",  # reads an AVI by its index, so that frames after a damaged stretch keep their times
    "max_pixels": str(MAX_FRAME_PIXELS),
}


@contextmanager
def open_video(source: Source) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The container and its main video: the largest that is not a cover picture."""
    with open_bytes(source) as file:
        try:
            container = av.open(file, "r", options=OPTIONS, metadata_errors="replace", buffer_size=2**18)
        except (av.FFmpegError, OSError) as error:
            file.seek(4)
            if file.read(4) == b"ftyp":
                reason = "the recording was not finalised or was cut short, so it has no index. Repair it with untrunc."
            else:
                reason = "this is not a video or photo that skyaid reads (MP4, MOV, MKV, AVI, TS, JPEG, PNG, TIFF)."
            raise UnreadableError(source.name, reason) from error
        with container:
            streams = [
                stream
                for stream in container.streams.video
                if stream.codec_context is not None and not stream.disposition & Disposition.attached_pic
            ]
            if not streams:
                raise UnreadableError(source.name, "the file has no video track that can be decoded.")
            stream = max(streams, key=lambda stream: stream.width * stream.height)
            if stream.width * stream.height > MAX_FRAME_PIXELS:
                raise UnreadableError(source.name, "the frames are over the limit of 8192x8192 pixels. Scale it down.")
            stream.codec_context.options = {"max_pixels": OPTIONS["max_pixels"]}
            yield container, stream
