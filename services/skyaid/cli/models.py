"""`skyaid models`."""

from typing import Annotated

import typer

from skyaid.cli.terminal import printable

app = typer.Typer(help="Look at model sets.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_models(
    models: Annotated[str, typer.Argument(envvar="SKYAID_MODELS", metavar="[NAME|DIR]")] = "starter",
) -> None:
    """Show each model of a set: what it was trained on, its terms and its measured accuracy."""
    from skyaid.models.folders import read_models

    for role, model in vars(read_models(models)).items():
        manifest = model.manifest
        lines = [
            f"{role}: {manifest.name} ({manifest.precision}, {manifest.sha256[:12]})",
            f"  trained on: {', '.join(credit.name for credit in manifest.trained_on)}",
            f"  terms: {manifest.terms}",
        ]
        for name, figures in manifest.accuracy.items():
            lines.append(f"  {name}: {', '.join(f'{measure} {value}' for measure, value in figures.items())}")
        print(*map(printable, lines), sep="\n")
