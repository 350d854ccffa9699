"""Cuts a large frame into overlapping tiles, each of which answers for the boxes centred in its own part."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

STRIDE_PX = 32
MARGIN_PX = 128  # half of the largest box that a level keeps, so that a tile sees all of each box that it answers for


@dataclass(frozen=True)
class Tile:
    xyxy: tuple[int, int, int, int]
    own_xyxy: tuple[int, int, int, int]


@lru_cache(64)
def tiles(width: int, height: int, max_pixels: int) -> list[Tile]:
    """The grid that adds the fewest pixels. Tiles start on the network's stride, as if the frame were not cut."""
    grids = product(*([_spans(length, count) for count in range(1, length // 256 + 2)] for length in (width, height)))
    fitting = [grid for grid in grids if math.prod(max(b - a for a, b, *_ in axis) for axis in grid) <= max_pixels]
    xs, ys = min(fitting, key=lambda grid: math.prod(sum(b - a for a, b, *_ in axis) for axis in grid))
    return [Tile((x[0], y[0], x[1], y[1]), (x[2], y[2], x[3], y[3])) for y in ys for x in xs]


def _spans(length: int, count: int) -> list[tuple[int, int, int, int]]:
    """Along one axis: each tile's start and end, then those of its own part."""
    seams = [round(length * number / count / STRIDE_PX) * STRIDE_PX for number in range(count)]
    return [(max(a - MARGIN_PX, 0), min(b + MARGIN_PX, length), a, b) for a, b in pairwise([*seams, length])]
