"""One labelled image, whatever layout it came from."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import psutil
from torch.utils.data import get_worker_info

from skyaid.media.photo import read_photo
from skyaid.media.sources import Source

VISIBILITY_BY_OCCLUSION = (100.0, 75.0, 25.0)
TUNE_SHARE = 16  # one training image in this many is kept back for thresholds
CACHE_BYTES = psutil.virtual_memory().total // 4

Split = Literal["fit", "tune", "val"]


@dataclass(eq=False)
class Sample:
    """Arrays have a row for each box."""

    path: Path
    image_id: int
    xyxy: np.ndarray
    area: np.ndarray  # of the outline, which sets the tolerance for keypoints
    class_id: np.ndarray
    ignore: np.ndarray  # a crowd: neither a hit nor a miss
    visibility: np.ndarray  # percent
    keypoints: np.ndarray  # [N, 17, 3]: x, y, and 0 where not labelled
    people_labelled: bool = True
    distance_m: float = np.nan  # or altitude, where that is what was recorded
    false_xyxy: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))  # what a detector took for people

    @classmethod
    def of(cls, path: Path, image_id: int, boxes: list[dict[str, Any]], **more: Any) -> Self:
        """From COCO annotations, each with our `class_id`."""
        xywh = np.array([box["bbox"] for box in boxes], np.float32).reshape(-1, 4)
        visibility = [box.get("visibility", VISIBILITY_BY_OCCLUSION[box.get("occlusion", 0)]) for box in boxes]
        return cls(
            path=path,
            image_id=image_id,
            xyxy=np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]]),
            area=np.array([box.get("area", box["bbox"][2] * box["bbox"][3]) for box in boxes], float),
            class_id=np.array([box["class_id"] for box in boxes], int),
            ignore=np.array([box.get("iscrowd", 0) for box in boxes], bool),
            visibility=np.array(visibility, np.float32),
            keypoints=np.array([box.get("keypoints") or [0] * 51 for box in boxes], np.float32).reshape(-1, 17, 3),
            **more,
        )

    def read(self) -> np.ndarray:
        return read_photo(Source(str(self.path), self.path))


class Pixels:
    """Keeps decoded images until its memory is spent. The rest are decoded each time."""

    def __init__(self) -> None:
        self._kept: dict[Path, np.ndarray] = {}
        self._bytes = 0

    def __call__(self, sample: Sample) -> np.ndarray:
        if (rgb := self._kept.get(sample.path)) is None:
            rgb, loader = sample.read(), get_worker_info()
            if self._bytes < CACHE_BYTES / (loader.num_workers if loader else 1):
                self._kept[sample.path], self._bytes = rgb, self._bytes + rgb.nbytes
        return rgb


def groups_in(split: Split, groups: Iterable[str]) -> set[str]:
    """`fit` and `tune` divide the training images; those of one group, such as a flight, stay on one side."""
    hashes = {group: zlib.crc32(group.encode()) for group in groups}
    tune = {group for group, value in hashes.items() if value % TUNE_SHARE == 0}
    if not tune and len(hashes) > 1:
        tune = {min(hashes, key=lambda group: hashes[group])}
    return {"fit": hashes.keys() - tune, "tune": tune, "val": set(hashes)}[split]
