"""Reads a YOLO folder: `data.yaml`, and a text file under `labels` for each picture under `images`."""

from pathlib import Path

import numpy as np
import yaml

from skyaid.media.sources import PHOTO_SUFFIXES, Source
from skyaid.media.tags import read_tags
from skyaid.models.classes import CLASS_BY_NAME, PERSON
from skyaid_training.data.samples import Sample, Split, groups_in

CONFIG = "data.yaml"


def read_yolo(folder: Path, split: Split) -> list[Sample]:
    config = yaml.safe_load((folder / CONFIG).read_bytes())
    names = config["names"] if isinstance(config["names"], dict) else dict(enumerate(config["names"]))
    classes = {
        int(index): CLASS_BY_NAME[key] for index, name in names.items() if (key := str(name).lower()) in CLASS_BY_NAME
    }
    if not classes:
        raise ValueError(f"no class in {CONFIG} is named person or drone")
    if not (listed := config.get("val" if split == "val" else "train")):
        return []
    images = folder / listed.removeprefix("../")  # Roboflow writes a parent that is not there
    paths = sorted(path for path in images.rglob("[!.]*") if path.suffix.lower() in PHOTO_SUFFIXES)
    if not paths:
        raise ValueError(f"{images} holds no images")
    groups = groups_in(split, (path.name for path in paths))
    return [
        Sample.of(path, number, _boxes(path, classes), people_labelled=PERSON in classes.values())
        for number, path in enumerate(paths)
        if path.name in groups
    ]


def _boxes(image: Path, classes: dict[int, int]) -> list[dict]:
    """An image without a label file has nothing in it."""
    labels = Path("/labels/".join(image.absolute().as_posix().rsplit("/images/", 1))).with_suffix(".txt")
    rows = [line.split() for line in labels.read_text("utf-8-sig").splitlines()] if labels.exists() else []
    size_wh, boxes = read_tags(Source(str(image), image)).size_wh, []
    for index, *numbers in filter(None, rows):
        values = np.array(numbers, float)
        if len(values) != 4 or not (np.abs(values - 0.5) <= 0.55).all():
            raise ValueError(f"{labels}: a line is not a class, then centre and size as shares of the picture")
        if int(index) in classes:
            centre, sides = values.reshape(2, 2) * size_wh
            boxes.append({"bbox": [*(centre - sides / 2), *sides], "class_id": classes[int(index)]})
    return boxes
