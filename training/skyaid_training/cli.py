"""`skyaid-train`: fit a recipe, export the run to a model folder, and measure a model folder."""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated

import cv2
import torch
import typer

from skyaid.errors import OutputError, SkyaidError
from skyaid.models.folders import read_model
from skyaid_training.awareness.export import export_awareness
from skyaid_training.awareness.train import train_awareness
from skyaid_training.detector.export import export_detector
from skyaid_training.detector.train import train_detector
from skyaid_training.evaluate import evaluate as measure
from skyaid_training.export import write_manifest
from skyaid_training.fit import CHECKPOINT
from skyaid_training.pose.export import export_pose
from skyaid_training.pose.train import train_pose
from skyaid_training.recipe import RECIPE, AwarenessRecipe, DetectorRecipe, read_recipe

RECIPE_FILE = "recipe.json"
DEFAULT_DATA = Path("../shared/data")

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
Data = Annotated[Path, typer.Option(envvar="SKYAID_DATA", help="The folder that holds the data sets.")]


@app.command()
def fit(
    recipe: Annotated[str, typer.Argument(help="detector, pose, awareness, or the path of a recipe.")],
    run: Annotated[Path, typer.Option(help="Where checkpoints go. An unfinished run there is resumed.")],
    data: Data = DEFAULT_DATA,
) -> None:
    """Train by a recipe."""
    plan = read_recipe(recipe)
    if (run / CHECKPOINT).exists() and RECIPE.validate_json((run / RECIPE_FILE).read_bytes()) != plan:
        raise OutputError(f"{run}: holds a run of another recipe. Give another --run.")
    run.mkdir(parents=True, exist_ok=True)
    (run / RECIPE_FILE).write_bytes(RECIPE.dump_json(plan, indent=2))
    cv2.setNumThreads(1)
    torch.manual_seed(plan.seed if isinstance(plan, AwarenessRecipe) else plan.schedule.seed)
    if isinstance(plan, AwarenessRecipe):
        train_awareness(plan, run)
    elif isinstance(plan, DetectorRecipe):
        train_detector(plan, data, run)
    else:
        train_pose(plan, data, run)


@app.command()
def export(
    run: Path,
    out: Annotated[
        Path, typer.Option(help="The model set's folder. The model goes in a subfolder named for its role.")
    ],
    data: Data = DEFAULT_DATA,
    int8: Annotated[bool, typer.Option(help="Quantise an image model.")] = True,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model that is there.")] = False,
) -> None:
    """Write a run's weights as a model folder, with its measured accuracy."""
    if not (run / CHECKPOINT).exists():
        raise OutputError(f"{run}: no {CHECKPOINT} here. Run `skyaid-train fit` first.")
    plan = RECIPE.validate_json((run / RECIPE_FILE).read_bytes())
    if (out / plan.role).exists() and not overwrite:
        raise OutputError(f"{out / plan.role}: a model is already there. Give another --out, or --overwrite.")
    if isinstance(plan, AwarenessRecipe):
        accuracy = export_awareness(plan, run, out).manifest.accuracy
    else:
        folder = out / plan.role
        model = (
            export_detector(plan, data, run, folder, int8)
            if isinstance(plan, DetectorRecipe)
            else export_pose(plan, data, run, folder, int8)
        )
        accuracy = write_manifest(model, accuracy=measure(model, data)).manifest.accuracy
    print(json.dumps(accuracy, indent=2))


@app.command()
def evaluate(model: Path, data: Data = DEFAULT_DATA) -> None:
    """Measure a detector or pose model on each data set's val.json, through the serving code."""
    print(json.dumps(measure(read_model(model), data), indent=2))


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger(__package__).setLevel(logging.INFO)
    try:
        app()
    except SkyaidError as error:
        print(f"skyaid-train: {error}", file=sys.stderr)
        sys.exit(2)
