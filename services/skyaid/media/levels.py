"""Brings pixels of more than 8 bits down to 8, so that the scene keeps its contrast whatever else is in the frame."""

import cv2
import numpy as np

SAMPLES = 2**19
MAX_LEVEL_SHARE = 0.01  # what one value counts for at most, so that a wide margin of "no data" is not the scene
FENCE = 2.0  # how far the scene reaches beyond its 10th and 90th percentiles, in the distance between them
FIRE_FENCE = 12.0  # in the same measure; people can be well above the scene, and fires are above this
GLOW_SHARE = 0.02  # of the picture's width: how far round a fire its glow is left out too
OUTLIER_GAIN = 3.0
NARROW_SHARE = 0.25  # of its type's range: a scene that fills less is stretched


def to_8_bit(values: np.ndarray) -> np.ndarray:
    """[H, W] or [H, W, 3]. The channels share one curve, so colours stay.

    Thermal sensors fill a sliver of their range, and the curve is a straight line over that. A dead pixel, a fire or a
    mark for "no data" lies far outside it, and gets room only by its share of the picture. That room keeps the people
    on a warm shore visible in a picture that is mostly cold water.
    """
    levels, share, in_scene = _histogram(values)
    if len(levels) < 2:
        return np.zeros(values.shape, np.uint8)
    span = np.ptp(levels[in_scene])
    if values.dtype == np.uint16 and span >= NARROW_SHARE * 2**16:
        return (values >> 8).astype(np.uint8)
    outer_share = np.where(levels[1:] > levels[in_scene][-1], share[1:], share[:-1])
    outside = np.minimum(OUTLIER_GAIN * outer_share, 1 / 255)
    curve = np.cumsum([0, *np.where(in_scene[1:] & in_scene[:-1], np.diff(levels) / (span or 1), outside)])
    curve = 255 * curve / curve[-1] + 0.5
    if values.dtype == np.uint16:
        return np.interp(np.arange(2**16), levels, curve).astype(np.uint8)[values]
    return np.interp(np.nan_to_num(values, nan=levels[0]), levels, curve).astype(np.uint8)


def is_narrow(rgb: np.ndarray) -> bool:
    """Whether the scene in an 8-bit picture fills so little of the range that its original needs stretching."""
    levels, _, in_scene = _histogram(rgb[::8, ::8])
    return bool(np.ptp(levels[in_scene]) < NARROW_SHARE * 256)


def _histogram(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values that occur, the share of each, and whether it belongs to the scene."""
    step = int(np.ceil(np.sqrt(values.shape[0] * values.shape[1] / SAMPLES)))
    sample = values[::step, ::step]
    levels, counts = np.unique(sample[np.isfinite(sample)], return_counts=True)
    if len(levels) < 2:
        return levels, np.ones(len(levels)), np.ones(len(levels), bool)
    levels = levels.astype(float)
    typical = np.partition(counts, -2)[-2]  # the commonest value may be the margin; the next is the scene's
    weight = np.minimum(counts, min(typical, MAX_LEVEL_SHARE * counts.sum()))
    share = weight / weight.sum()
    low, high = levels[np.cumsum(share).searchsorted([0.1, 0.9])]
    pixels, spread = sample.reshape(*sample.shape[:2], -1), high - low
    inside = ((pixels >= low - FENCE * spread) & (pixels <= high + FENCE * spread)).all(axis=2)
    # A fire is a region outside the scene that is far hotter somewhere. A lone pixel is no region.
    _, regions = cv2.connectedComponents(cv2.morphologyEx((~inside).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3))))
    fires = (np.isin(regions, regions[(pixels > high + FIRE_FENCE * spread).any(axis=2)]) & (regions > 0)).astype(
        np.uint8
    )
    glow = cv2.dilate(fires, np.ones((2 * round(GLOW_SHARE * sample.shape[1]) + 1,) * 2))
    if len(scene := sample[inside & (glow == 0)]):
        low, high = scene.min(), scene.max()
    return levels, share, (levels >= low) & (levels <= high)
