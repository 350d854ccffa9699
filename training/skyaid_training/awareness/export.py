"""Exports the graph autoencoder and the transformer to the `graph/1` and `awareness/1` contracts."""

from pathlib import Path
from typing import Any

import torch

from skyaid.awareness.window import features_at
from skyaid.models.folders import Model
from skyaid.models.importing.writing import check_parity, to_onnx, write_manifest, write_weights
from skyaid.models.manifest import SIMULATION, AwarenessManifest, Credit, GraphManifest
from skyaid_training.awareness.drills import simulate
from skyaid_training.awareness.recordings import RATE_HZ, STEPS, Frames
from skyaid_training.awareness.scores import Answers, answers, report
from skyaid_training.awareness.train import Trained, embedded, load_trained
from skyaid_training.recipe import AwarenessRecipe

REPORT = "report.md"


def export_simulated(recipe: AwarenessRecipe, run: Path, graph_folder: Path, folder: Path) -> Model[AwarenessManifest]:
    trained, check = load_trained(recipe, run), simulate(recipe).check
    drills = Credit(name=f"{recipe.participants} simulated drills", credit="skyaid's simulator", terms="Apache-2.0")
    tasks = answers(check, *trained.predict(check))
    about = [f"Measured on {len(check.recordings)} simulated participants, from camera pitches held out of training."]
    model = export(trained, check, recipe.name, SIMULATION, drills, graph_folder, folder)
    return with_report(model, "held-out simulation", about, tasks)


def export(
    trained: Trained, some: Frames, name: str, basis: str, credit: Credit, graph_folder: Path, folder: Path
) -> Model[AwarenessManifest]:
    """`some` frames check the files against the networks."""
    common: dict[str, Any] = {"precision": "fp32", "basis": basis, "trained_on": [credit], "terms": credit.terms}
    nodes, windows = some.nodes[:32], features_at(some.windows[:32], embedded(trained.graph, some))
    onnx = to_onnx(trained.graph, torch.from_numpy(nodes), ["nodes", "embedding"])
    check_parity(trained.graph, onnx, nodes)
    graph_sha256 = write_weights(onnx, graph_folder)
    write_manifest(Model(GraphManifest(name=f"{name}-graph", sha256=graph_sha256, **common), graph_folder))

    onnx = to_onnx(trained.assessor, torch.from_numpy(windows), ["window", "binary", "ternary"])
    check_parity(trained.assessor, onnx, windows)
    common |= {"steps": STEPS, "rate_hz": RATE_HZ, "graph_sha256": graph_sha256}
    return Model(AwarenessManifest(name=f"{name}-awareness", sha256=write_weights(onnx, folder), **common), folder)


def with_report(
    model: Model[AwarenessManifest], measured_on: str, about: list[str], tasks: dict[str, Answers]
) -> Model[AwarenessManifest]:
    lines = [f"# {model.manifest.name}", "", f"Trained on {model.manifest.basis}.", *about, "", "## Accuracy", ""]
    (model.folder / REPORT).write_text("\n".join([*lines, *report(tasks), ""]), "utf-8")
    figures = {f"{task}_balanced_accuracy": one.figures()["balanced_accuracy"] for task, one in tasks.items()}
    return write_manifest(model, accuracy={measured_on: figures})
