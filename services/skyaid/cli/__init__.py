"""The `skyaid` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import os
import sys
import traceback
from io import TextIOWrapper
from typing import Annotated, cast

import typer

from skyaid import __version__
from skyaid.cli import analyze, geo, models, review, serve, submit
from skyaid.cli.terminal import BAD_INPUT, OUR_FAULT, printable
from skyaid.errors import SkyaidError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(analyze.analyze)
app.command()(review.review)
app.command()(serve.serve)
app.command()(submit.submit)
app.command()(serve.gateway)
app.command()(serve.doctor)
app.command()(geo.telemetry)
app.command()(geo.locate)
app.command()(review.labels)
app.add_typer(models.app, name="models")


@app.callback(invoke_without_command=True)
def skyaid(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Finds people in drone footage, and assesses the awareness of a bystander who gives first aid."""
    if version:
        print(f"skyaid {__version__}")
        raise typer.Exit


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are tiny, and idle BLAS threads spin
    for stream in (sys.stdout, sys.stderr):  # when redirected, Windows would use a code page that lacks most letters
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except SkyaidError as error:
        print(f"skyaid: {printable(str(error))}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except Exception:
        traceback.print_exc()
        print("skyaid: this is a fault in skyaid. Any result so far is kept.", file=sys.stderr)
        sys.exit(OUR_FAULT)
