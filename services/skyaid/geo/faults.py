"""Terrain and telemetry come from outside, and no fault in them may cost a sighting."""

import logging
from collections.abc import Callable

from skyaid.errors import InputError, OutageError

log = logging.getLogger(__name__)


class DamagedTerrainError(InputError):
    """A part of the terrain model that cannot be read."""


def or_cause[T](work: Callable[[], T]) -> T | str:
    """Its result, or why there is none. An outage says nothing about the files, so it is raised."""
    try:
        return work()
    except OutageError:
        raise
    except InputError as error:
        return str(error)
    except Exception as error:
        log.debug("the terrain or the telemetry could not be used", exc_info=True)
        return f"the terrain or the telemetry could not be used ({type(error).__name__}: {error})"
