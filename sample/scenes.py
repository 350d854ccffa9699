"""A fly-over and a first-aid scene. The ground is made up, and each frame says that it is composed."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from sample.people import people, place

CAPTION = "Composed from photos: not real footage"


def meadow(width: int, height: int, seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng(seed)

    def noise(cell_px: int) -> np.ndarray:
        cells = rng.standard_normal((height // cell_px + 2, width // cell_px + 2), np.float32)
        return cv2.resize(cells, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]

    dry = np.clip(0.35 + 0.25 * noise(170) + 0.15 * noise(40), 0, 1)
    colour = (1 - dry) * np.array([84, 118, 58], np.float32) + dry * np.array([158, 148, 104], np.float32)
    return np.clip(colour * (1 + 0.05 * noise(13) + 0.07 * noise(4) + 0.05 * noise(1)), 0, 255).astype(np.uint8)


def fly_over(count: int, size_wh: tuple[int, int] = (1280, 720), step_px: int = 6) -> Iterator[np.ndarray]:
    """The camera passes over two people who lie still, and a third who walks."""
    (width, height), (first, second) = size_wh, people()
    ground = meadow(width + count * step_px, height)
    place(ground, first, (0.42 * ground.shape[1], 0.3 * height), 58, 65)
    place(ground, second, (0.8 * ground.shape[1], 0.75 * height), 48, 250)
    for number in range(count):
        frame = ground[:, number * step_px : number * step_px + width].copy()
        place(frame, second, (0.6 * width - number * step_px * 0.8, 0.55 * height), 52)
        yield _captioned(frame)


def first_aid(count: int, size_wh: tuple[int, int] = (1280, 720), fps: float = 15) -> Iterator[np.ndarray]:
    """One person lies on the ground. Another waits, comes over, stays, and leaves again, every 12 seconds."""
    (width, height), (patient, bystander) = size_wh, people()
    ground = meadow(width, height, seed=1)
    place(ground, patient, (0.62 * width, 0.8 * height), 0.55 * height, -90)
    for number in range(count):
        along = float(np.interp(number / fps % 12, [0, 3, 6, 10, 12], [0, 0, 1, 1, 0]))
        frame = ground.copy()
        centre_xy = (0.12 + 0.45 * along) * width, (0.34 + 0.1 * along) * height
        place(frame, bystander, centre_xy, (0.44 + 0.07 * along) * height)
        yield _captioned(frame)


def save(path: Path, frames: Iterable[np.ndarray], fps: int, options: dict[str, str] | None = None) -> Path:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, options or {"preset": "veryfast", "crf": "20", "g": str(2 * fps)})
        for number, rgb in enumerate(frames):
            if not number:
                stream.codec_context.height, stream.codec_context.width = rgb.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(stream.encode())
    return path


def _captioned(frame: np.ndarray) -> np.ndarray:
    cv2.putText(frame, CAPTION, (10, len(frame) - 10), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return frame
