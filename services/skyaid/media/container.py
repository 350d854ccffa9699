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
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,mxf,h264,hevc,mjpeg,jpeg_pipe",
    "protocol_whitelist": "none",
    "fflags": "+sortdts",  # reads an AVI by its index, so that frames after a damaged stretch keep their times
    "max_pixels": str(MAX_FRAME_PIXELS),
}


@contextmanager
def open_video(source: Source) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The container and its main video: the largest that is not a cover picture."""
    with open_bytes(source) as file:
        try:
            container = av.open(file, "r", options=OPTIONS, buffer_size=2**18)
        except (av.FFmpegError, OSError) as error:
            file.seek(4)
            if file.read(4) == b"ftyp":
                reason = "the recording was not finalised or was cut short, so it has no index. Repair it with untrunc."
            else:
                reason = (
                    "this is not a video that skyaid reads (MP4, MOV, MKV, AVI, TS, FLV, MJPEG). "
                    "If it is a photo, give it its usual suffix."
                )
            raise UnreadableError(source.name, reason) from error
        with container:
            if not (streams := [stream for stream in video_tracks(container) if stream.codec_context is not None]):
                raise UnreadableError(source.name, "the file has no video track that can be decoded.")
            stream = max(streams, key=_pixels)
            if _pixels(stream) > MAX_FRAME_PIXELS:
                raise UnreadableError(source.name, "the frames are over the limit of 8192x8192 pixels. Scale it down.")
            stream.codec_context.options = {"max_pixels": OPTIONS["max_pixels"]}
            yield container, stream


def video_tracks(container: InputContainer) -> list[VideoStream]:
    return [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]


def _pixels(stream: VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height
