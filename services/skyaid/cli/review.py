"""`skyaid review` and `skyaid labels`, for folders that `analyze` made."""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from skyaid.cli import options, serve
from skyaid.cli.terminal import printable
from skyaid.errors import OutputError

Footage = Annotated[list[Path] | None, typer.Option(metavar="INPUT", help="Where the footage lies, if it has moved.")]


def review(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...")],
    footage: Footage = None,
    host: serve.Host = None,
    port: serve.Port = None,
    tiles: serve.Tiles = None,
    tls_cert: serve.TlsCert = None,
    tls_key: serve.TlsKey = None,
    models: options.Models = None,
    config: options.Config = None,
) -> None:
    """Open result folders in the console, until Ctrl-C. Decisions are saved in them."""
    flags = {name: value for name, value in locals().items() if name not in ("folders", "footage")}
    from skyaid.gateway.access import sign_in_link
    from skyaid.gateway.context import ReviewGateway
    from skyaid.gateway.job_repository import FolderRepository
    from skyaid.gateway.rest.app import rest_app
    from skyaid.gateway.rest.server import run_rest

    settings = serve.server_settings(flags)
    token = settings.token.get_secret_value() if settings.token else secrets.token_hex(24)
    gateway = ReviewGateway(settings, token, FolderRepository(folders, footage or []))
    run_rest(rest_app(gateway), lambda: print(f"Open {sign_in_link(settings, token)}\nCtrl-C stops it.", flush=True))


def labels(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    out: Annotated[Path, typer.Option(metavar="SET", help="A new folder for the data set.")],
    footage: Footage = None,
) -> None:
    """Write a result's confirmed and rejected sightings as a COCO data set, for training."""
    from skyaid.gateway.job_repository import FolderRepository
    from skyaid.gateway.reviewing import Reviewing
    from skyaid.gateway.viewing import Viewing

    def write(name: str, content: bytes) -> None:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)

    repository = FolderRepository([folder], footage or [])
    try:
        if out.exists() and any(out.iterdir()):
            raise OutputError(f"{out}: something is already there. Give another --out.")
        count = Viewing(repository, Reviewing(repository, None)).labels(repository.newest(None, 0, 1)[0].id, write)
    except OSError as error:
        raise OutputError(f"{out}: cannot be written ({error.strerror}).") from error
    print(printable(f"Images in {out}: {count}."))
