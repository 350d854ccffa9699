"""What analysing a few frames a second costs, against analysing them all."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BRIEF = frozenset(range(5))  # the people who are in view for one second only


def frames_in(folder: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, (folder / "frames.jsonl").read_bytes().splitlines())


def people_found(folder: Path, footage: Path) -> set[int]:
    """Those of the flight's people on whom some box is centred."""
    truth, found = json.loads(footage.with_suffix(".json").read_bytes()), set()
    for frame in frames_in(folder):
        for x1, y1, x2, y2 in (person["box"] for person in frame["people"]):
            x, y = (x1 + x2) / 2 + truth["step_px"] * frame["index"], (y1 + y2) / 2
            for number, one in enumerate(truth["people"]):
                left, top, right, bottom = one["box"]
                if left <= x <= right and top <= y <= bottom and frame["index"] in range(*one["frames"]):
                    found.add(number)
    return found


def class_agreement(folder: Path, every_frame: Path) -> float:
    """Of the frames analysed in `folder`, the share that have the same ternary class, or none, in both."""
    full = {frame["index"]: frame["awareness"] for frame in frames_in(every_frame)}
    pairs = [(frame["awareness"] or {}, full[frame["index"]] or {}) for frame in frames_in(folder)]
    return sum(ours.get("ternary") == theirs.get("ternary") for ours, theirs in pairs) / len(pairs)
