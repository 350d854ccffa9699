"""Counts the decisions that it takes to reach people laid in a flight's photos, with and without learning from review.

python -m loadtests.review PHOTOS PEOPLE. PEOPLE is a data set with keypoints. Laid-on people flatter the detector.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from skyaid.boxes import iou
from skyaid.job import analyze
from skyaid.media.photo import read_photo
from skyaid.media.sources import find_sources
from skyaid.results.records import Decision, Result
from skyaid.results.review import Review, reviewed
from skyaid_training.data.augment import blend, foliage, log_uniform
from skyaid_training.data.samples import Pixels, Split
from skyaid_training.data.sets import read_set
from skyaid_training.detector import cutouts
from skyaid_training.detector.pasting import lay

PEOPLE_A_PHOTO, SIDE_PX = 2, 120
MIN_IOU = 0.25


def searched(photos: Path, people: Path, split: Split, scratch: Path) -> tuple[Result, set[int], int]:
    """The result, the ids of its sightings that are laid-on people, and how many were laid on."""
    rng, choices = np.random.default_rng(0), cutouts.people(read_set(people, split), Pixels())
    (card := scratch / "card").mkdir()
    truth: dict[str, list[tuple[int, ...]]] = {}
    for source in find_sources([photos]):
        rgb, name = read_photo(source).copy(), f"{len(truth):04d}.jpg"
        for x, y in rng.integers(np.subtract(rgb.shape[1::-1], SIDE_PX), size=(PEOPLE_A_PHOTO, 2)).tolist():
            ground = (square := rgb[y : y + SIDE_PX, x : x + SIDE_PX]).copy()
            cutout, size_px = choices[rng.integers(len(choices))].layer, log_uniform(rng, 35, 90)
            box = lay(rgb, cutout, (x, y), SIDE_PX, (0.5, 0.5), size_px, rng.uniform(0, 360), rng)
            blend(square, ground, foliage((SIDE_PX, SIDE_PX), rng.uniform(0.05, 0.5), rng))
            truth.setdefault(name, []).append(box)
        Image.fromarray(rgb).save(card / name, quality=92)
    result = analyze([card], scratch / "out").result
    found = {
        next(
            (one.id for one in result.sightings if one.source == name and iou(np.array(one.box), box) >= MIN_IOU), None
        )
        for name, boxes in truth.items()
        for box in np.array(boxes)
    }
    return result, {one for one in found if one}, PEOPLE_A_PHOTO * len(truth)


def decisions(result: Result, people: set[int], learning: bool) -> list[int]:
    """How many decisions had been made as each person was reached, by a reviewer who always takes the first."""
    review, reached = Review(learning=learning), list[int]()
    while len(reached) < len(people):
        first = next(one.id for one in reviewed(result, review).sightings if not one.verdict)
        review.sightings[first] = Decision(verdict="confirmed" if first in people else "rejected")
        reached += [len(review.sightings)] if first in people else []
    return reached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("people", type=Path)
    parser.add_argument("--split", choices=["tune", "val"], default="val")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        result, people, laid = searched(given.photos, given.people, given.split, Path(scratch))
    print(f"{len(people)} of {laid} laid-on people are among {len(result.sightings)} sightings.")
    for learning in (False, True):
        reached = decisions(result, people, learning)
        most = reached[int(np.ceil(0.9 * len(reached))) - 1]
        print(f"Learning {'on' if learning else 'off'}: {most} decisions reach 90% of them, and {reached[-1]} all.")


if __name__ == "__main__":
    main()
