"""Changes of view, light and lens that leave the labels true."""

import cv2
import numpy as np
from numpy.random import Generator

# The nearest that OpenCV has to ironbow, lava, glowbow, rainbow and arctic. Ironbow is the commonest.
RAMPS = (
    cv2.COLORMAP_INFERNO, cv2.COLORMAP_INFERNO, cv2.COLORMAP_MAGMA, cv2.COLORMAP_PLASMA, cv2.COLORMAP_HOT,
    cv2.COLORMAP_JET, cv2.COLORMAP_TURBO, cv2.COLORMAP_CIVIDIS,
)  # fmt: skip


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def view(
    centre_xy: np.ndarray, to_xy: np.ndarray, scale: float, angle_deg: float, mirror: bool, stretch: float = 1.0
) -> np.ndarray:
    """The 2x3 map that turns, scales and mirrors about `centre_xy`, and puts that point at `to_xy`."""
    cos, sin = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
    linear = np.array([[cos, -sin], [sin, cos]]) @ np.diag([(-scale if mirror else scale) * stretch, scale / stretch])
    return np.column_stack([linear, to_xy - linear @ centre_xy])


def moved(points_xy: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points_xy @ matrix[:, :2].T + matrix[:, 2]


def warp(image: np.ndarray, matrix: np.ndarray, size_wh: tuple[int, int], fill: int = 114) -> np.ndarray:
    """Applies a map that is given in edge coordinates, where pixel 0 spans 0 to 1."""
    linear = matrix[:, :2]
    while abs(np.linalg.det(linear)) < 0.3 and min(image.shape[:2]) > 8:  # shrink by averaging, as a lens does
        image, linear = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), linear * 2
    centred = np.column_stack([linear, matrix[:, 2] + linear.sum(axis=1) / 2 - 0.5])
    return cv2.warpAffine(image, centred, size_wh, borderValue=(fill, fill, fill))


def relight(rgb: np.ndarray, rng: Generator) -> np.ndarray:
    """Exposure, white balance, saturation, hue, haze, blur and compression."""
    saturation = 0.0 if rng.random() < 0.05 else log_uniform(rng, 0.55, 1.6)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    if rng.random() < 0.12:
        mix = mix[rng.permutation(3)]
    rgb = cv2.transform(rgb, mix * rng.uniform(0.9, 1.1, (3, 1)))
    haze = rng.uniform(0, 0.25) if rng.random() < 0.3 else 0.0
    curve = np.linspace(0, 1, 256) ** log_uniform(rng, 0.65, 1.6) * log_uniform(rng, 0.65, 1.3)
    rgb = cv2.LUT(rgb, np.clip((curve * (1 - haze) + haze * rng.uniform(0.3, 0.9)) * 255, 0, 255).astype(np.uint8))
    if rng.random() < 0.15:
        rgb = cv2.GaussianBlur(rgb, (0, 0), sigmaX=rng.uniform(0.4, 1.3), sigmaY=rng.uniform(0.4, 1.3))
    if rng.random() < 0.15:
        _, encoded = cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 80))])
        rgb = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return rgb


def recolour(white_hot_rgb: np.ndarray, rng: Generator) -> np.ndarray:
    """As a thermal camera's other palettes draw it: black-hot, a colour ramp, or grey with the hottest parts tinted."""
    grey = cv2.cvtColor(white_hot_rgb, cv2.COLOR_RGB2GRAY)
    if (kind := rng.random()) < 0.4:
        return 255 - white_hot_rgb
    coloured = cv2.cvtColor(cv2.applyColorMap(grey, int(rng.choice(RAMPS))), cv2.COLOR_BGR2RGB)
    return coloured if kind < 0.9 else np.where(grey[..., None] > rng.uniform(150, 220), coloured, white_hot_rgb)


def blend(canvas_rgb: np.ndarray, layer_rgb: np.ndarray, alpha: np.ndarray) -> None:
    alpha = alpha.astype(np.float32)
    canvas_rgb[:] = cv2.blendLinear(layer_rgb, np.ascontiguousarray(canvas_rgb), alpha, 1 - alpha)


def foliage(shape_hw: tuple[int, int], cover: float, rng: Generator) -> np.ndarray:
    """A ragged mask in 0..1 that hides the share `cover` of its area."""
    noise = np.zeros(shape_hw, np.float32)
    for cells, weight in ((3, 1.0), (7, 0.6), (18, 0.45)):
        noise += weight * cv2.resize(rng.standard_normal((cells, cells), np.float32), shape_hw[::-1])
    return np.clip((noise - np.quantile(noise, 1 - cover)) * 8 + 0.5, 0, 1)
