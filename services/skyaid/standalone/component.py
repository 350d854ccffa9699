"""A Python process of `skyaid serve`: `gateway` or `services`. Its settings come as JSON on standard input."""

import sys

from skyaid.errors import SkyaidError
from skyaid.settings import ServerSettings


def main() -> None:
    settings = ServerSettings.model_validate_json(sys.stdin.read())
    try:
        if sys.argv[1] == "gateway":
            from skyaid.gateway.server import run_gateway

            run_gateway(settings)
        else:
            from skyaid.serving.cluster import serve_until_stopped

            serve_until_stopped(settings)
    except SkyaidError as error:
        sys.exit(f"skyaid: {error}")


if __name__ == "__main__":
    main()
