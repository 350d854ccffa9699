"""The one error family. A message names the file, the cause and the remedy, on one line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class SkyaidError(Exception):
    """A fault that the user can act on."""


class InputError(SkyaidError):
    """Footage that cannot be read, or that is past a stated limit."""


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


def first_fault(error: "ValidationError") -> str:
    """The key that pydantic refused, and why."""
    fault = error.errors()[0]
    cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"]
    return f"{'.'.join(map(str, fault['loc']))}: {cause}." if fault["loc"] else f"{cause}."
