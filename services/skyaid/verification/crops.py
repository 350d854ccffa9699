"""What the verifier sees of a box, in training and in serving alike. It is cut from the crop that a reviewer sees."""

import numpy as np
import simplejpeg

from skyaid.boxes import centres, sizes
from skyaid.crops import CONTEXT, cut
from skyaid.observation import Crop

MIN_WINDOW_PX = 32


def verifier_input(crop: Crop, size_px: int) -> np.ndarray:
    """uint8 [S, S, 4]: RGB, and 255 inside the box, which says who is meant in a crowd."""
    rgb = simplejpeg.decode_jpeg(crop.jpeg)
    xyxy = np.multiply(crop.box, rgb.shape[1::-1] * 2)
    side = max(CONTEXT * sizes(xyxy), MIN_WINDOW_PX)
    corner = centres(xyxy) - side / 2
    x1, y1, x2, y2 = ((xyxy - np.tile(corner, 2)) * size_px / side).round().astype(int)
    box = np.zeros((size_px, size_px), np.uint8)
    box[y1 : y2 + 1, x1 : x2 + 1] = 255
    return np.dstack([cut(rgb, np.append(corner, side), size_px), box])
