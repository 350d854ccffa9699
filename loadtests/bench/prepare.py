"""Makes the footage and the weights, in a process of its own: a child's peak memory starts from its parent's."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

from PIL import Image

from loadtests.bench.footage import FPS, SIZES, flight, photos, record, repeated
from sample import scenes
from skyaid.offline import silence_libraries


def drill(path: Path, seconds: int) -> None:
    record(path, scenes.first_aid(seconds * FPS, SIZES["1080p"], FPS), "1080p")


def some_photos(folder: Path, count: int) -> None:
    folder.mkdir()
    for path in sorted((folder.parent / "200-photos").iterdir())[:count]:
        (folder / path.name).hardlink_to(path)


def yolo(folder: Path) -> None:
    import torch
    from ultralytics import YOLO

    from loadtests.checkpoints import yolo_checkpoint
    from skyaid.models.importing.sets import import_set

    folder.mkdir()
    weights = yolo_checkpoint(folder, "yolo11n", for_timing=True)
    # Ultralytics still traces with TorchScript, which torch no longer has.
    with patch("torch.jit.trace", lambda model, example, **_: torch.export.export(model, (example,)), create=True):
        YOLO(weights).export(format="openvino", imgsz=(384, 640))
    import_set([str(weights)], folder / "reduced", frame_px=640)
    import_set([str(weights)], folder / "tiled")


def in_int8(folder: Path) -> None:
    import onnx

    from loadtests.checkpoints import pictures
    from skyaid.models.folders import Model, read_model
    from skyaid.models.importing.writing import write_manifest, write_weights
    from skyaid_training.export import to_int8

    model = read_model(folder.parent / "yolo/reduced/detector")
    sha256 = write_weights(to_int8(onnx.load_from_string(model.weights()), [*pictures(640, 384)]), folder)
    write_manifest(Model(model.manifest, folder), sha256=sha256, precision="int8")


def standard(folder: Path) -> None:
    from loadtests.checkpoints import depth_checkpoint, yolo_checkpoint
    from skyaid.models.importing.sets import import_set

    folder.mkdir()
    sources = [str(yolo_checkpoint(folder, name, for_timing=True)) for name in ("yolo11n", "yolo11n-pose")]
    import_set([*sources, depth_checkpoint(folder / "depth", "depth_anything")], folder / "set", assist_only=True)


def prepare(folder: Path, seed: int) -> None:
    makers: dict[str, Callable[[Path], object]] = {
        "720p.mp4": partial(flight, size="720p", seconds=10, count=50, seed=seed),
        "1080p.mp4": partial(flight, size="1080p", seconds=10, count=60, seed=seed),
        "1080p-x10.mp4": lambda _: repeated(folder / "1080p.mp4", 10),
        "1080p-x3.mp4": lambda _: repeated(folder / "1080p.mp4", 3),
        "4K.mp4": partial(flight, size="4K", seconds=10, count=60, seed=seed),
        "empty.mp4": partial(flight, size="1080p", seconds=10, count=0, seed=seed),
        "crowd.mp4": partial(flight, size="1080p", seconds=10, count=800, seed=seed),
        "drill.mp4": partial(drill, seconds=12),
        "drill-x10.mp4": lambda _: repeated(folder / "drill.mp4", 10),
        "drill-x3.mp4": lambda _: repeated(folder / "drill.mp4", 3),
        "glimpse.mp4": partial(drill, seconds=1),
        "photo.jpg": lambda path: Image.fromarray(next(scenes.fly_over(1))).save(path, quality=92),
        "200-photos": partial(photos, count=200, seed=seed),
        "20-photos": partial(some_photos, count=20),
        "yolo": yolo,
        "yolo-int8": in_int8,
        "standard": standard,
    }
    for name, make in makers.items():
        if not (made := folder / f".{name}").exists():
            print(f"Making {name}", file=sys.stderr)
            make(folder / name)
            made.touch()


if __name__ == "__main__":
    silence_libraries()
    prepare(Path(sys.argv[1]), int(sys.argv[2]))
