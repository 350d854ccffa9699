"""Reads a COCO folder: `train.json` and `val.json`, with file names relative to it."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from skyaid.models.classes import CLASS_BY_NAME, PERSON
from skyaid_training.data.samples import Sample, Split, groups_in


def read_coco(folder: Path, split: Split) -> list[Sample]:
    path = folder / ("val.json" if split == "val" else "train.json")
    if not path.exists():
        return []
    coco = json.loads(path.read_bytes())
    classes = {
        entry["id"]: CLASS_BY_NAME[name]
        for entry in coco["categories"]
        if (name := entry["name"].lower()) in CLASS_BY_NAME
    }
    if not classes:
        raise ValueError(f"no category in {path.name} is named person or drone")
    boxes = defaultdict(list)
    for box in coco["annotations"]:
        if box["category_id"] in classes:
            boxes[box["image_id"]].append(box | {"class_id": classes[box["category_id"]]})
    groups = groups_in(split, map(_group, coco["images"]))
    return [
        Sample.of(
            folder / image["file_name"],
            image["id"],
            boxes[image["id"]],
            people_labelled=PERSON in classes.values(),
            distance_m=float(image.get("distance_m", image.get("altitude_m", np.nan))),
        )
        for image in coco["images"]
        if _group(image) in groups
    ]


def _group(image: dict) -> str:
    return str(image.get("group", image["file_name"]))
