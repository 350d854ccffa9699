"""Trains the graph autoencoder, then the temporal network on its embedding."""

import copy
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from skyaid.awareness.window import features_at
from skyaid.graph.nodes import scene_features
from skyaid_training.awareness.assessor import Assessor, views
from skyaid_training.awareness.drills import simulate
from skyaid_training.awareness.graph import BothWays
from skyaid_training.awareness.recordings import Frames
from skyaid_training.fit import CHECKPOINT
from skyaid_training.recipe import AwarenessRecipe

log = logging.getLogger(__name__)

GRAPH_RATE = 1e-3
BATCH, MIN_EPOCH_STEPS = 128, 20
EPOCH_FRAMES = 50_000  # a fresh draw each time: neighbouring frames are nearly alike

Task = tuple[Callable[[np.ndarray], Tensor], np.ndarray]
"""The loss of some rows, and all the rows."""


@dataclass(frozen=True)
class Trained:
    graph: BothWays
    assessor: Assessor
    tune_loss: float = math.nan

    @torch.no_grad()
    def predict(self, frames: Frames) -> tuple[np.ndarray, np.ndarray]:
        """The binary and the ternary probabilities of every frame."""
        features = embedded(self.graph, frames)
        parts = np.array_split(frames.windows, len(frames.windows) // 1024 + 1)
        binary, ternary = zip(
            *(self.assessor(torch.from_numpy(features_at(rows, features))) for rows in parts), strict=True
        )
        return torch.cat(binary).numpy(), torch.cat(ternary).numpy()


def train_awareness(recipe: AwarenessRecipe, run: Path) -> None:
    split = simulate(recipe)
    trained = train_assessor(recipe, train_graph(recipe, split.fit, split.tune), split.fit, split.tune)
    torch.save({"graph": trained.graph.state_dict(), "assessor": trained.assessor.state_dict()}, run / CHECKPOINT)


def load_trained(recipe: AwarenessRecipe, run: Path) -> Trained:
    saved, trained = torch.load(run / CHECKPOINT), Trained(BothWays(recipe.graph).eval(), Assessor(recipe).eval())
    trained.graph.load_state_dict(saved["graph"])
    trained.assessor.load_state_dict(saved["assessor"])
    return trained


def train_graph(recipe: AwarenessRecipe, fit: Frames, tune: Frames) -> BothWays:
    torch.manual_seed(recipe.seed)
    graph = BothWays(recipe.graph)

    def task(frames: Frames) -> Task:
        return lambda rows: graph.loss(torch.from_numpy(frames.nodes[rows])), np.arange(len(frames.nodes))

    _fit(graph, task(fit), task(tune), GRAPH_RATE, recipe.graph_epochs, recipe)
    return graph


def train_assessor(recipe: AwarenessRecipe, graph: BothWays, fit: Frames, tune: Frames) -> Trained:
    torch.manual_seed(recipe.seed)
    assessor = Assessor(recipe)
    counts = np.bincount(fit.ternary[fit.rated], minlength=3).clip(min=1)
    balance = torch.tensor(counts.mean() / counts, dtype=torch.float32)

    def task(frames: Frames) -> Task:
        plain, other = (view[0].numpy() for view in views(torch.from_numpy(embedded(graph, frames))[None]))
        high, ternary = torch.from_numpy(frames.high).float(), torch.from_numpy(frames.ternary)
        if frames is fit:
            assessor.standardise(torch.from_numpy(np.vstack([plain[::3], other[::3]])))

        def loss(rows: np.ndarray) -> Tensor:
            halves = zip(np.array_split(frames.windows[rows], 2), (plain, other), strict=True)
            fused, unsteady = torch.from_numpy(np.concatenate([features_at(*half) for half in halves])), torch.zeros(())
            logits = assessor.logits(fused)
            if assessor.training and recipe.shake:
                unsteady = (assessor.logits(assessor.shaken(fused, recipe.shake)) - logits).square().mean()
            binary = functional.binary_cross_entropy_with_logits(logits[:, :3], high[rows])
            return (
                binary + functional.cross_entropy(logits[:, 3:], ternary[rows], balance) + recipe.steadiness * unsteady
            )

        return loss, frames.rated

    return Trained(graph, assessor, _fit(assessor, task(fit), task(tune), recipe.rate, recipe.epochs, recipe))


@torch.no_grad()
def embedded(graph: BothWays, frames: Frames) -> np.ndarray:
    embedding = np.concatenate([graph(part).numpy() for part in torch.from_numpy(frames.nodes).split(8192)])
    return scene_features(frames.nodes, embedding)


def _fit(model: nn.Module, fit: Task, tune: Task, rate: float, epochs: int, recipe: AwarenessRecipe) -> float:
    """Adam with a falling rate and early stopping. Leaves the best epoch's weights, and returns their loss."""
    (fit_loss, fit_rows), (tune_loss, tune_rows), rng = fit, tune, np.random.default_rng(recipe.seed)
    optimiser = torch.optim.Adam(model.parameters(), rate, fused=True)
    steps = max(min(len(fit_rows), EPOCH_FRAMES) // BATCH, MIN_EPOCH_STEPS)
    falling = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * steps)
    best_loss, best_epoch, best_weights = math.inf, 0, model.state_dict()
    checked = rng.permutation(tune_rows)[: EPOCH_FRAMES // 4]
    for epoch in range(1, epochs + 1):
        model.train()
        for rows in rng.choice(fit_rows, (steps, BATCH)):
            optimiser.zero_grad()
            fit_loss(rows).backward()
            optimiser.step()
            falling.step()
        model.eval()
        with torch.no_grad():
            loss = float(np.mean([tune_loss(rows) for rows in np.array_split(checked, len(checked) // 1024 + 1)]))
        log.info(f"{type(model).__name__} epoch {epoch}: loss {loss:.4f} on held-back participants")
        if loss < best_loss:
            best_loss, best_epoch, best_weights = loss, epoch, copy.deepcopy(model.state_dict())
        elif epoch - best_epoch >= recipe.patience:
            break
    model.load_state_dict(best_weights)
    return best_loss
