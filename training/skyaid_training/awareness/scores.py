"""How good a model's probabilities are, and its report."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn import metrics

from skyaid.awareness.levels import LEVELS
from skyaid.models.card import table
from skyaid_training.awareness.recordings import Frames

BINS = 5
MEASURES = ("accuracy", "balanced_accuracy", "f1", "auc", "calibration_error")


@dataclass(frozen=True)
class Answers:
    """To one task: each frame's true class [N], and the probability given to each class [N, C]."""

    truth: np.ndarray
    probability: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.concatenate([one.truth for one in parts]), np.concatenate([one.probability for one in parts]))

    def figures(self) -> dict[str, float]:
        """F1 and AUC are means over the classes that occur. With only one, there is no AUC."""
        chosen, present = self.probability.argmax(axis=1), np.unique(self.truth)
        with warnings.catch_warnings(action="ignore"):
            figures = {
                "accuracy": metrics.accuracy_score(self.truth, chosen),
                "balanced_accuracy": metrics.balanced_accuracy_score(self.truth, chosen),
                "f1": metrics.f1_score(self.truth, chosen, average="macro"),
                "calibration_error": sum(n * abs(said - right) for n, said, right in self.calibration()) / len(chosen),
            }
        if len(present) > 1:
            figures["auc"] = np.mean([metrics.roc_auc_score(self.truth == c, self.probability[:, c]) for c in present])
        return {name: round(float(figures[name]), 3) for name in MEASURES if name in figures}

    def calibration(self) -> list[tuple[int, float, float]]:
        """By confidence: how many answers there were, their mean confidence, and the share that were right."""
        confidence, right = self.probability.max(axis=1), self.probability.argmax(axis=1) == self.truth
        bins = np.digitize(confidence, np.linspace(1 / self.probability.shape[1], 1, BINS + 1)[1:-1])
        return [(int((at := bins == n).sum()), confidence[at].mean(), right[at].mean()) for n in np.unique(bins)]

    def confusion(self) -> np.ndarray:
        classes = range(self.probability.shape[1])
        return metrics.confusion_matrix(self.truth, self.probability.argmax(axis=1), labels=classes)


def answers(frames: Frames, binary: np.ndarray, ternary: np.ndarray) -> dict[str, Answers]:
    """By task, over the rated frames."""
    rated, both = frames.rated, np.dstack([1 - binary, binary])
    tasks = {name: Answers(frames.high[rated, n].astype(int), both[rated, n]) for n, name in enumerate(LEVELS)}
    return tasks | {"ternary": Answers(frames.ternary[rated], ternary[rated])}


def pooled(folds: Iterable[dict[str, Answers]]) -> dict[str, Answers]:
    folds = list(folds)
    return {task: Answers.joined([fold[task] for fold in folds]) for task in folds[0]}


def report(tasks: dict[str, Answers]) -> list[str]:
    """As lines of Markdown."""
    figures = {task: one.figures() for task, one in tasks.items()}
    lines = table(["task", *MEASURES], [[task, *(one.get(m, "") for m in MEASURES)] for task, one in figures.items()])
    for task, one in tasks.items():
        classes = ["0", "1", "2"] if task == "ternary" else ["low", "high"]
        confusion = [[name, *row] for name, row in zip(classes, one.confusion(), strict=True)]
        calibration = [[f"{said:.2f}", f"{right:.2f}", count] for count, said, right in one.calibration()]
        lines += ["", f"### {task}", "", *table(["rated", *(f"predicted {name}" for name in classes)], confusion)]
        lines += ["", *table(["confidence", "right", "frames"], calibration)]
    return lines
