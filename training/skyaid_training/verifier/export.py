"""Exports a trained verifier to the `verifier/1` contract, and calibrates it on the `tune` slice."""

from pathlib import Path

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional

from skyaid.errors import InputError
from skyaid.models.folders import Model
from skyaid.models.importing.writing import check_parity, to_onnx, write_manifest
from skyaid.models.manifest import DetectorManifest, VerifierManifest
from skyaid.verification.scoring import logit
from skyaid_training.detector.scenes import source_samples
from skyaid_training.evaluate import search_stages
from skyaid_training.export import CALIBRATION_IMAGES, image_model, transformer_to_int8
from skyaid_training.fit import load_average
from skyaid_training.recipe import VerifierRecipe
from skyaid_training.verifier.candidates import CROPS, Candidates
from skyaid_training.verifier.evaluate import search_photos
from skyaid_training.verifier.network import VerifierNet

NAMES = ["pixels", "logit", "embedding"]
EMBEDDING_CROPS = 1200
LIKELY_RECALL = 0.95  # of the people whom the detector proposes


class Served(nn.Module):
    def __init__(self, network: VerifierNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        logits, features = self.network(pixels)
        return logits[:, None], functional.normalize(features @ self.network.projection, dim=1)


def export_verifier(
    recipe: VerifierRecipe, data: Path, run: Path, folder: Path, int8: bool, detector: Model[DetectorManifest]
) -> Model[VerifierManifest]:
    load_average(network := VerifierNet(recipe), run)
    crops, _ = Candidates(recipe, data, run).drawn(EMBEDDING_CROPS, recipe.schedule.seed)
    _fit_projection(network, crops)
    graph = to_onnx(Served(network), torch.from_numpy(crops[:2]), NAMES)
    check_parity(Served(network), graph, crops[:CROPS])
    quantised = transformer_to_int8(graph, list(crops[:CALIBRATION_IMAGES])) if int8 else graph
    common = image_model(recipe, network, quantised, int8, folder)
    common |= {"verifier_weight": 1, "detector_weight": 0, "bias": 0, "likely_score": 0.5}
    model = Model(VerifierManifest(**common, crop_px=recipe.crop_px), folder)
    return calibrated(model, detector, recipe, data)


def calibrated(
    model: Model[VerifierManifest], detector: Model[DetectorManifest], recipe: VerifierRecipe, data: Path
) -> Model[VerifierManifest]:
    """Where labels leave people out, false boxes cannot be counted, so those sets have no part in it."""
    stages = search_stages(detector, model)
    slices = [source_samples(source, data, "tune") for source in recipe.sources if source.mine]
    searched = [search_photos(stages, samples) for samples in slices if samples and samples[0].people_labelled]
    hit = np.concatenate([one.curve.hit for one in searched])
    if hit.all() or not hit.any():
        raise InputError(f"{data}: the detector must find both people and other things in the images kept back.")
    margins = [logit(score) - logit(detector.manifest.sure_score) for one in searched for score in one.detector_score]
    parts = np.column_stack([np.concatenate([one.verifier_logit for one in searched]), margins])
    regression = LogisticRegression().fit(parts, hit)
    likely_score = np.quantile(regression.predict_proba(parts[hit])[:, 1], 1 - LIKELY_RECALL).clip(0.001, 0.999)
    values = np.round([*regression.coef_[0], *regression.intercept_, likely_score], 3).tolist()
    return write_manifest(
        model, **dict(zip(("verifier_weight", "detector_weight", "bias", "likely_score"), values, strict=True))
    )


def _fit_projection(network: VerifierNet, crops: np.ndarray) -> None:
    """Whitened, or the one direction from thing to person would outweigh all that tells two things apart."""
    pca = PCA(network.projection.shape[1], svd_solver="full").fit(network.features_of(crops).numpy())
    network.projection.copy_(torch.from_numpy(pca.components_.T / np.sqrt(pca.explained_variance_ + 1e-6)))
