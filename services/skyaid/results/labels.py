"""Review decisions as a COCO data set that `skyaid-train` reads."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from skyaid.errors import ConflictError
from skyaid.results.records import Result

PERSON = 1


def write_labels(
    frames: Iterable[dict[str, Any]],
    result: Result,
    picture: Callable[[str, int], np.ndarray],
    write: Callable[[str, bytes], Any],
) -> int:
    """The best frame of each decided sighting. Returns how many there are.

    A confirmed box is a person, a rejected one is background, and any other in that frame is a region to ignore.
    """
    verdicts = {one.id: one.verdict for one in result.sightings}
    wanted = defaultdict[str, set[int]](set)
    for sighting in filter(lambda one: one.verdict, result.sightings):
        wanted[sighting.source].add(sighting.best_index)
    if not wanted:
        raise ConflictError("no sighting has been confirmed or rejected yet.")
    images, annotations = list[dict[str, Any]](), list[dict[str, Any]]()
    for frame in (frame for frame in frames if frame["index"] in wanted[frame["source"]]):
        name = f"{len(images) + 1:06d}.jpg"
        write(f"images/{name}", as_jpeg(picture(frame["source"], frame["index"]), 97))
        about = {key: frame[key] for key in ("width", "height", "index")}
        images.append({"id": len(images) + 1, "file_name": name, "group": frame["source"], **about})
        for person in frame["people"]:
            if (verdict := verdicts.get(person["track"])) != "rejected":
                x1, y1, x2, y2 = person["box"]
                box = {"bbox": [x1, y1, round(x2 - x1, 1), round(y2 - y1, 1)], "area": round((x2 - x1) * (y2 - y1), 1)}
                ids = {"id": len(annotations) + 1, "image_id": len(images), "category_id": PERSON}
                annotations.append(ids | box | {"iscrowd": int(verdict is None)})
    info = {"description": f"Model-labelled by {result.models['detector'].name}, and confirmed or rejected in review."}
    labels = {
        "info": info,
        "images": images,
        "annotations": annotations,
        "categories": [{"id": PERSON, "name": "person"}],
    }
    write("train.json", json.dumps(labels).encode())
    return len(images)


def as_jpeg(rgb: np.ndarray, quality: int) -> bytes:
    Image.fromarray(rgb).save(encoded := BytesIO(), "JPEG", quality=quality)
    return encoded.getvalue()
