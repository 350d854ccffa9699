"""`make bench`: times whole `skyaid analyze` commands on footage made for the purpose, and their peak memory."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
import numpy as np
from PIL import Image

from sample import scenes

FPS = 30
CAMERA = {"preset": "veryfast", "g": "30", "bf": "0"}  # as drones record: no B-frames, so no frame can be skipped
BITS_PER_PIXEL = 0.4  # 25 Mbit/s at 1080p30


def record(path: Path, frames: Iterator[np.ndarray], size_wh: tuple[int, int]) -> Path:
    """With sensor noise, so that the encoder spends its bits and decoding costs what it does in the field."""
    width, height = size_wh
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


def measure(footage: Path, mode: str, out: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and peak resident megabytes."""
    command = [
        sys.executable,
        "-m",
        "skyaid",
        "analyze",
        str(footage),
        "--mode",
        mode,
        "--out",
        str(out),
        "--overwrite",
    ]
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def make_footage(folder: Path, seconds: int) -> None:
    hd, uhd = (1920, 1080), (3840, 2160)
    repeated(record(folder / "search-1080p30.mp4", scenes.fly_over(seconds * FPS, hd), hd), 10)
    repeated(record(folder / "assist-1080p30.mp4", scenes.first_aid(seconds * FPS, hd, FPS), hd), 10)
    record(folder / "search-2160p30.mp4", scenes.fly_over(seconds * FPS, uhd), uhd)
    Image.fromarray(next(scenes.fly_over(1, (1280, 720)))).save(folder / "search-photo-1MP.jpg", quality=92)
    (photos := folder / "search-20-photos-12MP").mkdir()
    for number, rgb in enumerate(scenes.fly_over(20, (4000, 3000), step_px=100)):
        Image.fromarray(rgb).save(photos / f"{number}.jpg", quality=92)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--footage", type=Path, default=Path("runs/bench"), help="made on the first run, then kept")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if not options.footage.exists():
        # In a process of its own: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            (draft := options.footage.with_suffix(f".{os.getpid()}")).mkdir(parents=True)
            pool.submit(make_footage, draft, options.seconds).result()
        draft.rename(options.footage)

    cases = sorted(options.footage.iterdir())
    with tempfile.TemporaryDirectory() as out:
        rounds = [[measure(case, case.name.split("-")[0], Path(out)) for case in cases] for _ in range(options.repeats)]
    print("| footage | wall s, median (range) | CPU s | peak MB |\n|---|---|---|---|")
    for case, runs in zip(cases, zip(*rounds, strict=True), strict=True):
        wall_s, cpu_s, peak_mb = zip(*runs, strict=True)
        timing = f"{statistics.median(wall_s):.1f} ({min(wall_s):.1f}-{max(wall_s):.1f})"
        print(f"| {case.stem} | {timing} | {statistics.median(cpu_s):.1f} | {max(peak_mb):.0f} |")


if __name__ == "__main__":
    main()
