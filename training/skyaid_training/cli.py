"""Trains skyaid's models from recipes, exports them as model folders, and measures them."""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from skyaid.errors import InputError, SettingsError, SkyaidError
from skyaid.media.photo import read_photo
from skyaid.media.sources import Source
from skyaid.models.folders import Model, read_model
from skyaid.models.importing.writing import whole_or_nothing, write_manifest
from skyaid_training.awareness import commands
from skyaid_training.awareness.export import export_simulated
from skyaid_training.data.prepare import prepare as prepare_set
from skyaid_training.data.prepare import public_sets
from skyaid_training.detector import psych_er as survey
from skyaid_training.detector.compare import compare_losses as compare
from skyaid_training.detector.export import export_detector
from skyaid_training.detector.plots import plot_heatmap
from skyaid_training.detector.psych import DISTANCES_M, VISIBILITIES
from skyaid_training.evaluate import detector_in
from skyaid_training.evaluate import evaluate as measure
from skyaid_training.pose.export import export_pose
from skyaid_training.programs import write_for_gpu
from skyaid_training.recipe import (
    AwarenessRecipe,
    DetectorRecipe,
    PoseRecipe,
    TrainedOnImages,
    VerifierRecipe,
    read_recipe,
)
from skyaid_training.runs import recipe_of, train
from skyaid_training.verifier.export import export_verifier

DEFAULT_DATA = Path("../shared/data")

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.add_typer(commands.app)
Data = Annotated[Path, typer.Option(envvar="SKYAID_DATA", help="The folder that holds the data sets.")]
Run = Annotated[Path, typer.Option(help="Where checkpoints and curves go. An unfinished run there is resumed.")]
RecipeName = Annotated[str, typer.Argument(help="A bundled recipe's name, or a path.")]


@app.command()
def prepare(
    clones: Annotated[Path, typer.Option(help="Where the repositories are cloned to, and kept.")],
    names: Annotated[list[str] | None, typer.Argument(help="The sets to make. Without any, all of them.")] = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Fetch public data sets, and add those that it lacks to the data folder."""
    sets = public_sets()
    if unknown := set(names or ()) - sets.keys():
        raise SettingsError(f"{min(unknown)}: no such public set. They are {', '.join(sets)}.")
    for name in names or sets:
        if not (data / name).exists():
            prepare_set(name, sets[name], data, clones)


@app.command()
def fit(
    recipe: RecipeName,
    run: Run,
    data: Data = DEFAULT_DATA,
    workers: Annotated[int, typer.Option(min=1, help="Share each batch among this many GPUs or machines.")] = 1,
    ray_address: Annotated[str | None, typer.Option(help="A Ray cluster to find them in.")] = None,
) -> None:
    """Train by a recipe, on a GPU if there is one."""
    train(read_recipe(recipe), data, run, workers, ray_address)


@app.command()
def export(
    run: Path,
    out: Annotated[
        Path, typer.Option(help="The model set's folder. The model goes in a subfolder named for its role.")
    ],
    data: Data = DEFAULT_DATA,
    int8: Annotated[bool, typer.Option(help="Quantise a RetinaNet, a verifier or a pose network.")] = True,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model that is there.")] = False,
) -> None:
    """Write a run's weights as a model folder, checked against the original, with its accuracy and its card."""
    recipe = recipe_of(run)
    with whole_or_nothing(out / ("detector" if recipe.role == "yolo" else recipe.role), overwrite) as folder:
        if isinstance(recipe, AwarenessRecipe):
            with whole_or_nothing(out / "graph", overwrite) as graph_folder:
                print(json.dumps(export_simulated(recipe, run, graph_folder, folder).manifest.accuracy, indent=2))
            return
        model: Model[Any]
        if isinstance(recipe, DetectorRecipe):
            model = export_detector(recipe, data, run, folder, int8)
        elif isinstance(recipe, VerifierRecipe):
            model = export_verifier(recipe, data, run, folder, int8, detector_in(out))
        elif isinstance(recipe, PoseRecipe):
            model = export_pose(recipe, data, run, folder, int8)
        else:
            from skyaid_training.yolo import export_yolo

            model = export_yolo(recipe, run, folder)
        print(json.dumps(write_manifest(model, accuracy=measure(model, data, out)).manifest.accuracy, indent=2))


@app.command()
def evaluate(
    model: Annotated[Path, typer.Argument(help="A detector's, a verifier's or a pose model's folder.")],
    data: Data = DEFAULT_DATA,
    plots: Annotated[Path | None, typer.Option(help="A folder for a detector's figures.")] = None,
) -> None:
    """Measure a model on each data set's check images, through the serving code."""
    print(json.dumps(measure(read_model(model), data, model.absolute().parent, plots), indent=2))


@app.command()
def program(
    recipe: RecipeName,
    out: Annotated[Path, typer.Option(help="The model set's folder.")],
    models: Annotated[str, typer.Option(help="The set that holds this recipe's float weights.")] = "starter",
) -> None:
    """Copy a RetinaNet, a verifier or a pose model into a set, with the program that a service with a GPU runs."""
    if not isinstance(plan := read_recipe(recipe), TrainedOnImages):
        raise SettingsError(f"{recipe}: not a recipe for a RetinaNet, a verifier or a pose model.")
    write_for_gpu(plan, models, out)


@app.command()
def compare_losses(run: Run, recipe: str = "losses", seeds: int = 3, data: Data = DEFAULT_DATA) -> None:
    """Train a detector's recipe under the default, printed and stabilised box losses, and tabulate the results."""
    if not isinstance(plan := read_recipe(recipe), DetectorRecipe):
        raise SettingsError(f"{recipe}: not a detector's recipe.")
    print(compare(plan, data, run, seeds))


@app.command()
def psych_er(
    folder: Path,
    image: Annotated[Path | None, typer.Option(help="A NOMAD image, to draw where people searched it.")] = None,
    heatmap: Annotated[Path, typer.Option(help="Where that drawing goes.")] = Path("heatmap.png"),
) -> None:
    """Print Psych-ER's accuracy and response times by distance and visibility, as CSV."""
    answers = survey.read_answers(folder)
    tables = {
        "percent at IoU > 0": survey.table(answers, lambda answer: 100.0 * (answer.iou > 0)),
        "percent at IoU 0.5": survey.table(answers, lambda answer: 100.0 * (answer.iou >= 0.5)),
        "response in seconds": survey.table(answers, lambda answer: answer.latency_s),
    }
    print("measure", "distance_m", *VISIBILITIES, sep=",")
    for name, table in tables.items():
        for distance_m, row in zip(DISTANCES_M, table, strict=True):
            print(name, distance_m, *("" if np.isnan(value) else f"{value:.1f}" for value in row), sep=",")
    if image is not None:
        if (image_id := next((answer.image_id for answer in answers if answer.image == image.stem), None)) is None:
            raise InputError(f"{image}: this image was not in the survey.")
        rgb = read_photo(Source(str(image), image))
        plot_heatmap(rgb, survey.heatmap(folder, image_id, (rgb.shape[1], rgb.shape[0])), heatmap)


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger(__package__).setLevel(logging.INFO)
    try:
        app()
    except SkyaidError as error:
        print(f"skyaid-train: {error}", file=sys.stderr)
        sys.exit(2)
