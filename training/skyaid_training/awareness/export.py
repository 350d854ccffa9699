"""Exports the graph autoencoder and the transformer to the `graph/1` and `awareness/1` contracts."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import balanced_accuracy_score
from torch import Tensor, nn

from skyaid.awareness.levels import TERNARY_BY_LEVEL, level_of
from skyaid.graph.nodes import NODE_FEATURES, scene_features
from skyaid.models.folders import Model
from skyaid.models.importing.writing import to_onnx, write_manifest, write_weights
from skyaid.models.manifest import AwarenessManifest, Credit, GraphManifest
from skyaid.models.runner import cpu_runner
from skyaid_training.awareness.drills import Recordings, simulate
from skyaid_training.awareness.graph import GraphAutoencoder
from skyaid_training.awareness.transformer import STEPS, AwarenessTransformer
from skyaid_training.fit import CHECKPOINT
from skyaid_training.recipe import AwarenessRecipe
from skyaid_training.simulator.script import RATE_HZ


class Served(nn.Module):
    def __init__(self, transformer: AwarenessTransformer) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, window: Tensor) -> tuple[Tensor, Tensor]:
        binary, ternary = self.transformer(window)
        return binary.sigmoid(), ternary.softmax(dim=1)


def export_awareness(recipe: AwarenessRecipe, run: Path, graph_folder: Path, folder: Path) -> Model[AwarenessManifest]:
    saved = torch.load(run / CHECKPOINT)
    features = len(saved["transformer"]["mean"])
    autoencoder, transformer = GraphAutoencoder(), AwarenessTransformer(features)
    autoencoder.load_state_dict(saved["graph"])
    transformer.load_state_dict(saved["transformer"])
    drills = Credit(name=f"{recipe.participants} simulated drills", credit="skyaid's simulator", terms="Apache-2.0")
    common: dict[str, Any] = {"precision": "fp32", "basis": "simulation", "trained_on": [drills], "terms": "Apache-2.0"}

    onnx = to_onnx(autoencoder, torch.zeros(2, 4, NODE_FEATURES), ["nodes", "embedding"])
    graph_sha256 = write_weights(onnx, graph_folder)
    graph = write_manifest(
        Model(GraphManifest(name=f"{recipe.name}-graph", sha256=graph_sha256, **common), graph_folder)
    )

    onnx = to_onnx(Served(transformer), torch.zeros(2, STEPS, features), ["window", "binary", "ternary"])
    manifest = AwarenessManifest(
        name=f"{recipe.name}-awareness",
        sha256=write_weights(onnx, folder),
        steps=STEPS,
        rate_hz=RATE_HZ,
        graph_sha256=graph_sha256,
        **common,
    )
    awareness = Model(manifest, folder)
    return write_manifest(
        awareness, accuracy={"held-out simulation": _accuracy(graph, awareness, simulate(recipe, "val"))}
    )


def _accuracy(graph: Model[GraphManifest], awareness: Model[AwarenessManifest], data: Recordings) -> dict[str, float]:
    """Balanced accuracy of each output, from the exported files."""
    features, runner = scene_features(data.nodes, cpu_runner(graph)(data.nodes)["embedding"]), cpu_runner(awareness)
    outputs = [runner(features[rows]) for rows in np.array_split(data.windows, len(data.windows) // 2048 + 1)]
    binary, ternary = (np.concatenate([output[name] for output in outputs]) for name in ("binary", "ternary"))
    pairs = {
        name: (data.high[:, n], binary[:, n] >= 0.5)
        for n, name in enumerate(("perception", "comprehension", "projection"))
    }
    pairs["ternary"] = TERNARY_BY_LEVEL[level_of(data.high)], ternary.argmax(axis=1)
    return {f"{name}_balanced_accuracy": round(balanced_accuracy_score(*pair), 3) for name, pair in pairs.items()}
