"""The commands for awareness."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from skyaid.cli.terminal import printable
from skyaid.errors import OutputError, SettingsError
from skyaid.models.folders import read_models
from skyaid.models.manifest import SIMULATION
from skyaid.pipeline.stages import build_stages
from skyaid.settings import Options
from skyaid.types import Mode
from skyaid_training.awareness import rated
from skyaid_training.awareness.drills import simulate
from skyaid_training.awareness.experiments import Experiments
from skyaid_training.awareness.export import REPORT
from skyaid_training.awareness.rated import train_on_ratings
from skyaid_training.awareness.videos import rated_recordings
from skyaid_training.data.sets import read_set
from skyaid_training.ratings.consensus import agreement
from skyaid_training.ratings.files import read_ratings
from skyaid_training.recipe import AwarenessRecipe, read_recipe
from skyaid_training.simulator import drawing, faults

app = typer.Typer()
Files = Annotated[list[Path], typer.Argument(metavar="RATINGS...", help="CSV files, or exports of ELAN or BORIS.")]
Videos = Annotated[list[Path] | None, typer.Option(help="The videos, or their folder. May be repeated.")]
Models = Annotated[str | None, typer.Option(help="The set whose detector, pose and depth will serve with it.")]
Cache = Annotated[Path, typer.Option(help="Where the videos' features are kept.")]
PerVideo = Annotated[bool, typer.Option("--participant-per-video", help="Where none is named, each video has its own.")]
Folds = Annotated[int, typer.Option(min=3, help="Fewer, if there are fewer participants.")]
CACHE = Path("runs/features")
STUDIES = ("networks", "features", "graph", "shuffled", "events")


@app.command()
def ratings(files: Files, participant_per_video: PerVideo = False) -> None:
    """Print ratings as they are read, and the raters' agreement."""
    spans = read_ratings(files, participant_per_video)
    for one in sorted(spans, key=lambda span: (span.video, span.rater, span.start, span.kind)):
        when = f"{one.start:.10g} to {one.end:.10g} {'s' if one.clock == 't_s' else 'in frames'}"
        print(printable(f"{one.video}, {one.participant}, by {one.rater}, {when}: {one.kind} {one.value}"))
    print("", *agreement(spans), sep="\n")


@app.command()
def awareness(
    files: Files,
    out: Annotated[Path, typer.Option(help="The model set's folder.")],
    videos: Videos = None,
    models: Models = None,
    recipe: str = "rated",
    folds: Folds = 10,
    cache: Cache = CACHE,
    participant_per_video: PerVideo = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the models that are there.")] = False,
) -> None:
    """Train the graph and awareness models on rated videos, and cross-validate them by participant."""
    plan, spans = _recipe(recipe), read_ratings(files, participant_per_video)
    about = ["", "## The raters' agreement", "", *agreement(spans)]
    train_on_ratings(plan, rated_recordings(spans, videos or [], models, cache), folds, about, out, overwrite)
    print((out / "awareness" / REPORT).read_text("utf-8").partition("\n###")[0])
    print(f"The whole report is {out / 'awareness' / REPORT}. Give --models {out} to use the model.")


@app.command()
def experiments(
    run: Annotated[Path, typer.Option(help="Where the results go. An unfinished run there is resumed.")],
    studies: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(STUDIES)}. All by default.")] = None,
    files: Annotated[list[Path] | None, typer.Option("--ratings", help="Use rated videos, not simulation.")] = None,
    videos: Videos = None,
    models: Models = None,
    recipe: str | None = None,
    folds: Folds = 10,
    cache: Cache = CACHE,
    participant_per_video: PerVideo = False,
) -> None:
    """Run the awareness paper's experiments, and print their tables."""
    if unknown := {*(studies or ())} - {*STUDIES}:
        raise SettingsError(f"{unknown.pop()}: no such study. There are {', '.join(STUDIES)}.")
    plan = _recipe(recipe or ("rated" if files else "experiments"))
    if files:
        recordings = rated_recordings(read_ratings(files, participant_per_video), videos or [], models, cache)
        work = Experiments(plan, rated.folds_of(recordings, folds, plan.seed), rated.basis_of(recordings), run)
    else:
        work = Experiments(plan, [simulate(plan)], SIMULATION, run)
    for study in studies or STUDIES:
        print(work.run(study), end="\n\n", flush=True)


@app.command()
def draw_drill(video: Path, seed: int = 0) -> None:
    """Draw one simulated drill as an MP4 file, with the labels that it teaches."""
    if video.exists() or not video.parent.is_dir():
        raise OutputError(f"{video}: give a new file in a folder that exists.")
    drawing.draw_drill(seed, video)


@app.command()
def measure_faults(data_set: Path, models: Models = None) -> None:
    """Print the errors of a set's detector and pose model, as the simulator's faults.json holds them."""
    stages = build_stages(read_models(models), Options(mode=Mode.ASSIST))
    print(faults.measure_faults(stages, read_set(data_set, "tune")).model_dump_json(indent=1))


def _recipe(name: str) -> AwarenessRecipe:
    if not isinstance(recipe := read_recipe(name), AwarenessRecipe):
        raise SettingsError(f"{name}: not a recipe for awareness.")
    logging.getLogger(f"{__package__}.train").setLevel(logging.WARNING)  # a line an epoch would bury the folds
    return recipe
