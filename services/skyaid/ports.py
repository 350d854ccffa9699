"""Opens a port to listen on, or says why it cannot be had."""

import socket

from skyaid.errors import SettingsError


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise SettingsError(f"{host}, port {port}: {cause}. Give another --port or --grpc-port.") from error
