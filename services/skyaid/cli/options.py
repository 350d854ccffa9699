"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Videos, photos or folders of them.")]
Mode = Annotated[
    Literal["search", "assist"] | None,
    typer.Option(help="search (the default) finds people; assist assesses a first-aid scene."),
]
EveryFrame = Annotated[
    bool | None, typer.Option(help="Analyse all frames, and not 2 a second in search or 5 in assist.")
]
MinScore = Annotated[
    float | None, typer.Option(metavar="S", help="Report boxes from this score up. The model has its own default.")
]
Roles = Annotated[
    str | None, typer.Option(metavar="TRACK=ROLE,...", help="Overrule roles: patient, bystander, instructor or none.")
]
Advisories = Annotated[
    bool | None,
    typer.Option(help="Report sustained low awareness. By default, not from a model trained on simulation."),
]
Models = Annotated[str | None, typer.Option(metavar="NAME|DIR", help="A model set, or a folder of models.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result in DIR.")]
Telemetry = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An SRT file or Airdata CSV. An SRT beside a video is found.")
]
TelemetryOffset = Annotated[
    float | None, typer.Option(metavar="S", help="The telemetry's time at the video's first frame.")
]
Config = Annotated[Path | None, typer.Option(metavar="FILE", envvar="SKYAID_CONFIG", help="Settings in TOML.")]
Dem = Annotated[Path | None, typer.Option(metavar="FILE", help="A GeoTIFF terrain or surface model.")]
TakeoffElevation = Annotated[
    float | None, typer.Option(metavar="M", help="The take-off point's height in the terrain model, in metres.")
]
GimbalPitch = Annotated[
    float | None,
    typer.Option(metavar="DEG", help="The camera's pitch, where it was not recorded. -90 is straight down."),
]
GimbalHeading = Annotated[
    float | None, typer.Option(metavar="DEG", help="The camera's true heading, where it was not recorded.")
]
Focal = Annotated[
    float | None,
    typer.Option("--focal-35mm", metavar="MM", help="The equivalent focal length, where it was not recorded."),
]
GpsOrder = Annotated[
    Literal["lat-lon", "lon-lat"] | None, typer.Option(help="The order inside GPS(...) in a subtitle file.")
]
