"""`skyaid serve`, `skyaid gateway` and `skyaid doctor`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skyaid.cli import options
from skyaid.cli.terminal import BAD_INPUT, needing, printable, stop_on_signal
from skyaid.errors import SettingsError

if TYPE_CHECKING:
    from skyaid.settings import ServerSettings

Host = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Where to listen. By default, this machine only.")]
Port = Annotated[int | None, typer.Option(metavar="N", help="For REST and the console. 8000 by default.")]
GrpcPort = Annotated[int | None, typer.Option(metavar="N", help="9000 by default.")]
Data = Annotated[str | None, typer.Option("--data", metavar="DIR|URL", help="Where jobs are kept: a folder, or s3://.")]
RedisUrl = Annotated[str | None, typer.Option(metavar="URL", help="Use this Redis.")]
TritonUrl = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Infer through this Triton's gRPC port.")]
StreamHosts = Annotated[
    list[str] | None, typer.Option("--stream-host", metavar="HOST", help="Allow live sources there. May be repeated.")
]
Tiles = Annotated[Path | None, typer.Option(metavar="FILE", help="An MBTiles file for the console's map.")]
TlsCert = Annotated[Path | None, typer.Option(metavar="FILE", help="A PEM certificate, for REST and gRPC.")]
TlsKey = Annotated[Path | None, typer.Option(metavar="FILE", help="Its key.")]


def serve(
    host: Host = None,
    port: Port = None,
    grpc_port: GrpcPort = None,
    storage: Data = None,
    redis_url: RedisUrl = None,
    triton_url: TritonUrl = None,
    ray_address: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Deploy on this Ray cluster.")] = None,
    stream_hosts: StreamHosts = None,
    tiles: Tiles = None,
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    models: options.Models = None,
    config: options.Config = None,
) -> None:
    """Run the platform on this machine until Ctrl-C: Redis, the services, and the gateway."""
    if sys.platform == "win32":
        raise SettingsError("`skyaid serve` does not run on Windows. Use WSL or Docker Compose.")
    settings = server_settings(locals())
    with stop_on_signal() as stop:
        with needing("serve", "ray", "grpc", "redis"):
            from skyaid.gateway.access import sign_in_link
            from skyaid.standalone import supervisor

        def announce(running: ServerSettings) -> None:
            assert running.token is not None
            token = "as it was set" if settings.token else running.token.get_secret_value()
            lines = [
                "skyaid is ready. Ctrl-C stops it.",
                f"  Console  {sign_in_link(running, running.token.get_secret_value())}",
                f"  REST     {supervisor.address_of(running)}",
                f"  gRPC     {running.host}:{running.grpc_port}",
                f"  Token    {token}",
                f"  Jobs     {running.storage}",
            ]
            print(*map(printable, lines), sep="\n", flush=True)

        supervisor.serve(settings, stop, announce)


def gateway(
    host: Host = None,
    port: Port = None,
    grpc_port: GrpcPort = None,
    storage: Data = None,
    redis_url: RedisUrl = None,
    serve_url: Annotated[str | None, typer.Option(metavar="URL", help="Ray Serve's HTTP proxy.")] = None,
    stream_hosts: StreamHosts = None,
    tiles: Tiles = None,
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    config: options.Config = None,
) -> None:
    """Run the gateway alone, in front of services that run on a cluster."""
    settings = server_settings(locals())
    with needing("serve"):
        from skyaid.gateway.server import run_gateway
    run_gateway(settings)


def doctor(
    storage: Data = None,
    redis_url: RedisUrl = None,
    triton_url: TritonUrl = None,
    models: options.Models = None,
    config: options.Config = None,
) -> None:
    """Check the settings, the models, and what the server needs."""
    settings, failed = server_settings(locals()), False
    from skyaid.standalone.doctor import examine

    for verdict, name, finding in examine(settings):
        print(f"{verdict:7}{name:9}{printable(finding)}")
        failed |= verdict == "FAILED"
    raise typer.Exit(BAD_INPUT if failed else 0)


def server_settings(flags: dict[str, Any]) -> ServerSettings:
    from skyaid.settings import load_server_settings

    return load_server_settings(flags.pop("config"), **flags | {"stream_hosts": flags.get("stream_hosts") or None})
