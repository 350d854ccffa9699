"""Draws one frame's record over its picture."""

from typing import Any

import cv2
import numpy as np

from skyaid.results.wording import LEVEL_NAMES
from skyaid.skeleton import BONES, MIN_JOINT_SCORE

Record = dict[str, Any]
Colour = tuple[int, int, int]

ROLE_RGB = {"patient": (255, 95, 85), "bystander": (70, 200, 255), "instructor": (200, 150, 255), None: (255, 212, 0)}
LEVEL_RGB = ((255, 110, 95), (255, 190, 60), (120, 200, 255), (110, 225, 150))
GREY_RGB, INK_RGB = (215, 220, 225), (15, 20, 25)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def between(before: Record, after: Record, t_s: float) -> Record:
    """The nearer analysed frame's people, moved along their tracks to `t_s`."""
    span_s = after["t_s"] - before["t_s"]
    share = min(max((t_s - before["t_s"]) / span_s, 0), 1) if span_s else 0.0
    near, far = (before, after) if share <= 0.5 else (after, before)
    if (near["width"], near["height"]) != (far["width"], far["height"]):
        return near
    others, share, people = {person["track"]: person for person in far["people"]}, min(share, 1 - share), []
    for person in near["people"]:
        other = others.get(person["track"], person)
        keys = [key for key in ("box", "keypoints") if person[key] and other[key]]
        people.append(
            person | {key: np.multiply(person[key], 1 - share) + np.multiply(other[key], share) for key in keys}
        )
    return near | {"people": people}


def draw(rgb: np.ndarray, record: Record, analysed: bool) -> None:
    """Boxes are thick on an analysed frame, and thin where they are only interpolated."""
    scale, unit = np.divide(rgb.shape[1::-1], (record["width"], record["height"])), _unit(rgb)
    for person in record["people"]:
        colour = ROLE_RGB[person["role"]]
        (x1, y1), (x2, y2) = (np.reshape(person["box"], (2, 2)) * scale + [[-2], [2]]).round().astype(int).tolist()
        cv2.rectangle(rgb, (x1, y1), (x2, y2), colour, round(unit) + analysed)
        if person["keypoints"] is not None:
            joints = np.asarray(person["keypoints"])
            points, seen = (joints[:, :2] * scale).round().astype(int).tolist(), joints[:, 2] >= MIN_JOINT_SCORE
            for a, b in BONES:
                if seen[a] and seen[b]:
                    cv2.line(rgb, points[a], points[b], colour, round(2 * unit), cv2.LINE_AA)
            for joint in np.flatnonzero(seen):
                cv2.circle(rgb, points[joint], round(2 * unit), (255, 255, 255), -1, cv2.LINE_AA)
        words = (person["role"], person["track"], person["flag"] and person["flag"].replace("_", " "))
        _label(rgb, " ".join(str(word) for word in words if word), (x1, y1), colour, 0.42 * unit)
    if awareness := record["awareness"]:
        level = awareness["level"]
        banner(rgb, f"Awareness {level}/3: {LEVEL_NAMES[level]} (trained on {awareness['basis']})", LEVEL_RGB[level])
    elif record["awareness_reason"]:
        banner(rgb, f"Awareness not assessed: {record['awareness_reason']}")


def banner(rgb: np.ndarray, text: str, colour: Colour = GREY_RGB) -> None:
    """Shrunk to fit, so that a narrow video never loses the end of it."""
    width_at_1 = cv2.getTextSize(text, FONT, 1, 1)[0][0]
    _label(rgb, text, (0, 0), colour, min(0.62 * _unit(rgb), 0.92 * rgb.shape[1] / width_at_1))


def _unit(rgb: np.ndarray) -> float:
    return max(max(rgb.shape) / 1100, 1)


def _label(rgb: np.ndarray, text: str, bottom_left: tuple[int, int], colour: Colour, size: float) -> None:
    (width, height), below = cv2.getTextSize(text, FONT, size, 1)
    x, y = max(min(bottom_left[0], rgb.shape[1] - width - 6), 0), max(bottom_left[1], height + below + 3)
    cv2.rectangle(rgb, (x, y - height - below - 3), (x + width + 6, y), colour, -1)
    cv2.putText(rgb, text, (x + 3, y - below), FONT, size, INK_RGB, 1, cv2.LINE_AA)
