"""`skyaid models`."""

import logging
import warnings
from pathlib import Path
from typing import Annotated, Literal

import typer

from skyaid.cli import options
from skyaid.cli.terminal import needing, printable

STANDARD = (
    "Ultralytics/YOLO11/yolo11n.pt",
    "Ultralytics/YOLO11/yolo11n-pose.pt",
    "depth-anything/Depth-Anything-V2-Small-hf",
)

app = typer.Typer(help="Look at, fetch and choose model sets.", no_args_is_help=True, rich_markup_mode=None)
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a set that is there.")]
Cuda = Annotated[bool, typer.Option("--cuda", help="Also write what a service with a GPU runs.")]


@app.command("list")
def list_models(
    models: Annotated[str | None, typer.Argument(envvar="SKYAID_MODELS", metavar="[NAME|DIR]")] = None,
) -> None:
    """Show the sets, and each model of one: what it was trained on, its terms and its measured accuracy."""
    from skyaid.models import store
    from skyaid.models.folders import read_models

    lines = [f"Sets: {', '.join(['starter', *store.stored_names()])}. In use: {store.active()}."]
    for role, model in vars(read_models(models)).items():
        if model is not None:
            manifest = model.manifest
            lines += [
                f"{role}: {manifest.name} ({manifest.precision}, {manifest.sha256[:12]})",
                f"  trained on: {', '.join(credit.name for credit in manifest.trained_on)}",
                f"  terms: {manifest.terms}",
            ]
            for name, figures in manifest.accuracy.items():
                lines.append(f"  {name}: {', '.join(f'{measure} {value}' for measure, value in figures.items())}")
    print(*map(printable, lines), sep="\n")


@app.command()
def use(models: Annotated[str, typer.Argument(metavar="NAME|DIR")]) -> None:
    """Choose the set that is used when --models is not given."""
    from skyaid.models import store
    from skyaid.models.folders import read_models

    read_models(models)
    store.activate(models if models in ("starter", *store.stored_names()) else str(Path(models).resolve()))
    print(f"Now using {printable(models)}.")


@app.command()
def pull(
    name: Annotated[Literal["standard"], typer.Argument()], overwrite: Overwrite = False, cuda: Cuda = False
) -> None:
    """Fetch YOLO11n, YOLO11n-pose and Depth Anything V2 Small from huggingface.co, for assist."""
    _import(STANDARD, name, None, overwrite, assist_only=True, cuda=cuda)


@app.command("import")
def import_models(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Hub names, folders or .pt files.")],
    name: Annotated[str | None, typer.Option(help="The set's name. By default, the first source's.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the set here, and give it no name.")] = None,
    assist_only: Annotated[bool, typer.Option("--assist-only", help="Keep the bundled detector for search.")] = False,
    frame_px: Annotated[
        int | None, typer.Option(min=64, metavar="N", help="Detect on frames reduced to this. Small people are lost.")
    ] = None,
    overwrite: Overwrite = False,
    cuda: Cuda = False,
) -> None:
    """Convert Ultralytics detection or pose weights, a transformers object detector, or a DPT depth model.

    A .pt file is a program: import only those that you trust.
    """
    _import(
        tuple(sources), name or Path(sources[0]).name.removesuffix(".pt"), out, overwrite, assist_only, cuda, frame_px
    )


@app.command()
def triton(folder: Annotated[Path, typer.Argument(metavar="DIR")], models: options.Models = None) -> None:
    """Write a set's models into a Triton model repository, beside any that are there."""
    from skyaid.models.folders import STARTER, read_model, read_models
    from skyaid.settings import load_settings

    with needing("serve"):
        from skyaid.models.triton import write_repository
    chosen = [model for model in vars(read_models(load_settings(None, models=models).models)).values() if model]
    if not all(getattr(model.manifest, "finds_drones", True) for model in chosen):
        chosen.append(read_model(STARTER / "detector"))
    print(*(printable(str(path)) for path in write_repository(chosen, folder)), sep="\n")


def _import(
    sources: tuple[str, ...],
    name: str,
    out: Path | None,
    overwrite: bool,
    assist_only: bool,
    cuda: bool,
    frame_px: int | None = None,
) -> None:
    from skyaid.models import store

    warnings.simplefilter("ignore")  # the exporter's, about its own workings
    logging.disable(logging.WARNING)
    with needing("hub"):
        from skyaid.models.importing.sets import import_set

        import_set(sources, out or store.folder_for(name), overwrite, assist_only, cuda, frame_px)
    given = printable(str(out or name))
    print(f"Ready. Give --models {given}, or run: skyaid models use {given}")
