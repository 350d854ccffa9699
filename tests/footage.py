"""Builds the videos that the tests read."""

from fractions import Fraction

import av
import cv2
import numpy as np

X264 = {"codec": "libx264", "options": {"g": "12", "bf": "3", "b_strategy": "0", "sc_threshold": "0", "crf": "16"}}
OPEN_GOP_HEVC = {
    "codec": "libx265",
    "options": {
        "preset": "ultrafast",
        "x265-params": "open-gop=1:keyint=14:min-keyint=14:bframes=3:b-adapt=0:scenecut=0:log-level=none",
    },
}


def texture(width, height, seed=0):
    rng = np.random.default_rng(seed)
    layers = [cv2.resize(rng.random((height // n + 2, width // n + 2)), (width, height)) for n in (4, 11)]
    tint = cv2.resize(rng.random((height // 37 + 2, width // 37 + 2, 3)), (width, height))
    return (255 * np.clip(((sum(layers)[..., None] + tint) / 3 - 0.5) * 2.5 + 0.5, 0, 1)).astype(np.uint8)


def moving_frames(count, width=160, height=96):
    """A pan over a texture, so that no two frames are alike."""
    ground = texture(width + count, height)
    return [np.ascontiguousarray(ground[:, x : x + width]) for x in range(count)]


def write_video(
    path, frames, fps=10, codec="libx264", options=None, pix_fmt="yuv420p", times_ms=None, prepare=None, muxer=None
):
    with av.open(str(path), "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, rate=fps, options=options or {})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pix_fmt
        if times_ms is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        finish = prepare(container, stream) if prepare else None
        for number, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
            frame.pts = number if times_ms is None else times_ms[number]
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if finish:
            finish()
    return path


def straight_decode(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()
