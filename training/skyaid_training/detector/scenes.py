"""Training tiles for the detector: mosaics of turned, scaled and relit crops, with people pasted in and hidden."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from skyaid.boxes import intersections, sizes
from skyaid.errors import InputError
from skyaid.models.classes import PERSON
from skyaid_training.batches import loaders
from skyaid_training.data.augment import blend, foliage, log_uniform, moved, recolour, relight, view, warp
from skyaid_training.data.samples import Pixels, Sample, Split
from skyaid_training.data.sets import read_set
from skyaid_training.detector import cutouts
from skyaid_training.detector.mining import mark_false_boxes
from skyaid_training.detector.pasting import Box, lay
from skyaid_training.detector.psych import distances_m, human_sigma_px, published_accuracy
from skyaid_training.detector.psych_er import accuracy, read_answers
from skyaid_training.recipe import DetectorRecipe, Source

# A label is a row: x1, y1, x2, y2, kind, visibility in percent, tile pixels per source pixel.
IGNORE, PEOPLE_UNLABELLED = 2, 3  # kinds, after the two classes
KIND, VISIBILITY, SCALE = 4, 5, 6
MIN_SIZE_PX = 7
MIN_SHARE_IN_TILE = 0.3
THING_SHARE, UPRIGHT_SHARE = 0.6, 0.35  # of what is pasted
PAIR_SHARE = 0.25  # of the people who are pasted
ROOM = 1.3  # the side of the square that a cut-out is drawn in, in its own lengths
FALSE_BOX_SHARE = 0.3  # of the crops from an image that has one, and people too
FALSE_BOX_WEIGHT = 6.0

# A person fills a box less than a rectangle does and more than an ellipse, so this outline is what gets turned.
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
OUTLINE = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** 0.8


class Scenes:
    def __init__(self, recipe: DetectorRecipe, data: Path, run: Path) -> None:
        self.size_px = recipe.tile_px
        self.sources = recipe.sources
        self.samples = [source_samples(source, data, "fit") for source in self.sources]
        self.pixels = Pixels()
        answers = read_answers(data / recipe.psych_er) if recipe.psych_er else None
        self.accuracy = published_accuracy() if answers is None else accuracy(answers)
        self.surveyed = answers and {answer.image for answer in answers}
        self.shares = np.array([source.share for source in self.sources]) / sum(s.share for s in self.sources)
        everything = [sample for samples in self.samples for sample in samples]
        by_source = [*zip(self.sources, self.samples, strict=True)]
        if recipe.mine and recipe.start_from:
            mined = [sample for source, samples in by_source if source.mine for sample in samples]
            mark_false_boxes(mined, self.pixels, recipe.start_from, run)
        weights = [np.array([*map(_weight, samples)]) for samples in self.samples]
        self.weights = [weight / weight.sum() for weight in weights]
        bare = [samples for source, samples in by_source if source.paste and all(s.ignore.all() for s in samples)]
        self.ground = [
            sample
            for samples in bare or self.samples
            for sample in samples
            if sample.people_labelled and not len(sample.xyxy)
        ]
        _share(self.pixels, everything)
        self.people = cutouts.people(everything, self.pixels) if any(source.paste for source in self.sources) else []
        # Ground laid on ground would be no decoy, and neither would a thermal patch.
        colourful = [s for source, samples in by_source if samples not in bare and not source.recolour for s in samples]
        self.things = cutouts.things(colourful or everything, self.pixels) if self.people else []
        _share(lambda cutout: cutout.layer, self.people + self.things)

    def tile(self, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
        """uint8 RGB [S, S, 3], and rows of x1, y1, x2, y2, kind, sigma_px."""
        size = self.size_px
        xs, ys = ([0, int(size * rng.uniform(0.35, 0.65)), size] if rng.random() < 0.35 else [0, size] for _ in "xy")
        tile, rows = np.empty((size, size, 3), np.uint8), []
        for x1, x2 in pairwise(xs):
            for y1, y2 in pairwise(ys):
                tile[y1:y2, x1:x2], labels = self._cell((x2 - x1, y2 - y1), rng)
                labels[:, :4] += (x1, y1, x1, y1)
                rows.append(labels)
        return tile, np.vstack(rows).astype(np.float32)

    def _cell(self, size_wh: tuple[int, int], rng: Generator) -> tuple[np.ndarray, np.ndarray]:
        index = rng.choice(len(self.sources), p=self.shares)
        source, samples = self.sources[index], self.samples[index]
        sample = samples[rng.choice(len(samples), p=self.weights[index])]
        rgb, labels = _crop(sample, self.pixels(sample), source, size_wh, rng)
        if rng.random() < source.recolour:
            rgb = recolour(rgb, rng)
        if not sample.people_labelled:
            labels = np.vstack([labels, [0, 0, *size_wh, PEOPLE_UNLABELLED, 100, 1]])
        if self.people and rng.random() < source.paste:
            for _ in range(rng.integers(2, 9)):
                labels = self._paste(rgb, labels, rng)
        if self.ground:
            for label in labels[:8]:
                if label[KIND] == PERSON and label[VISIBILITY] == 100 and rng.random() < source.hide:
                    self._hide(rgb, label, rng)
            for _ in range(rng.binomial(4, source.hide)):  # vegetation must not itself be the sign of a person
                corner_xy = rng.uniform(0, 0.8, 2) * size_wh
                xyxy = np.concatenate([corner_xy, np.minimum(corner_xy + rng.uniform(12, 60, 2), size_wh)])
                if not intersections(xyxy + np.array([-20, -20, 20, 20]), labels[:, :4]).any():
                    self._hide(rgb, np.append(xyxy, (0, 0)), rng)
        distance_m = distances_m(sizes(labels[:, :4]) / labels[:, SCALE], sample.distance_m)
        sigma_px = human_sigma_px(self.accuracy, distance_m, labels[:, VISIBILITY]) * labels[:, SCALE]
        sigma_px *= (labels[:, KIND] == PERSON) & (not self.surveyed or sample.path.stem in self.surveyed)
        return relight(rgb, rng), np.column_stack([labels[:, :5], sigma_px])

    def _paste(self, rgb: np.ndarray, labels: np.ndarray, rng: Generator) -> np.ndarray:
        """Lays one cut-out on free ground. Most are things, so that standing out from the ground earns nothing."""
        decoy = bool(self.things) and rng.random() < THING_SHARE
        is_pair = not decoy and rng.random() < PAIR_SHARE
        size_px = log_uniform(rng, 50, 180) if is_pair else log_uniform(rng, 14 if decoy else 18, 130)
        side = int(ROOM * (size_px := min(size_px, 0.7 * min(rgb.shape[:2]))))
        x, y = (int(rng.integers(limit - side)) for limit in rgb.shape[1::-1])
        if ((labels[:, 0] < x + side) & (labels[:, 2] > x) & (labels[:, 1] < y + side) & (labels[:, 3] > y)).any():
            return labels
        if is_pair:
            boxes = self._paste_pair(rgb, (x, y), size_px, rng)
        else:
            choices, angle_deg = self.things if decoy else self.people, rng.uniform(0, 360)
            cutout, upright = choices[rng.integers(len(choices))].layer, rng.random() < UPRIGHT_SHARE
            boxes = [lay(rgb, cutout, (x, y), side, (0.5, 0.5), size_px, None if upright else angle_deg, rng)]
        people = [[*box, PERSON, 100, 1] for box in boxes if box[2] > box[0] and not decoy]
        return np.vstack([*people, labels])

    def _paste_pair(self, rgb: np.ndarray, corner_xy: tuple[int, int], size_px: float, rng: Generator) -> list[Box]:
        """Someone who lies, and a helper over them, who is cut short as if kneeling."""
        side, (lying, helper) = (
            int(ROOM * size_px),
            (self.people[n].layer for n in rng.integers(len(self.people), size=2)),
        )
        angle_deg, share = rng.choice([90, 270]) + rng.normal(0, 12), rng.uniform(0.6, 1)
        helper_px, rows = size_px * share * rng.uniform(0.75, 0.95), round(share * len(helper[1]))
        at = rng.uniform(0.3, 0.7), max(rng.uniform(0.62, 0.8) - helper_px / side / 2, helper_px / side / 2)
        return [
            lay(rgb, lying, corner_xy, side, (0.5, 0.72), size_px, angle_deg, rng),
            lay(rgb, (helper[0][:rows], helper[1][:rows]), corner_xy, side, at, helper_px, None, rng),
        ]

    def _hide(self, rgb: np.ndarray, label: np.ndarray, rng: Generator) -> None:
        """Grows vegetation over one person and a little beyond, and records how much stays visible."""
        x1, y1, x2, y2 = label[:4].astype(int)
        if min(x2 - x1, y2 - y1) < 10:
            return
        pad = max(x2 - x1, y2 - y1) // 3
        left, top = max(x1 - pad, 0), max(y1 - pad, 0)
        patch = rgb[top : y2 + pad, left : x2 + pad]
        height, width = patch.shape[:2]
        fade = np.minimum(np.outer(np.hanning(height), np.hanning(width)) * 8, 1)
        alpha = foliage((height, width), rng.uniform(0.15, 0.6), rng) * fade
        visible = 1 - alpha[y1 - top : y2 - top, x1 - left : x2 - left].mean()
        if visible > 0.3:
            blend(patch, self._texture(self.ground, width, height, rng), alpha)
            label[VISIBILITY] = 100 * visible

    def _texture(self, samples: list[Sample], width: int, height: int, rng: Generator) -> np.ndarray:
        rgb = self.pixels(samples[rng.integers(len(samples))])
        x, y = rng.integers(max(rgb.shape[1] - width, 1)), rng.integers(max(rgb.shape[0] - height, 1))
        return cv2.resize(rgb[y : y + height, x : x + width], (width, height))


def _share(keeps: Callable[[Any], object], items: list[Any]) -> None:
    """Fills a cache before the loaders are forked, or each of them would fill its own."""
    if loaders():
        with ThreadPoolExecutor() as threads:
            deque(threads.map(keeps, items), maxlen=0)


def _weight(sample: Sample) -> float:
    """Crowded images are drawn more often, though less than in proportion. So are empty ones that fool the detector."""
    people = int((~sample.ignore).sum())
    return (1.0 + people) ** 0.4 if people else 1.0 + FALSE_BOX_WEIGHT * len(sample.false_xyxy)


def source_samples(source: Source, data: Path, split: Split) -> list[Sample]:
    samples = read_set(data / source.name, split)
    if source.distance_m is not None:
        samples = [sample for sample in samples if source.distance_m[0] <= sample.distance_m <= source.distance_m[1]]
        if split == "fit" and not samples:
            raise InputError(f"{data / source.name}: no image records a distance or altitude in {source.distance_m}.")
    return samples


def _crop(
    sample: Sample, rgb: np.ndarray, source: Source, size_wh: tuple[int, int], rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    scale, cell = log_uniform(rng, *source.scale), np.array(size_wh, float)
    if rng.random() >= source.turn:
        angle_deg = rng.normal(0, 3) * (rng.random() < 0.4)
    else:
        angle_deg = (
            rng.choice([90, 270, 90, 270, 180]) + rng.normal(0, 4) if rng.random() < 0.6 else rng.uniform(0, 360)
        )
    image_wh, reach = np.array(rgb.shape[1::-1], float), cell.min() / 2 / scale
    on_false_box = len(sample.false_xyxy) and (sample.ignore.all() or rng.random() < FALSE_BOX_SHARE)
    targets = sample.false_xyxy if on_false_box else sample.xyxy[~sample.ignore]
    if len(targets) and rng.random() < 0.8:
        centre = targets[rng.integers(len(targets))].reshape(2, 2).mean(axis=0) + rng.uniform(-0.7, 0.7, 2) * reach
    else:
        centre = rng.uniform(0, image_wh)
    edge = np.minimum(0.9 * reach, image_wh / 2)
    centre = np.clip(centre, edge, image_wh - edge)
    matrix = view(centre, cell / 2, scale, angle_deg, rng.random() < 0.5, log_uniform(rng, 0.9, 1.11))

    middle, half = (sample.xyxy[:, :2] + sample.xyxy[:, 2:]) / 2, (sample.xyxy[:, 2:] - sample.xyxy[:, :2]) / 2
    points = np.concatenate([middle[:, None] + half[:, None] * OUTLINE, sample.keypoints[..., :2]], axis=1)
    used = np.hstack([np.ones((len(middle), len(OUTLINE)), bool), sample.keypoints[..., 2] == 2])
    points = moved(np.where(used[..., None], points, middle[:, None]), matrix)
    whole = np.hstack([points.min(axis=1), points.max(axis=1)])
    xyxy = np.clip(whole, 0, np.tile(cell, 2))
    wh = xyxy[:, 2:] - xyxy[:, :2]
    share = wh.prod(axis=1) / np.maximum((whole[:, 2:] - whole[:, :2]).prod(axis=1), 1e-6)
    unclear = sample.ignore | (share < MIN_SHARE_IN_TILE) | (wh.max(axis=1) < MIN_SIZE_PX)
    kind = np.where(unclear, IGNORE, sample.class_id)
    labels = np.column_stack([xyxy, kind, sample.visibility, np.full(len(kind), scale)])
    return warp(rgb, matrix, size_wh), rng.permutation(labels[wh.min(axis=1) > 1])
