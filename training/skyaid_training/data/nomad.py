"""Reads NOMAD (Russell Bernal, Scheirer and Cleland-Huang), split 80/10/10 by actor."""

import json
import re
from pathlib import Path, PureWindowsPath

import numpy as np

from skyaid.models.classes import PERSON
from skyaid_training.data.samples import Sample, Split

LABELS = "annotations/annotations.json"
FRAME_NAME = re.compile(r"(Actor\d+)_a(\d+)_")
XYXY_MODE = 0  # Detectron2's; NOMAD's own files use 1, which is x, y, width, height


def actor_and_distance_m(file_name: str) -> tuple[str, float]:
    if not (match := FRAME_NAME.search(PureWindowsPath(file_name).name)):
        raise ValueError(f"{file_name} is not named like Actor001_a10_f0114.jpg")
    return match[1], float(match[2])


def read_nomad(folder: Path, split: Split) -> list[Sample]:
    records = json.loads((folder / LABELS).read_bytes())
    actors = sorted({actor_and_distance_m(record["file_name"])[0] for record in records})
    actors = np.random.default_rng(0).permutation(actors).tolist()
    tenth = max(round(len(actors) / 10), 1)
    ours = set({"val": actors[:tenth], "tune": actors[tenth : 2 * tenth], "fit": actors[2 * tenth :]}[split])
    paths = {path.name: path for path in (folder / "images").rglob("*.*")}  # a team may have only some distances
    samples = []
    for number, record in enumerate(records):
        actor, distance_m = actor_and_distance_m(record["file_name"])
        if actor in ours and (path := paths.get(PureWindowsPath(record["file_name"]).name)):
            samples.append(Sample.of(path, number, [_box(box) for box in record["annotations"]], distance_m=distance_m))
    return samples


def _box(box: dict) -> dict:
    x, y, a, b = box["bbox"]
    xywh = [x, y, a - x, b - y] if box.get("bbox_mode") == XYXY_MODE else [x, y, a, b]
    return {"bbox": xywh, "class_id": PERSON, "visibility": float(box.get("visibility", 100))}
