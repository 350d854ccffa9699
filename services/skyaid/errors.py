"""The one error family. A message names the file, the cause and the remedy, on one line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class SkyaidError(Exception):
    """A fault that the user can act on. `http` and `grpc` are the statuses that the gateway gives it."""

    http, grpc = 500, "INTERNAL"


class InputError(SkyaidError):
    """Footage or a request that cannot be read, or that is past a stated limit."""

    http, grpc = 422, "INVALID_ARGUMENT"


class UnreadableError(InputError):
    """One source that cannot be analysed. Among others that can, it becomes a gap."""

    def __init__(self, source: str, reason: str) -> None:
        super().__init__(source, reason)
        self.source, self.reason = source, reason

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"


class TelemetryError(InputError):
    """Telemetry that is malformed, or that could be read in more than one way."""


class SettingsError(SkyaidError):
    """A flag, variable or settings file that is not valid."""


class ModelError(SkyaidError):
    """A model folder that is missing, damaged or made for another contract."""


class OutputError(SkyaidError):
    """An output folder that cannot be written, or that holds an earlier result."""


class TooLargeError(InputError):
    """More than the server takes in one request."""

    http, grpc = 413, "OUT_OF_RANGE"


class MediaTypeError(InputError):
    """A request whose body is of a type that the route does not take."""

    http = 415


class VersionError(InputError):
    """A request in a version of a protocol that the server does not speak."""

    http = 412


class TokenError(SkyaidError):
    """A request without the server's token."""

    http, grpc = 401, "UNAUTHENTICATED"


class ForbiddenError(SkyaidError):
    """A request that the operator has not allowed."""

    http, grpc = 403, "PERMISSION_DENIED"


class NotFoundError(SkyaidError):
    """A job, upload or file that is not there."""

    http, grpc = 404, "NOT_FOUND"


class ConflictError(SkyaidError):
    """A request that does not fit the state that things are in."""

    http, grpc = 409, "FAILED_PRECONDITION"


class BusyError(SkyaidError):
    """The platform is full. The same request will pass later."""

    http, grpc = 429, "RESOURCE_EXHAUSTED"


class OutageError(SkyaidError):
    """A part of the platform does not answer. It says nothing about the footage, so it is never a gap."""

    http, grpc = 503, "UNAVAILABLE"


PLAIN_WORDS = {
    "Input should": "it must",
    "String should": "it must",
    "Value error, ": "",
    "Field required": "it is missing",
    "Extra inputs are not permitted": "unknown key",
    "greater than or equal to": "at least",
    "less than or equal to": "at most",
    "a valid integer": "a whole number",
    "a valid number": "a number",
}


def plainly(message: str) -> str:
    """One of pydantic's messages, in the words that skyaid's own use."""
    for theirs, ours in PLAIN_WORDS.items():
        message = message.replace(theirs, ours)
    return message.partition(", unable to ")[0]


def first_fault(error: ValidationError) -> str:
    """The key that pydantic refused, and why."""
    fault = error.errors()[0]
    cause = plainly(fault["msg"])
    return f"{'.'.join(map(str, fault['loc']))}: {cause}." if fault["loc"] else f"{cause}."


def error_with_status(http: int, message: str) -> SkyaidError:
    """The error that an answer with this status stands for."""
    kinds: tuple[type[SkyaidError], ...] = (TooLargeError, MediaTypeError, VersionError, *SkyaidError.__subclasses__())
    kind = next((kind for kind in kinds if kind.http == http != SkyaidError.http), SkyaidError)
    return (OutageError if http in (502, 504) else kind)(message)
