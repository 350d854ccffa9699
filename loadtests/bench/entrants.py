"""One entrant's work, in a process of its own: NAME ARGUMENT... It prints its seconds, without loading or warm-up."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from skyaid.offline import silence_libraries

Work = Callable[[], Iterator[object]]
"""Starts from the beginning, and yields for each frame."""


def chain(models: str, footage: str, mode: str = "search", frames: str = "every") -> Work:
    import cv2

    from skyaid.media.sources import find_sources
    from skyaid.models.folders import read_models
    from skyaid.pipeline.footage import probe
    from skyaid.pipeline.local import default_threads, run
    from skyaid.pipeline.stages import build_stages
    from skyaid.settings import Options

    cv2.setNumThreads(0)
    options, threads = Options.model_validate({"mode": mode, "every_frame": frames == "every"}), default_threads()
    stages = build_stages(read_models(models), options, threads)
    return lambda: run(stages, [probe(one, options.interval_s) for one in find_sources([Path(footage)])], threads)


def ultralytics(weights: str, footage: str) -> Work:
    import openvino
    from ultralytics import YOLO

    class InFloat(openvino.Core):  # as ours is; on some processors it would choose bfloat16
        def __init__(self) -> None:
            super().__init__()
            self.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})

    openvino.Core = InFloat
    model: Any = YOLO(weights, task="detect")
    return lambda: model.track(footage, stream=True, imgsz=(384, 640), tracker="botsort.yaml", verbose=False)


def sahi(weights: str, photo: str) -> Work:
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction

    model = AutoDetectionModel.from_pretrained("ultralytics", model_path=weights, confidence_threshold=0.25)
    return lambda: iter([get_sliced_prediction(photo, model, slice_height=640, slice_width=640, verbose=0)])


def paper(folder: str, footage: str) -> Work:
    """YOLO with BoT-SORT, YOLO pose and a DPT, at their default sizes on every frame. Its last two stages are free."""
    import torch
    import transformers
    from ultralytics import YOLO

    detector, pose = (YOLO(f"{folder}/{name}.pt") for name in ("yolo11n", "yolo11n-pose"))
    processor = transformers.AutoImageProcessor.from_pretrained(f"{folder}/depth")
    depth = transformers.AutoModelForDepthEstimation.from_pretrained(f"{folder}/depth")

    def work() -> Iterator[object]:
        frames: Any = detector.track(footage, stream=True, tracker="botsort.yaml", verbose=False)
        for found in frames:
            with torch.inference_mode():
                pixels = processor(found.orig_img[..., ::-1].copy(), return_tensors="pt")
                yield pose(found.orig_img, verbose=False), depth(**pixels)

    return work


def decoding(footage: str) -> Work:
    import av

    def work() -> Iterator[object]:
        with av.open(footage) as file:
            file.streams.video[0].thread_type = "AUTO"
            yield from file.decode(video=0)

    return work


if __name__ == "__main__":
    silence_libraries()
    entrants: list[Callable[..., Work]] = [chain, ultralytics, sahi, paper, decoding]
    work = next(one for one in entrants if one.__name__ == sys.argv[1])(*sys.argv[2:])
    deque(islice(work(), 2), 0)
    started = time.monotonic()
    deque(work(), 0)
    print(f"\nseconds {time.monotonic() - started}")
