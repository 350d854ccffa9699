"""Which live sources the server may connect to."""

import re
from collections.abc import Collection
from urllib.parse import parse_qsl, urlsplit

from skyaid.errors import ForbiddenError, InputError

PORTS = {"rtsp": 554, "rtsps": 322, "rtmp": 1935, "srt": 0}
SRT_OPTIONS = {"streamid", "passphrase", "pbkeylen", "latency"}  # others open ports and files
# So plain that every parser finds the same host in it.
PLAIN_URL = re.compile(
    r"(rtsps?|rtmp|srt)://([\w.~%!$&'()*+,;=:-]+@)?([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?([/?][!-~]*)?",
    re.ASCII | re.IGNORECASE,
)


def host_and_port(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or PORTS[parts.scheme]


def check_stream_url(url: str, allowed_hosts: Collection[str]) -> None:
    """An allowed host is a name or address as the URL writes it, with or without a port."""
    try:
        if not PLAIN_URL.fullmatch(url) or not (address := host_and_port(url))[1]:
            raise ValueError
    except ValueError:
        forms = "rtsp://HOST/PATH, rtsps://HOST/PATH, rtmp://HOST/PATH or srt://HOST:PORT"
        raise InputError(f"the stream's URL is not of the form {forms}. Percent-encode any password.") from None
    parts, host = urlsplit(url), f"[{address[0]}]" if ":" in address[0] else address[0]
    given = {name for name, _ in parse_qsl(url.partition("?")[2], keep_blank_values=True)}
    if parts.scheme == "srt" and not given <= SRT_OPTIONS:
        raise InputError(f"an SRT URL may set only {', '.join(sorted(SRT_OPTIONS))}.")
    if not {host, f"{host}:{address[1]}"} & {allowed.lower() for allowed in allowed_hosts}:
        raise ForbiddenError(f"{host} is not among the server's stream hosts. Start it with --stream-host {host}.")
