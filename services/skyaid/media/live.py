"""Opens a live source so that it reaches the host that its URL names, and no other."""

import selectors
import shutil
import socket
import ssl
import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any
from urllib.parse import urlsplit

import av
from av.video.codeccontext import VideoCodecContext

from skyaid.errors import InputError
from skyaid.media.addresses import host_and_port
from skyaid.media.container import MAX_FRAME_PIXELS, OPTIONS

TIMEOUT_S = 6.0
SRT_PROGRAM = "srt-live-transmit"  # PyAV's FFmpeg has no SRT
LOW_DELAY = {"analyzeduration": "300000", "fpsprobesize": "0", "max_pixels": OPTIONS["max_pixels"]}
RTSP = {"protocol_whitelist": "tcp,rtp", "rtsp_transport": "tcp", "allowed_media_types": "video"}


@contextmanager
def open_live(url: str) -> Iterator[tuple[VideoCodecContext, Iterator[av.Packet]]]:
    """A decoder that outlives the connection, and the packets for it. No message holds the URL."""
    try:
        with ExitStack() as stack:
            container = stack.enter_context(_open(url, stack))
            if not container.streams.video or (stream := container.streams.video[0]).codec_context is None:
                raise InputError("the stream has no video track that can be decoded.")
            decoder = av.VideoCodecContext.create(stream.codec_context.name, "r")
            decoder.extradata, decoder.options = stream.codec_context.extradata, {"max_pixels": str(MAX_FRAME_PIXELS)}
            yield decoder, (packet for packet in container.demux(stream) if packet.size)
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"the stream could not be read ({error.strerror or type(error).__name__}).") from None


def _open(url: str, stack: ExitStack) -> Any:
    scheme = urlsplit(url).scheme
    if scheme == "srt":
        pipe = stack.enter_context(_srt(url))
        return av.open(pipe, "r", "mpegts", LOW_DELAY | {"protocol_whitelist": "none"}, buffer_size=1316)
    if scheme == "rtmp":
        options = LOW_DELAY | {"protocol_whitelist": "rtmp,tcp", "rtmp_live": "live"}
        return av.open("rtmp" + url[4:], "r", "live_flv", options, timeout=TIMEOUT_S)
    relay = stack.enter_context(_Relay(url))
    try:
        container = av.open(relay.url, "r", "rtsp", LOW_DELAY | RTSP, timeout=TIMEOUT_S)
    except av.FFmpegError:
        if relay.redirected:
            raise InputError("the source redirects to another address, which is not followed. Give that one.") from None
        raise
    relay.playing = True
    return container


@contextmanager
def _srt(url: str) -> Iterator[IO[bytes]]:
    if not shutil.which(SRT_PROGRAM):
        raise InputError(f"SRT needs {SRT_PROGRAM} on the server. Install srt-tools.")
    command = [SRT_PROGRAM, "-q", "-autoreconnect:no", "srt" + url[3:] + ("&" if "?" in url else "?") + "mode=caller"]
    with subprocess.Popen([*command, "file://con"], 0, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as program:
        try:
            assert program.stdout is not None
            yield program.stdout
        finally:
            program.kill()


class _Relay:
    """Carries FFmpeg's RTSP connection. FFmpeg itself would follow any redirect, and check no certificate."""

    def __init__(self, url: str) -> None:
        parts, (host, port) = urlsplit(url), host_and_port(url)
        self._far = socket.create_connection((host, port), TIMEOUT_S)
        if parts.scheme == "rtsps":
            self._far = ssl.create_default_context().wrap_socket(self._far, server_hostname=host)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(TIMEOUT_S)
        login = parts.netloc[: parts.netloc.rfind("@") + 1]
        self.url = parts._replace(scheme="rtsp", netloc=f"{login}127.0.0.1:{self._listener.getsockname()[1]}").geturl()
        self.playing = self.redirected = False

    def __enter__(self) -> _Relay:
        threading.Thread(target=self._carry, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()

    def _carry(self) -> None:
        with self._far, suppress(OSError), self._listener.accept()[0] as near, selectors.DefaultSelector() as ready:
            self._listener.close()
            for end in (near, self._far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                ready.register(end, selectors.EVENT_READ)
            heard = b""
            while events := ready.select(2 * TIMEOUT_S):
                for key, _ in events:
                    source, sink = (near, self._far) if key.fileobj is near else (self._far, near)
                    if not (data := source.recv(2**16)):
                        return
                    if source is self._far and not self.playing:
                        heard = heard[-16:] + data.replace(b"\r", b"").lower()
                        if b"\nlocation:" in heard:
                            self.redirected = True
                            return
                    sink.sendall(data)
