"""Trains the graph autoencoder, then the transformer on its embedding."""

import copy
import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from skyaid.graph.nodes import scene_features
from skyaid_training.awareness.drills import Recordings, simulate
from skyaid_training.awareness.graph import GraphAutoencoder
from skyaid_training.awareness.transformer import AwarenessTransformer
from skyaid_training.fit import CHECKPOINT
from skyaid_training.recipe import AwarenessRecipe

log = logging.getLogger(__name__)

RATE = 1e-3
BATCH = 128
EPOCH_FRAMES = 50_000  # a fresh draw each time: neighbouring frames are nearly alike

BatchLoss = Callable[[Tensor], Tensor]


def train_awareness(recipe: AwarenessRecipe, run: Path) -> None:
    fit, tune = simulate(recipe, "fit"), simulate(recipe, "tune")
    graph = GraphAutoencoder()

    def graph_loss(data: Recordings) -> tuple[BatchLoss, int]:
        return lambda rows: graph.loss(torch.from_numpy(data.nodes[rows])), len(data.nodes)

    _fit(graph, graph_loss(fit), graph_loss(tune), recipe.graph_epochs, recipe.patience)

    fit_features, tune_features = _features(graph, fit), _features(graph, tune)
    transformer = AwarenessTransformer(fit_features.shape[1])
    transformer.mean, transformer.spread = fit_features.mean(dim=0), fit_features.std(dim=0).clamp(min=0.1)

    def window_loss(data: Recordings, features: Tensor) -> tuple[BatchLoss, int]:
        windows, high = torch.from_numpy(data.windows), torch.from_numpy(data.high)
        return lambda rows: transformer.loss(features[windows[rows]], high[rows]), len(high)

    _fit(transformer, window_loss(fit, fit_features), window_loss(tune, tune_features), recipe.epochs, recipe.patience)
    torch.save({"graph": graph.state_dict(), "transformer": transformer.state_dict()}, run / CHECKPOINT)


@torch.no_grad()
def _features(graph: GraphAutoencoder, data: Recordings) -> Tensor:
    embedding = np.concatenate([graph(part).numpy() for part in torch.from_numpy(data.nodes).split(8192)])
    return torch.from_numpy(scene_features(data.nodes, embedding))


def _fit(model: nn.Module, fit: tuple[BatchLoss, int], tune: tuple[BatchLoss, int], epochs: int, patience: int) -> None:
    """Adam with early stopping. Leaves the model with its best epoch's weights."""
    (fit_loss, fit_count), (tune_loss, tune_count) = fit, tune
    optimiser = torch.optim.Adam(model.parameters(), RATE, fused=True)
    best_loss, best_epoch, best_weights = np.inf, 0, model.state_dict()
    checked = torch.randperm(tune_count)[: EPOCH_FRAMES // 4].split(2048)
    for epoch in range(1, epochs + 1):
        model.train()
        for rows in torch.randperm(fit_count)[:EPOCH_FRAMES].split(BATCH):
            optimiser.zero_grad()
            fit_loss(rows).backward()
            optimiser.step()
        model.eval()
        with torch.no_grad():
            loss = float(np.mean([tune_loss(rows).item() for rows in checked]))
        log.info(f"{type(model).__name__} epoch {epoch}: loss {loss:.4f} on held-back participants")
        if loss < best_loss:
            best_loss, best_epoch, best_weights = loss, epoch, copy.deepcopy(model.state_dict())
        elif epoch - best_epoch >= patience:
            break
    model.load_state_dict(best_weights)
