"""Footage for the benchmark: a window flown over full-size stills with people laid on them, encoded as drones do."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from PIL import Image

from loadtests.bench.answers import BRIEF
from sample import scenes
from sample.people import people, place

FPS = 30
CAMERA = {"preset": "veryfast", "g": "30", "bf": "0"}  # no B-frames, so no frame can be skipped
BITS_PER_PIXEL = 0.4  # 25 Mbit/s at 1080p30
SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
STILLS = Path(os.environ.get("SKYAID_DATA", "../shared/data")) / "stills"
STEP_PX = 12


def ground() -> np.ndarray:
    """8000 by 2250 pixels. A made-up meadow, where there are no stills."""
    stills = [np.asarray(Image.open(path)) for path in sorted(STILLS.glob("DJI_00*.JPG"))]
    return np.hstack(stills) if stills else scenes.meadow(8000, 2250)


def someone(rng: np.random.Generator, cutouts: list[np.ndarray]) -> np.ndarray:
    return cutouts[rng.integers(len(cutouts))][..., [*rng.permutation(3), 3]]


def flight(path: Path, size: str, seconds: int, count: int, seed: int) -> None:
    """Beside it goes each person's box in the first frame's pixels, and the frames that show them."""
    rng, (width, height), frames, cutouts = np.random.default_rng(seed), SIZES[size], seconds * FPS, people()
    strip, truth, brief = np.roll(ground(), rng.integers(8000), axis=1)[:height].copy(), [], []
    step_px = min(STEP_PX, (strip.shape[1] - width) // frames)
    for number in range(count):
        first = int(rng.integers(frames - FPS))
        reach_px = (
            (step_px * (first + FPS), step_px * first + width) if number in BRIEF else (0, step_px * frames + width)
        )
        xy = rng.uniform(reach_px[0] + 40, reach_px[1] - 60), rng.uniform(40, height - 40)
        look = someone(rng, cutouts), xy, rng.uniform(15, 40), rng.uniform(0, 360)
        box = place(strip.copy() if number in BRIEF else strip, *look)
        truth.append({"box": box, "frames": [first, first + FPS] if number in BRIEF else [0, frames]})
        brief += [(first, *look)] if number in BRIEF else []

    def filmed() -> Iterator[np.ndarray]:
        for index in range(frames):
            frame = strip[:, index * step_px : index * step_px + width].copy()
            for first, person, (x, y), length_px, turn_deg in brief:
                if first <= index < first + FPS:
                    place(frame, person, (x - index * step_px, y), length_px, turn_deg)
            yield frame

    record(path, filmed(), size)
    path.with_suffix(".json").write_text(json.dumps({"step_px": step_px, "people": truth}))


def photos(folder: Path, count: int, seed: int) -> None:
    """Of 9 MP, with ten people each."""
    rng, both, cutouts = np.random.default_rng(seed), ground(), people()
    folder.mkdir()
    for number in range(count):
        rgb = np.roll(both, rng.integers(8000), axis=1)[:, :4000].copy()
        for _ in range(10):
            xy = rng.uniform(40, 3960), rng.uniform(40, 2210)
            place(rgb, someone(rng, cutouts), xy, rng.uniform(15, 40), rng.uniform(0, 360))
        Image.fromarray(rgb).save(folder / f"{number:03d}.jpg", quality=92)


def record(path: Path, frames: Iterator[np.ndarray], size: str) -> Path:
    """With sensor noise, so that the encoder spends its bits and decoding costs what it does in the field."""
    width, height = SIZES[size]
    noise = np.random.default_rng(0).integers(0, 7, (height + 64, width, 3), np.uint8)
    noisy = (np.minimum(rgb, 248) + noise[n * 7 % 64 :][:height] for n, rgb in enumerate(frames))
    return scenes.save(path, noisy, FPS, CAMERA | {"b": str(int(BITS_PER_PIXEL * width * height * FPS))})


def repeated(path: Path, times: int) -> Path:
    longer = path.with_stem(f"{path.stem}-x{times}")
    with av.open(str(path)) as source, av.open(str(longer), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for turn in range(times):
            source.seek(0)
            offset = turn * (source.streams.video[0].duration or 0)
            for packet in source.demux():
                if packet.pts is not None:
                    packet.stream, packet.pts, packet.dts = stream, packet.pts + offset, packet.pts + offset
                    target.mux(packet)
    return longer
