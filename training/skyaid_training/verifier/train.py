"""Trains the verifier from a recipe."""

from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional

from skyaid_training.fit import CHECKPOINT, fit, load_start
from skyaid_training.recipe import VerifierRecipe
from skyaid_training.verifier.candidates import Candidates
from skyaid_training.verifier.network import VerifierNet


def train_verifier(recipe: VerifierRecipe, data: Path, run: Path) -> None:
    candidates = Candidates(recipe, data, run)
    network = VerifierNet(recipe, recipe.pretrained and not recipe.start_from)
    load_start(network, recipe)
    if not (recipe.start_from or (run / CHECKPOINT).exists()):
        _fit_head(network, *candidates.drawn(recipe.probe_crops, recipe.schedule.seed))
    fit(network, candidates.example, _loss, recipe.schedule, sum(map(len, candidates.scenes.samples)), run)


@torch.no_grad()
def _fit_head(network: VerifierNet, crops: np.ndarray, labels: np.ndarray) -> None:
    """A linear probe comes first, since a poor head's gradients spoil the pretrained features (Kumar et al., 2022)."""
    features = network.features_of(crops)
    network.standardise.load_state_dict(
        {"running_mean": features.mean(0), "running_var": features.var(0)}, strict=False
    )
    probe = LogisticRegression(C=0.003, max_iter=500).fit(network.standardise(features).numpy(), labels >= 0.5)
    network.head.load_state_dict({"weight": torch.tensor(probe.coef_), "bias": torch.tensor(probe.intercept_)})


def _loss(outputs: tuple[Tensor, Tensor], labels: list[Tensor]) -> dict[str, Tensor]:
    return {"person": functional.binary_cross_entropy_with_logits(outputs[0], torch.cat(labels))}
