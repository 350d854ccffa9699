"""Runs the detector over a pyramid of the frame, so that it finds people from a few pixels up to the whole frame."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

from skyaid.boxes import centres, sides, sizes
from skyaid.crops import PAD_RGB, shrunk
from skyaid.detection.suppression import discount_parts, merge, split_pairs
from skyaid.detection.tiles import MARGIN_PX, STRIDE_PX, Tile, tiles
from skyaid.models.manifest import InputSizes
from skyaid.models.runner import Runner
from skyaid.types import Detections

MAX_BOX_PX = 2 * MARGIN_PX
MIN_COARSE_BOX_PX = 48  # a smaller box is left to the finer level, which sees it better
LARGEST_BOX_DISCOUNT = 0.85
SMALL_PERSON_PX, MAX_ZOOMED_PIXELS = 18, 50_000_000
MAX_TURNED_PX = 480
MIN_LYING_BOX_PX, MIN_LYING_ASPECT = 64, 1.3
SEAM_SLACK_PX = 16  # two tiles may disagree on where a box is centred; both then keep it, and it is merged


def zoom_for(person_share: float, size_wh: tuple[int, int]) -> float:
    """The enlargement that brings a person of this share of the picture to a size that the network finds."""
    if not 0 < (person_px := person_share * max(size_wh)) < SMALL_PERSON_PX or math.prod(size_wh) > MAX_ZOOMED_PIXELS:
        return 1.0
    return 1.5 if person_px >= SMALL_PERSON_PX / 1.5 else 2.0


class Detector:
    def __init__(self, runner: Runner, floor: float, view: InputSizes | None = None, threads: int = 1) -> None:
        """`threads` share the tiles of a large frame, so that a lone photo has every core."""
        self._runner, self._floor, self.view = runner, floor, view or InputSizes()
        self._tilers = ThreadPoolExecutor(threads, "tile") if threads > 1 else None

    def pyramid(self, rgb: np.ndarray, max_step: float = 3.0, zoom: float = 1.0) -> list[np.ndarray]:
        """The image, then ever smaller ones in equal steps, down to where someone who fills it is a size that the
        network knows. An image smaller than that is enlarged. With `zoom`, an enlarged copy comes first."""
        if self.view.max_frame_px:
            rgb, zoom = shrunk(rgb, self.view.max_frame_px), 1.0
        top_px = self.view.whole_frame_px
        ratio = max(rgb.shape[:2]) / top_px
        if ratio < 1:
            return [cv2.resize(rgb, [max(round(side / ratio), 1) for side in rgb.shape[1::-1]])]
        steps = math.ceil(math.log(ratio, max_step)) if ratio > 1.15 else 0
        levels = [rgb]
        for step in reversed(range(steps)):
            levels.append(shrunk(levels[-1], top_px * ratio ** (step / steps)))
        if zoom > 1:
            levels.insert(0, cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC))
        return levels

    def __call__(
        self, levels: list[np.ndarray], frame_wh: tuple[int, int], flip_augment: bool = False
    ) -> tuple[Detections, Detections]:
        """People and drones, best first, in the pixels of a frame of `frame_wh`.

        `flip_augment` gives the mirror image of a large person the mirror image of their box.
        """
        people, drones = list[Detections](), list[Detections]()
        for number, level in enumerate(levels):
            low_px = MIN_COARSE_BOX_PX if number else 0
            high_px = MAX_BOX_PX if number < len(levels) - 1 else math.inf
            to_frame = np.tile(np.divide(frame_wh, level.shape[1::-1], dtype=np.float32), 2)
            cut = tiles(level.shape[1], level.shape[0], self.view.max_tile_pixels)
            each = self._tilers.map if self._tilers and len(cut) > 1 else map
            for in_tile in each(partial(self._in_tile, level, low_px, high_px), cut):
                for found, boxes in zip((people, drones), in_tile, strict=True):
                    found.append(Detections(boxes.xyxy * to_frame, boxes.score))
            if max(level.shape) <= MAX_TURNED_PX:
                people += [
                    Detections(boxes.xyxy * to_frame, boxes.score)
                    for boxes in self._again(level, low_px, high_px, flip_augment)
                ]
        return self._merged(people), self._merged(drones)

    def _merged(self, parts: list[Detections]) -> Detections:
        found = discount_parts(split_pairs(merge(Detections.joined(parts))), MAX_BOX_PX)
        return found[found.score >= self._floor]

    def _again(self, level: np.ndarray, low_px: float, high_px: float, flip_augment: bool) -> list[Detections]:
        """Looks at the picture turned either way: few photos show someone lying, so they are best found upright."""
        first = self._lying(level, high_px, clockwise=False)
        if not flip_augment:
            return [first, self._lying(level, high_px, clockwise=True)]
        mirror, width = cv2.flip(level, 1), level.shape[1]
        others = self._lying(mirror, high_px, clockwise=False), self._whole(mirror, low_px, high_px)
        back = [
            Detections(np.abs(np.array([width, 0] * 2, np.float32) - one.xyxy[:, [2, 1, 0, 3]]), one.score)
            for one in others
        ]
        return [first, *back]

    def _lying(self, level: np.ndarray, high_px: float, clockwise: bool) -> Detections:
        height, width = level.shape[:2]
        turned = cv2.rotate(level, cv2.ROTATE_90_CLOCKWISE if clockwise else cv2.ROTATE_90_COUNTERCLOCKWISE)
        found = self._whole(turned, MIN_LYING_BOX_PX, high_px)
        x1, y1, x2, y2 = found.xyxy.T
        back = (y1, height - x2, y2, height - x1) if clockwise else (width - y2, x1, width - y1, x2)
        return Detections(np.column_stack(back), found.score)[y2 - y1 >= MIN_LYING_ASPECT * (x2 - x1)]

    def _whole(self, level: np.ndarray, low_px: float, high_px: float) -> Detections:
        edges = (0, 0, level.shape[1], level.shape[0])
        return self._in_tile(level, low_px, high_px, Tile(edges, edges))[0]

    def _in_tile(self, level: np.ndarray, low_px: float, high_px: float, tile: Tile) -> list[Detections]:
        x1, y1, x2, y2 = tile.xyxy
        bottom, right = (y1 - y2) % STRIDE_PX, (x1 - x2) % STRIDE_PX
        pixels = cv2.copyMakeBorder(level[y1:y2, x1:x2], 0, bottom, 0, right, cv2.BORDER_CONSTANT, value=PAD_RGB)
        outputs = self._runner(pixels[None])
        origin, end, own = (
            np.array([x1, y1] * 2, np.float32),
            np.array([x2, y2] * 2, np.float32),
            np.array(tile.own_xyxy),
        )
        by_class = []
        for score in outputs["scores"][0].T:
            above = score >= self._floor
            xyxy = np.clip(outputs["boxes"][0][above] + origin, origin, end)
            centre, size_px = centres(xyxy), sizes(xyxy)
            ours = ((centre >= own[:2] - SEAM_SLACK_PX) & (centre <= own[2:] + SEAM_SLACK_PX)).all(axis=1)
            fits = (size_px >= low_px) & (size_px <= high_px) & (sides(xyxy).min(axis=1) >= 2)
            # A box near the largest that this level can draw may be part of someone whom the next level sees whole.
            doubt = np.where(size_px > 0.75 * high_px, LARGEST_BOX_DISCOUNT, 1).astype(np.float32)
            by_class.append(merge(Detections(xyxy, score[above] * doubt)[ours & fits]))
        return by_class
