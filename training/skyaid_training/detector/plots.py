"""The figures of an evaluation."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from skyaid_training.detector.evaluate import TOUCH, Curve
from skyaid_training.detector.psych import DISTANCES_M, VISIBILITIES, published_accuracy


def plot_evaluation(curve: Curve, min_score: float, title: str, path: Path) -> None:
    """Recall against false boxes; then, for each distance, recall by visibility beside the people in Psych-ER."""
    figure = Figure(figsize=(13, 7), layout="constrained")
    figure.suptitle(title)
    trade, *panels = figure.subplots(2, 3).ravel()
    scores = np.linspace(0.1, 0.95, 86)
    trade.plot([max(curve.false_per_megapixel(score), 0.01) for score in scores], [curve.recall(s) for s in scores])
    trade.plot(
        max(curve.false_per_megapixel(min_score), 0.01), curve.recall(min_score), "o", label=f"score {min_score}"
    )
    trade.set(xscale="log", xlabel="false boxes per megapixel", ylabel="recall at IoU 0.25", ylim=(0, 1.02))
    trade.legend()
    for panel, distance_m, human in zip(panels, DISTANCES_M, published_accuracy(), strict=True):
        cells = {seen: among for (far, seen), among in curve.cells().items() if far == distance_m}
        recalls = [curve.recall(min_score, TOUCH, among) for among in cells.values()]
        panel.plot(VISIBILITIES, human / 100, "--", color="grey", label="people, on NOMAD's images (Psych-ER)")
        panel.plot(list(cells), recalls, "o-", label="this model, on these images")
        for (seen, among), recall in zip(cells.items(), recalls, strict=True):
            panel.annotate(f"n={among.sum()}", (seen, recall), (0, -13), textcoords="offset points", ha="center")
        panel.set(title=f"{distance_m} m", xlabel="% visible", ylabel="found at IoU > 0", ylim=(0, 1.02), xlim=(5, 106))
    panels[0].legend()
    figure.savefig(path, dpi=100)


def plot_heatmap(rgb: np.ndarray, dwell: np.ndarray, path: Path) -> None:
    figure = Figure(figsize=(12, 7), layout="constrained")
    axes = figure.subplots()
    axes.imshow(rgb)
    shown = axes.imshow(np.ma.masked_equal(dwell, 0), "inferno", alpha=0.55, extent=(0, rgb.shape[1], rgb.shape[0], 0))
    figure.colorbar(shown, label="time under the magnifier")
    figure.savefig(path, dpi=100)
