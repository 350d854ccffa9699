"""Reads COCO folders: `train.json` or `val.json` beside `images/`."""

import json
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image

from skyaid.errors import InputError

CLASS_IDS = {"person": 0, "drone": 1}
VISIBILITY_BY_OCCLUSION = (100.0, 75.0, 25.0)
TUNE_SHARE = 16  # one training image in this many is kept back for thresholds and calibration

Split = Literal["fit", "tune", "val"]


@dataclass
class Sample:
    """One labelled image. Arrays have a row per box."""

    path: Path
    image_id: int
    xyxy: np.ndarray
    area: np.ndarray  # of the outline, which sets the tolerance for keypoints
    class_id: np.ndarray
    ignore: np.ndarray  # a crowd: neither a hit nor a miss
    visibility: np.ndarray  # percent
    keypoints: np.ndarray  # [N, 17, 3]: x, y, and 0 where not labelled
    people_labelled: bool

    def read(self) -> np.ndarray:
        with Image.open(self.path) as image:
            return np.asarray(image.convert("RGB"))

    @cached_property
    def rgb(self) -> np.ndarray:
        return self.read()


def labels_path(folder: Path, split: Split) -> Path:
    return folder / ("val.json" if split == "val" else "train.json")


def read_coco(folder: Path, split: Split) -> list[Sample]:
    """`fit` and `tune` divide train.json; images of one flight (`group`) stay on one side."""
    path = labels_path(folder, split)
    if not path.is_file():
        raise InputError(f"{path}: no such file. Point --data or SKYAID_DATA at the folder that holds the data sets.")
    coco = json.loads(path.read_bytes())
    classes = {entry["id"]: CLASS_IDS[entry["name"]] for entry in coco["categories"] if entry["name"] in CLASS_IDS}
    by_image = defaultdict(list)
    for annotation in coco["annotations"]:
        if annotation["category_id"] in classes:
            by_image[annotation["image_id"]].append(annotation)
    return [
        _sample(folder, image, by_image[image["id"]], classes)
        for image in coco["images"]
        if split == "val" or _is_tune(image) == (split == "tune")
    ]


def _is_tune(image: dict[str, Any]) -> bool:
    return zlib.crc32(str(image.get("group", image["file_name"])).encode()) % TUNE_SHARE == 0


def _sample(folder: Path, image: dict[str, Any], boxes: list[dict[str, Any]], classes: dict[int, int]) -> Sample:
    xywh = np.array([box["bbox"] for box in boxes], np.float32).reshape(-1, 4)
    return Sample(
        path=folder / image["file_name"],
        image_id=image["id"],
        xyxy=np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]]),
        area=np.array([box.get("area", box["bbox"][2] * box["bbox"][3]) for box in boxes], float),
        class_id=np.array([classes[box["category_id"]] for box in boxes], int),
        ignore=np.array([box.get("iscrowd", 0) for box in boxes], bool),
        visibility=np.array([VISIBILITY_BY_OCCLUSION[box.get("occlusion", 0)] for box in boxes], np.float32),
        keypoints=np.array([box.get("keypoints") or [0] * 51 for box in boxes], np.float32).reshape(-1, 17, 3),
        people_labelled=CLASS_IDS["person"] in classes.values(),
    )
